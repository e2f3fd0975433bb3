"""The passages' vectors and the queue of passages that have none yet."""

from collections.abc import Sequence

from pgvector import HalfVector

from satchel_server.errors import ModelError
from satchel_server.index.base import EMBEDDING_WINDOW, Floats, VectorModel
from satchel_server.store.postgres.database import Connection
from satchel_server.store.postgres.nearest import ADD_BITS, VACUUM_OFTEN
from satchel_server.store.sql import vector_model

_MOST_DIMENSIONS = 4000
# A replica that dies leaves its batch to the others after this long.
_LEASE_SECONDS = 20
# Copied from `passages`, so that a search for neighbours is filtered as it goes, without a join.
FILTERS = "passage, account, space, essay, type, active, turn_of, said_at"

TABLES = (
    """CREATE TABLE vectors (
        passage BIGINT PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
        account BIGINT NOT NULL, space TEXT COLLATE "C" NOT NULL, essay BOOLEAN NOT NULL, type TEXT NOT NULL,
        active BOOLEAN NOT NULL, turn_of TEXT, said_at BIGINT NOT NULL,
        vector halfvec(384) NOT NULL
    )""",
    "CREATE INDEX vectors_by_space ON vectors (account, space, essay, said_at)",
    "CREATE INDEX vectors_by_meaning ON vectors USING hnsw (vector halfvec_ip_ops)",
    """CREATE TABLE unembedded (
        passage BIGINT PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
        account BIGINT NOT NULL, leased_until TIMESTAMPTZ NOT NULL DEFAULT '-infinity'
    )""",
    "CREATE INDEX unembedded_by_account ON unembedded (account)",
)

# The second step of the schema. Without the graph, the column takes vectors of any length.
SCAN_BITS = (
    "DROP INDEX vectors_by_meaning, vectors_by_space",
    f"ALTER TABLE vectors ALTER vector TYPE halfvec, {ADD_BITS}, {VACUUM_OFTEN}",
    """CREATE INDEX vectors_by_space ON vectors (account, space, essay, said_at)
       INCLUDE (passage, active, bits, type, turn_of)""",
)


def check_dimension(model: VectorModel) -> None:
    if model.dimension > _MOST_DIMENSIONS:
        raise ModelError(f"PostgreSQL takes at most {_MOST_DIMENSIONS} dimensions. Choose another model than {model}.")


def adopt(db: Connection, model: VectorModel) -> None:
    """Call inside a transaction."""
    check_dimension(model)
    db.run("LOCK TABLE vector_model IN EXCLUSIVE MODE")
    has_vectors = bool(db.run("SELECT FROM vectors LIMIT 1"))
    if vector_model.adopt(db, model, has_vectors=has_vectors) and not has_vectors:
        db.run("LOCK TABLE passages IN SHARE MODE")
        db.run("UPDATE unembedded SET leased_until = DEFAULT")
        db.run("TRUNCATE vectors")


def lease(db: Connection, limit: int) -> dict[int, str]:
    """Take passages that no other replica is embedding, in the order that `SearchIndex.unembedded` describes."""
    sql = """WITH newest AS MATERIALIZED (
                 SELECT passage FROM unembedded WHERE leased_until < now() ORDER BY passage DESC LIMIT ?
             ), ordered AS MATERIALIZED (
                 SELECT passage FROM newest, LATERAL (
                     SELECT account, space, turn_of IS NULL AS other FROM passages
                     WHERE passage = newest.passage OFFSET 0
                 ) queue
                 ORDER BY row_number() OVER (PARTITION BY account, space, other ORDER BY passage DESC), passage DESC
             ), free AS MATERIALIZED (
                 SELECT passage FROM ordered, LATERAL (
                     SELECT FROM unembedded WHERE passage = ordered.passage AND leased_until < now()
                     FOR UPDATE SKIP LOCKED
                 ) locked LIMIT ?
             )
             UPDATE unembedded SET leased_until = now() + make_interval(secs => ?)
             WHERE passage = ANY(ARRAY(TABLE free))
             RETURNING passage, (
                 SELECT substr((SELECT body FROM memories WHERE number = memory), start + 1, chars)
                 FROM passages WHERE passage = unembedded.passage
             )"""
    return dict(db.run(sql, max(limit, EMBEDDING_WINDOW), limit, _LEASE_SECONDS))


def save(db: Connection, numbers: Sequence[int], vectors: Floats, made_by: VectorModel | None) -> None:
    """Call inside a transaction."""
    db.run("LOCK TABLE vector_model IN ROW SHARE MODE")
    if not vector_model.admits(db, made_by):
        return
    # The lock keeps the filters from changing while they are copied. A passage that a writer holds is left for later.
    held = [
        number
        for (number,) in db.run("SELECT passage FROM passages WHERE passage IN ? FOR SHARE SKIP LOCKED", list(numbers))
    ]
    waiting = {number for (number,) in db.run("DELETE FROM unembedded WHERE passage IN ? RETURNING passage", held)}
    db.run_each(
        f"INSERT INTO vectors ({FILTERS}, vector) SELECT {FILTERS}, ? FROM passages WHERE passage = ?",
        [(HalfVector(vector), number) for number, vector in zip(numbers, vectors, strict=True) if number in waiting],
    )
