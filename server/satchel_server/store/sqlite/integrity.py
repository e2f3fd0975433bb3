"""Whether an SQLite store is whole. The full check reads all of the file, so no request waits for it."""

import random
import sqlite3
from contextlib import closing
from pathlib import Path

from satchel_server.store.sqlite import rows, schema
from satchel_server.store.sqlite.database import Connection, is_damage

# SQLite's own check does not look into values, so it misses the loss of the last page of a long one.
_IS_BROKEN = f"(coalesce(instr(CAST({rows.TEXT} AS BLOB), x'00'), 1) OR instr(CAST(lists AS BLOB), x'00'))"
_SAMPLE_SIZE = 200


def is_whole(path: Path, *, immutable: bool = False, in_full: bool = True) -> bool:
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
            return _all_is_whole(db) if in_full else _sample_is_whole(db)
    except sqlite3.DatabaseError as error:
        # A plain error is what a garbled schema gives, such as a table that does not exist.
        if is_damage(error) or error.sqlite_errorcode == sqlite3.SQLITE_ERROR:
            return False
        raise


def _all_is_whole(db: Connection) -> bool:
    if db.run("PRAGMA integrity_check(1)") != [("ok",)]:
        return False
    return not db.run(f"SELECT 1 FROM memories WHERE {_IS_BROKEN} LIMIT 1")


def _sample_is_whole(db: Connection) -> bool:
    """Read the start of each table, the newest memories and some others. SQLite raises if it meets a broken page."""
    for (table,) in db.run("SELECT name FROM sqlite_master WHERE type = 'table'"):
        db.run(f'SELECT * FROM "{table}" LIMIT 1')
    db.run(f"SELECT content FROM cells ORDER BY cell DESC LIMIT {_SAMPLE_SIZE}")
    ((last,),) = db.run("SELECT coalesce(max(number), 0) FROM memories")
    numbers = range(last + 1)
    sample = [*numbers[-_SAMPLE_SIZE:], *random.choices(numbers, k=_SAMPLE_SIZE)]
    return not db.run(f"SELECT 1 FROM memories WHERE number IN ? AND {_IS_BROKEN} LIMIT 1", sample)
