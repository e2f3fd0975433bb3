"""The format of `outbox.db`. A change is a new step at the end; a released step is never edited."""

MIGRATIONS = (
    """
    CREATE TABLE writes (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        key TEXT NOT NULL,
        action TEXT NOT NULL,
        memory_id TEXT NOT NULL,
        space TEXT NOT NULL,
        text TEXT NOT NULL,
        body TEXT NOT NULL,
        state TEXT NOT NULL,
        reason TEXT,
        route TEXT NOT NULL,
        queued_at REAL NOT NULL,
        attempted INTEGER NOT NULL,
        vetted INTEGER NOT NULL
    );
    CREATE INDEX writes_by_memory ON writes (memory_id);
    CREATE TABLE routes (
        route TEXT PRIMARY KEY,
        address TEXT NOT NULL,
        login TEXT NOT NULL,
        scope TEXT NOT NULL,
        account TEXT,
        verified_at REAL
    );
    CREATE TABLE aliases (
        memory_id TEXT NOT NULL, space TEXT NOT NULL, stored_as TEXT NOT NULL, PRIMARY KEY (memory_id, space)
    );
    CREATE TABLE ledger (
        memory_id TEXT PRIMARY KEY,
        target TEXT NOT NULL,
        digest TEXT NOT NULL,
        text TEXT,
        space TEXT NOT NULL,
        author_known INTEGER NOT NULL,
        in_file INTEGER NOT NULL,
        added_at REAL NOT NULL
    );
    CREATE TABLE recent (
        space TEXT NOT NULL,
        digest TEXT NOT NULL,
        memory_id TEXT NOT NULL,
        gist TEXT,
        is_fact INTEGER NOT NULL,
        at REAL NOT NULL,
        PRIMARY KEY (space, digest)
    ) WITHOUT ROWID;
    CREATE INDEX recent_facts ON recent (space, at) WHERE is_fact;
    CREATE TABLE contexts (
        session TEXT PRIMARY KEY, since REAL, has_profile INTEGER NOT NULL DEFAULT 0, used_at REAL NOT NULL
    );
    CREATE TABLE shown (session TEXT NOT NULL, memory_id TEXT NOT NULL, gist TEXT NOT NULL, chars INTEGER NOT NULL);
    CREATE INDEX shown_by_session ON shown (session);
    CREATE TABLE previews (
        session TEXT NOT NULL, memory_id TEXT NOT NULL, space TEXT NOT NULL, PRIMARY KEY (session, memory_id, space)
    );
    CREATE TABLE callers (identity TEXT NOT NULL, space TEXT PRIMARY KEY, name TEXT, seen_at REAL NOT NULL);
    CREATE TABLE recalls (seq INTEGER PRIMARY KEY, at REAL NOT NULL, outcome TEXT NOT NULL, seconds REAL NOT NULL);
    CREATE TABLE imports (
        memory_id TEXT NOT NULL,
        space TEXT NOT NULL,
        fate TEXT NOT NULL,
        account TEXT,
        revision TEXT,
        replaced TEXT,
        PRIMARY KEY (memory_id, space)
    ) WITHOUT ROWID;
    CREATE TABLE watched (session TEXT PRIMARY KEY, since REAL NOT NULL) WITHOUT ROWID;
    CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT NOT NULL)
    """,
    """
    CREATE TABLE turns (
        seq INTEGER PRIMARY KEY, session TEXT NOT NULL, checksum TEXT, memories TEXT NOT NULL, at REAL NOT NULL
    );
    CREATE INDEX turns_by_session ON turns (session);
    CREATE TABLE undone (session TEXT NOT NULL, message_id INTEGER NOT NULL, PRIMARY KEY (session, message_id));
    CREATE TABLE sources (
        memory_id TEXT NOT NULL, space TEXT NOT NULL, path TEXT NOT NULL, known_as TEXT, PRIMARY KEY (memory_id, space)
    ) WITHOUT ROWID;
    CREATE TABLE undistilled (
        memory_id TEXT NOT NULL,
        space TEXT NOT NULL,
        session TEXT NOT NULL,
        turn TEXT,
        said_at REAL NOT NULL,
        priority INTEGER NOT NULL,
        added_at REAL NOT NULL,
        attempts INTEGER NOT NULL,
        PRIMARY KEY (memory_id, space)
    );
    CREATE INDEX undistilled_by_session ON undistilled (session, space)
    """,
)
