"""The record of the model that made a store's vectors."""

from collections.abc import Callable

from satchel_server.index.base import VectorModel
from satchel_server.store.sql.connection import Connection


def read(db: Connection) -> VectorModel | None:
    found = db.run("SELECT name, signature FROM vector_model")
    return VectorModel(*found[0]) if found else None


def adopt(db: Connection, model: VectorModel, *, replace: bool, has_vectors: bool, clear: Callable[[], None]) -> None:
    """`SearchIndex.adopt`, inside a transaction that keeps others from saving vectors."""
    recorded = read(db)
    if recorded and (model.fits(recorded) or (has_vectors and not replace)):
        return
    if recorded or not has_vectors:
        clear()
    db.run("DELETE FROM vector_model")
    db.run("INSERT INTO vector_model VALUES (?, ?)", model.name, model.signature)


def admits(db: Connection, made_by: VectorModel | None) -> bool:
    return made_by is None or made_by.fits(read(db))
