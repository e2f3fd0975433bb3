"""Takes what has been erased from the database out of the files too."""

import numpy as np

from satchel_server.errors import Refusal
from satchel_server.index.base import Integers
from satchel_server.store.sqlite.database import Connection, Database
from satchel_server.store.sqlite.segments import ranges
from satchel_server.store.sqlite.segments.files import DamagedError, Files
from satchel_server.store.sqlite.segments.flushing import delete_unused
from satchel_server.store.sqlite.segments.segment import HOLDER, NUMBER, PASSAGE, Segment

_WAIT_SECONDS = 30


def wipe(database: Database, files: Files, shelf: int, *, insist: bool) -> None:
    """Wipe a shelf's files, once the erasure is committed. Without `insist`, it gives way to whoever has them."""
    lock = files.lock(shelf)
    try:
        if lock.acquire(_WAIT_SECONDS if insist else 0):
            _wipe_files(database, files, shelf)
            delete_unused(database, files, shelf)
        elif insist:
            raise Refusal(503, "The index is being rewritten, so erasing cannot finish. Try again.")
    except OSError as error:
        if insist:
            cure = "Check the permissions of the files beside the database, and try again."
            raise Refusal(503, f"An index file cannot be changed ({error.strerror}). {cure}") from error
    finally:
        lock.release()


def _wipe_files(database: Database, files: Files, shelf: int) -> None:
    with database.read() as db:
        recorded = ranges.read(db, shelf)
        oldest = min((each.revision for each in recorded if each.file), default=None)
        if oldest is None:
            return
        for each, pending in zip(recorded, ranges.pending(db, shelf, recorded, oldest), strict=True):
            if each.file and len(pending):
                try:
                    _wipe_file(db, files, each.file, pending)
                except DamagedError:
                    files.delete(each.file)  # Its passages are then pending, until upkeep writes a new one.


def _wipe_file(db: Connection, files: Files, name: str, pending: Integers) -> None:
    """Wipe one file in place. If a kill cuts that short, the file fails its checksum and is deleted whole."""
    rows, highlights = _erased(db, files.map(name), pending)
    if len(rows) or len(highlights):
        with files.editing(name) as segment:
            segment.wipe(rows, highlights)


def _erased(db: Connection, segment: Segment, pending: Integers) -> tuple[Integers, Integers]:
    """The rows and the highlights that the segment still holds, and the database does not."""
    rows = segment.rows_of(pending)
    highlights = np.flatnonzero(np.isin(segment.highlights[HOLDER], rows) & (segment.labels != 0))
    rows = rows[segment.flags[rows] != 0]
    passages, numbers = segment.fields[PASSAGE, rows], segment.highlights[NUMBER, highlights]
    living = db.run("SELECT passage FROM passages WHERE passage IN ? AND memory IS NOT NULL", passages.tolist())
    marked = db.run("SELECT number FROM highlights WHERE number IN ?", numbers.tolist())
    return rows[~np.isin(passages, living)], highlights[~np.isin(numbers, marked)]
