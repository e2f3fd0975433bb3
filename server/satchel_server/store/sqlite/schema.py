"""The tables of an SQLite file, as named steps."""

from satchel.errors import SatchelError
from satchel_server.store import highlights, readings
from satchel_server.store.sql import schema
from satchel_server.store.sqlite import cells, search, staging
from satchel_server.store.sqlite.database import Connection
from satchel_server.store.sqlite.segments import ranges

_APPLICATION_ID = int.from_bytes(b"Stch")
_SERIAL = "INTEGER PRIMARY KEY AUTOINCREMENT"

# A memory's `body` is the number of the cell that holds its text.
_SHARED = schema.tables(serial=_SERIAL, name="TEXT", binary="BLOB", body="INTEGER", by_key="WITHOUT ROWID")

MIGRATIONS: dict[str, tuple[str, ...]] = {
    "1-memories": (cells.TABLE, *_SHARED, *search.TABLES),
    "2-highlights": (
        *highlights.tables(serial=_SERIAL, name="TEXT", binary="BLOB", erasable="INTEGER"),
        *staging.TABLES,
        *readings.tables(serial=_SERIAL, name="TEXT", erasable="INTEGER"),
        ranges.TABLE,
    ),
}


def pending(db: Connection) -> list[str]:
    """The steps that this database lacks. Only reads, and refuses a database that this version must not touch."""
    ((application, tables),) = db.run(
        "SELECT application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
    )
    if not tables:
        return list(MIGRATIONS)
    if application != _APPLICATION_ID:
        raise SatchelError("It belongs to another program. Give another path.")
    return schema.pending(db, MIGRATIONS)


def migrate(db: Connection) -> None:
    db.run(f"PRAGMA application_id = {_APPLICATION_ID}")
    schema.migrate(db, MIGRATIONS)
