"""Where the service keeps all of its state."""

import os
import re
from pathlib import Path

from satchel.errors import SatchelError
from satchel_server.store.base import Store


def open_store(database: str, *, create: bool = True, connections: int = 10) -> Store:
    """Open the database at this path or URL, and bring its schema up to date."""
    if database.startswith(("postgresql://", "postgres://")):
        from satchel_server.store.postgres import PostgresStore

        return PostgresStore(database, create=create, connections=connections)
    # Taken for a path, a mistyped URL would put its password in a file name and in messages.
    if re.search(r"://|^\W*postgres(ql)?:|:[^\\/]*@|\b(password|dbname|host) *=", database, re.IGNORECASE):
        raise SatchelError("The database must be the path of an SQLite file, or a URL that begins with postgresql://")
    from satchel_server.store.sqlite import SqliteStore

    # Made absolute, a name such as ":memory:" is a file like any other.
    return SqliteStore(Path(os.path.expanduser(database)).absolute(), create=create)  # noqa: PTH111 - never raises.
