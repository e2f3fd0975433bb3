"""Whether an SQLite store is whole. The check reads all of the file, so nothing on the path of a request runs it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from satchel_server.store.sqlite import rows, schema
from satchel_server.store.sqlite.database import Connection, is_damage

# SQLite's own check does not look into values, so it misses the loss of the last page of a long one.
_BROKEN_MEMORY = f"""SELECT 1 FROM memories
                     WHERE coalesce(instr(CAST({rows.TEXT} AS BLOB), x'00'), 1) OR instr(CAST(lists AS BLOB), x'00')
                     LIMIT 1"""


def is_whole(path: Path, *, immutable: bool = False) -> bool:
    """Raises `SatchelError` for the file of another program or of a newer Satchel, which is not ours to judge."""
    uri = f"{path.absolute().as_uri()}?{'immutable=1' if immutable else 'mode=rw'}"
    try:
        with closing(Connection(uri, uri=True, timeout=10)) as db:
            db.text_factory = lambda content: content.decode("utf-8", "replace")
            if schema.pending(db) == list(schema.MIGRATIONS):
                return False
            ((page_size,),) = db.run("PRAGMA page_size")
            if path.stat().st_size % page_size:
                return False
            return db.run("PRAGMA integrity_check(1)") == [("ok",)] and not db.run(_BROKEN_MEMORY)
    except sqlite3.DatabaseError as error:
        # A plain error is what a garbled schema gives, such as a table that does not exist.
        if is_damage(error) or error.sqlite_errorcode == sqlite3.SQLITE_ERROR:
            return False
        raise
