"""The tables, as named steps. A step and its entry in the ledger commit together."""

import sqlite3

from satchel.errors import SatchelError
from satchel_server.store.sqlite import cells, search

_APPLICATION_ID = int.from_bytes(b"Stch")

IN_PROFILE = "status = 'active' AND (pinned OR type IN ('preference', 'profile'))"

_MEMORIES = (
    "CREATE TABLE accounts (number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL, name TEXT NOT NULL UNIQUE)",
    """CREATE TABLE keys (
        id TEXT PRIMARY KEY, account INTEGER NOT NULL, digest BLOB NOT NULL UNIQUE, created_at INTEGER NOT NULL
    )""",
    cells.TABLE,
    # Times are microseconds since 1970. A number is never used twice, so it can stand for its memory in a cache.
    """CREATE TABLE memories (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        account INTEGER NOT NULL, space TEXT NOT NULL, id TEXT NOT NULL,
        type TEXT NOT NULL, status TEXT NOT NULL, pinned INTEGER NOT NULL, label TEXT,
        said_at INTEGER NOT NULL, utc_offset INTEGER NOT NULL,
        kind TEXT NOT NULL, role TEXT, session TEXT, turn TEXT,
        checksum INTEGER, lists TEXT, text_cell INTEGER NOT NULL
    )""",
    "CREATE UNIQUE INDEX memories_by_id ON memories (account, id, space)",
    "CREATE INDEX memories_by_time ON memories (account, space, said_at, id)",
    "CREATE UNIQUE INDEX memories_by_label ON memories (account, space, label) WHERE label IS NOT NULL",
    "CREATE INDEX memories_by_turn ON memories (account, turn) WHERE turn IS NOT NULL",
    "CREATE INDEX memories_by_checksum ON memories (account, space, checksum) WHERE checksum IS NOT NULL",
    f"CREATE INDEX memories_in_profile ON memories (account, space, pinned, said_at) WHERE {IN_PROFILE}",
    "CREATE TABLE citations (source TEXT, memory INTEGER, PRIMARY KEY (source, memory)) WITHOUT ROWID",
    "CREATE INDEX citations_by_memory ON citations (memory)",
    # A scope is a set of spaces, stored once, so that forgetting costs ids plus spaces, not ids times spaces.
    "CREATE TABLE scopes (account INTEGER, scope BLOB, space TEXT, PRIMARY KEY (account, scope, space)) WITHOUT ROWID",
    "CREATE TABLE tombstones (account INTEGER, id TEXT, scope BLOB, PRIMARY KEY (account, id, scope)) WITHOUT ROWID",
    """CREATE TABLE merges (
        account INTEGER, space TEXT, id TEXT, stored_as TEXT NOT NULL, PRIMARY KEY (account, space, id)
    ) WITHOUT ROWID""",
    """CREATE TABLE replies (
        account INTEGER NOT NULL, serial INTEGER NOT NULL, request BLOB NOT NULL, reply TEXT NOT NULL,
        UNIQUE (account, serial), UNIQUE (account, request)
    )""",
)

MIGRATIONS: dict[str, tuple[str, ...]] = {"1-memories": (*_MEMORIES, *search.TABLES)}


def pending(db: sqlite3.Connection) -> list[str]:
    """The steps that this database lacks. Only reads, and refuses a database that this version must not touch."""
    application, tables = db.execute(
        "SELECT application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
    ).fetchone()
    if not tables:
        return list(MIGRATIONS)
    if application != _APPLICATION_ID:
        raise SatchelError("It belongs to another program. Give another path.")
    applied = {name for (name,) in db.execute("SELECT name FROM migrations")}
    if applied - MIGRATIONS.keys():
        raise SatchelError("It was written by a newer Satchel. Upgrade Satchel to use it.")
    return [name for name in MIGRATIONS if name not in applied]


def migrate(db: sqlite3.Connection) -> None:
    """Apply the pending steps inside the caller's transaction."""
    for name in pending(db):
        db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        db.execute("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied_at TEXT NOT NULL)")
        for statement in MIGRATIONS[name]:
            db.execute(statement)
        db.execute("INSERT INTO migrations VALUES (?, datetime('now'))", (name,))
