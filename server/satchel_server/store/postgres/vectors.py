"""The passages' vectors, the record of the model that made them, and the queue of passages that have none yet."""

from collections.abc import Sequence

from pgvector import HalfVector

from satchel.errors import SatchelError
from satchel_server.search.embedder import OnnxEmbedder
from satchel_server.search.index import Floats
from satchel_server.store.postgres.database import Connection

_MODEL = (OnnxEmbedder.name, OnnxEmbedder.dimension)
# A replica that dies leaves its batch to the others after this long.
_LEASE_SECONDS = 20
# Copied from `passages`, so that a search for neighbours is filtered as it goes, without a join.
_FILTERS = "passage, account, space, essay, type, active, turn_of, said_at"

TABLES = (
    "CREATE TABLE vector_model (name TEXT NOT NULL, dimension INTEGER NOT NULL)",
    f"""CREATE TABLE vectors (
        passage BIGINT PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
        account BIGINT NOT NULL, space TEXT COLLATE "C" NOT NULL, essay BOOLEAN NOT NULL, type TEXT NOT NULL,
        active BOOLEAN NOT NULL, turn_of TEXT, said_at BIGINT NOT NULL, vector halfvec({_MODEL[1]}) NOT NULL
    )""",
    "CREATE INDEX vectors_by_space ON vectors (account, space, essay, said_at)",
    "CREATE INDEX vectors_by_meaning ON vectors USING hnsw (vector halfvec_ip_ops)",
    """CREATE TABLE unembedded (
        passage BIGINT PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
        account BIGINT NOT NULL, leased_until TIMESTAMPTZ NOT NULL DEFAULT '-infinity'
    )""",
    "CREATE INDEX unembedded_by_account ON unembedded (account)",
)


def require_model(db: Connection) -> None:
    """Record the model in a new database, and refuse one whose vectors another model made."""
    recorded = db.run("SELECT name, dimension FROM vector_model")
    if not recorded:
        db.run("INSERT INTO vector_model VALUES (?, ?)", *_MODEL)
    elif recorded != [_MODEL]:
        theirs, ours = (f"{name} ({dimension} dimensions)" for name, dimension in (recorded[0], _MODEL))
        raise SatchelError(f"Its vectors were made by {theirs}, and this Satchel uses {ours}. Nothing was changed.")


def lease(db: Connection, limit: int) -> dict[int, str]:
    """Take the newest passages that no other replica is embedding."""
    sql = """WITH free AS MATERIALIZED (
                 SELECT passage FROM unembedded WHERE leased_until < now()
                 ORDER BY passage DESC LIMIT ? FOR UPDATE SKIP LOCKED
             )
             UPDATE unembedded SET leased_until = now() + make_interval(secs => ?)
             WHERE passage = ANY(ARRAY(TABLE free))
             RETURNING passage, (
                 SELECT substr((SELECT body FROM memories WHERE number = memory), start + 1, chars)
                 FROM passages WHERE passage = unembedded.passage
             )"""
    return dict(db.run(sql, limit, _LEASE_SECONDS))


def save(db: Connection, numbers: Sequence[int], vectors: Floats) -> None:
    """Call inside a transaction."""
    # The lock keeps the filters from changing while they are copied. A passage that a writer holds is left for later.
    held = [
        number
        for (number,) in db.run("SELECT passage FROM passages WHERE passage IN ? FOR SHARE SKIP LOCKED", list(numbers))
    ]
    waiting = {number for (number,) in db.run("DELETE FROM unembedded WHERE passage IN ? RETURNING passage", held)}
    db.run_each(
        f"INSERT INTO vectors ({_FILTERS}, vector) SELECT {_FILTERS}, ? FROM passages WHERE passage = ?",
        [(HalfVector(vector), number) for number, vector in zip(numbers, vectors, strict=True) if number in waiting],
    )
