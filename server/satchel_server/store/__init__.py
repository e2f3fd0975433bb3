"""Where the service keeps all of its state."""

import os
from pathlib import Path

from satchel.errors import SatchelError
from satchel_server.store.base import Store


def open_store(database: str, *, create: bool = True) -> Store:
    """Open the database at this path or URL, and bring its schema up to date."""
    if "://" in database:
        raise SatchelError("That kind of database URL is not supported. Give the path of an SQLite file.")
    from satchel_server.store.sqlite import SqliteStore

    # Made absolute, a name such as ":memory:" is a file like any other.
    return SqliteStore(Path(os.path.expanduser(database)).absolute(), create=create)  # noqa: PTH111 - never raises.
