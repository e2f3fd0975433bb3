"""The record of the model that made a store's vectors."""

from satchel_server.index.base import VectorModel
from satchel_server.store.sql.connection import Connection


def read(db: Connection) -> VectorModel | None:
    found = db.run("SELECT name, signature FROM vector_model")
    return VectorModel(*found[0]) if found else None


def adopt(db: Connection, model: VectorModel, *, has_vectors: bool) -> bool:
    """Record the model as `SearchIndex.adopt` describes, and say whether that was done.

    The caller must keep others from saving vectors meanwhile.
    """
    recorded = read(db)
    if recorded and (model.fits(recorded) or has_vectors):
        return False
    db.run("DELETE FROM vector_model")
    db.run("INSERT INTO vector_model VALUES (?, ?)", model.name, model.signature)
    return True


def admits(db: Connection, made_by: VectorModel | None) -> bool:
    """Whether vectors made by this model may be saved."""
    return made_by is None or made_by.fits(read(db))
