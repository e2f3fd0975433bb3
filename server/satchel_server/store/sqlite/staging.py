"""The next model's vectors in SQLite. They lie in cells already, so the swap only points the passages at them."""

import sqlite3
from collections.abc import Sequence

from satchel_server.index.base import Floats, VectorModel
from satchel_server.store.sql.connection import Connection
from satchel_server.store.sql.staging import SqlStaging, model_table
from satchel_server.store.sqlite import cells

TABLES = (
    model_table(binary="BLOB"),
    "CREATE TABLE staged_vectors (passage INTEGER PRIMARY KEY, vector INTEGER NOT NULL)",
)


def erase(db: sqlite3.Connection, memory: int) -> None:
    """Erase the staged vectors of a memory, while its passages still name it."""
    sql = "DELETE FROM staged_vectors WHERE passage IN (SELECT passage FROM passages WHERE memory = ?) RETURNING vector"
    for (cell,) in db.execute(sql, (memory,)).fetchall():
        cells.wipe(db, cell)


class SqliteStaging(SqlStaging):
    _OF_ACCOUNT = "shelf IN (SELECT shelf FROM shelves WHERE account = ?)"

    def _lock(self, db: Connection, *, shared: bool = False) -> None:
        """SQLite has one writer at a time."""

    def _drop(self, db: Connection) -> None:
        for (cell,) in db.run("DELETE FROM staged_vectors RETURNING vector"):
            db.wipe(cell)

    def _make_room(self, db: Connection, model: VectorModel) -> None:
        """A cell takes a vector of any size."""

    def _insert(self, db: Connection, numbers: Sequence[int], vectors: Floats) -> None:
        sql = """SELECT passage FROM passages WHERE passage IN ? AND memory IS NOT NULL
                 AND passage NOT IN (SELECT passage FROM staged_vectors)"""
        waiting = {number for (number,) in db.run(sql, list(numbers))}
        for number, vector in zip(numbers, vectors.astype("<f2"), strict=True):
            if number in waiting:
                db.run("INSERT INTO staged_vectors VALUES (?, ?)", number, db.keep(vector.tobytes()))

    def _replace_vectors(self, db: Connection) -> None:
        for (cell,) in db.run("SELECT vector FROM passages WHERE vector"):
            db.wipe(cell)
        db.run("UPDATE shelves SET revision = revision + 1")
        db.run("DELETE FROM segments")
        db.run(
            """UPDATE passages SET vector = (SELECT vector FROM staged_vectors s WHERE s.passage = passages.passage),
                                   revision = (SELECT revision FROM shelves WHERE shelves.shelf = passages.shelf)
               WHERE memory IS NOT NULL"""
        )
        db.run("DELETE FROM staged_vectors")
