"""The part of `index.staging.Staging` that both databases share."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from satchel_server.index.base import Floats, VectorModel
from satchel_server.store.sql import vector_model
from satchel_server.store.sql.connection import Connection, Database

_UNSTAGED = "memory IS NOT NULL AND NOT EXISTS (SELECT 1 FROM staged_vectors s WHERE s.passage = passages.passage)"


def model_table(*, binary: str) -> str:
    """It has a row while the store changes its model. `taken` is the last passage that was handed out."""
    return f"CREATE TABLE staged_model (name TEXT NOT NULL, signature {binary} NOT NULL, taken BIGINT NOT NULL)"


class SqlStaging(ABC):
    _OF_ACCOUNT: str  # A condition on `passages`, with the account as its parameter.

    def __init__(self, database: Database) -> None:
        self._database = database

    def model(self) -> VectorModel | None:
        with self._database.read() as db:
            return _staged_model(db)

    def begin(self, model: VectorModel) -> None:
        with self._database.write() as db:
            self._lock(db)
            if not (model.fits(_staged_model(db)) or model.fits(vector_model.read(db))):
                self._drop(db)
                self._make_room(db, model)
                db.run("DELETE FROM staged_model")
                db.run("INSERT INTO staged_model VALUES (?, ?, 0)", model.name, model.signature)

    def discard(self) -> None:
        with self._database.write() as db:
            self._lock(db)
            self._drop(db)
            db.run("DELETE FROM staged_model")

    def take(self, limit: int) -> dict[int, str]:
        with self._database.read() as db:
            sql = f"""SELECT passage, (SELECT substr({db.TEXT}, start + 1, chars) FROM memories WHERE number = memory)
                      FROM passages WHERE passage > (SELECT {{}} FROM staged_model) AND {_UNSTAGED}
                      ORDER BY passage LIMIT {limit}"""
            # At the end, go round again for what was taken by someone who then failed.
            texts: dict[int, str] = dict(db.run(sql.format("taken")) or db.run(sql.format("0")))
        if texts:
            with self._database.write() as db:
                db.run("UPDATE staged_model SET taken = ?", max(texts))
        return texts

    def save(self, numbers: Sequence[int], vectors: Floats, made_by: VectorModel) -> None:
        with self._database.write() as db:
            self._lock(db, shared=True)
            if made_by.fits(_staged_model(db)):
                self._insert(db, numbers, vectors)

    def swap(self, model: VectorModel) -> None:
        with self._database.write() as db:
            self._lock(db)
            if model.fits(_staged_model(db)):
                self._replace_vectors(db)
                db.run("DELETE FROM vector_model")
                db.run("INSERT INTO vector_model SELECT name, signature FROM staged_model")
                db.run("DELETE FROM staged_model")
                # These go by the model's name, which the new model may share with the old.
                db.run("DELETE FROM index_versions WHERE part = 'highlights'")
                db.run("DELETE FROM classifiers")

    def backlog(self, account: int | None = None) -> int:
        sql = f"SELECT count(*) FROM passages WHERE {_UNSTAGED}"
        with self._database.read() as db:
            found = db.run(sql) if account is None else db.run(f"{sql} AND {self._OF_ACCOUNT}", account)
        return int(found[0][0])

    @abstractmethod
    def _lock(self, db: Connection, *, shared: bool = False) -> None:
        """Keep others from changing either model until the transaction ends; unless `shared`, from saving vectors."""

    @abstractmethod
    def _drop(self, db: Connection) -> None:
        """Erase every staged vector."""

    @abstractmethod
    def _make_room(self, db: Connection, model: VectorModel) -> None:
        """Fit the empty table to this model's vectors."""

    @abstractmethod
    def _insert(self, db: Connection, numbers: Sequence[int], vectors: Floats) -> None:
        """Stage the vectors of those passages that exist and have none staged."""

    @abstractmethod
    def _replace_vectors(self, db: Connection) -> None:
        """Erase the vectors that serve, and move the staged ones to their place."""


def _staged_model(db: Connection) -> VectorModel | None:
    found = db.run("SELECT name, signature FROM staged_model")
    return VectorModel(*found[0]) if found else None
