"""Where the service keeps all of its state."""

from pathlib import Path

from satchel.errors import SatchelError
from satchel_server.store.base import Store


def open_store(database: str, *, create: bool = True) -> Store:
    """Open the database at this path or URL, and bring its schema up to date."""
    if "://" in database:
        raise SatchelError("That kind of database URL is not supported. Give the path of an SQLite file.")
    from satchel_server.store.sqlite import SqliteStore

    return SqliteStore(Path(database).expanduser(), create=create)
