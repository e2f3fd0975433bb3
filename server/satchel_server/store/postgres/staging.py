"""The next model's vectors in PostgreSQL.

They are indexed as they arrive, in a twin of the table `vectors`. So the swap builds nothing: the two trade names.
"""

from collections.abc import Sequence

from pgvector import HalfVector

from satchel_server.index.base import Floats, VectorModel
from satchel_server.store.postgres.nearest import VACUUM_OFTEN
from satchel_server.store.postgres.vectors import FILTERS, check_dimension
from satchel_server.store.sql.connection import Connection
from satchel_server.store.sql.staging import SqlStaging, model_table

# These come after every other change to `vectors`.
TABLES = (
    model_table(binary="BYTEA"),
    "CREATE TABLE staged_vectors (LIKE vectors INCLUDING ALL)",
    "ALTER TABLE staged_vectors ADD FOREIGN KEY (passage) REFERENCES passages ON DELETE CASCADE",
    f"ALTER TABLE staged_vectors {VACUUM_OFTEN}",
)

_TWIN_INDEXES = """
    SELECT serving.indexname::text, staged.indexname::text FROM pg_indexes serving JOIN pg_indexes staged
    ON split_part(serving.indexdef, ' USING ', 2) = split_part(staged.indexdef, ' USING ', 2)
    WHERE (serving.schemaname, serving.tablename) = ('satchel', 'vectors')
    AND (staged.schemaname, staged.tablename) = ('satchel', 'staged_vectors')"""


class PostgresStaging(SqlStaging):
    _OF_ACCOUNT = "account = ?"

    def _lock(self, db: Connection, *, shared: bool = False) -> None:
        db.run(f"LOCK TABLE vector_model IN {'ROW SHARE' if shared else 'EXCLUSIVE'} MODE")

    def _drop(self, db: Connection) -> None:
        db.run("TRUNCATE staged_vectors")

    def _make_room(self, db: Connection, model: VectorModel) -> None:
        check_dimension(model)

    def _insert(self, db: Connection, numbers: Sequence[int], vectors: Floats) -> None:
        # A passage that a writer holds is left for the next round.
        db.run_each(
            f"""INSERT INTO staged_vectors ({FILTERS}, vector)
                SELECT {FILTERS}, ? FROM passages WHERE passage = ? FOR SHARE SKIP LOCKED ON CONFLICT DO NOTHING""",
            [(HalfVector(vector), number) for number, vector in zip(numbers, vectors, strict=True)],
        )

    def _replace_vectors(self, db: Connection) -> None:
        """Writes wait for all of this, and searches only for the renaming."""
        db.run("SET LOCAL statement_timeout = 0")
        db.run("LOCK TABLE passages IN SHARE MODE")
        db.run(
            """UPDATE staged_vectors s SET active = p.active FROM passages p
               WHERE p.passage = s.passage AND p.active <> s.active"""
        )
        db.run("DELETE FROM unembedded")
        db.run(
            """INSERT INTO unembedded SELECT passage, account FROM passages p
               WHERE NOT EXISTS (SELECT FROM staged_vectors s WHERE s.passage = p.passage)"""
        )
        db.run("TRUNCATE vectors")
        for serving, staged in db.run(_TWIN_INDEXES):
            _trade_names(db, "INDEX", serving, staged)
        _trade_names(db, "TABLE", "vectors", "staged_vectors")


def _trade_names(db: Connection, kind: str, first: str, second: str) -> None:
    for old, new in ((first, "trading"), (second, first), ("trading", second)):
        db.run(f'ALTER {kind} "{old}" RENAME TO "{new}"')
