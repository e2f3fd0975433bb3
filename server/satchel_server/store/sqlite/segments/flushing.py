"""Writes pending passages into files. A file counts only once the database names it, so a kill loses nothing."""

import logging
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from satchel_server.store.sql import vector_model
from satchel_server.store.sqlite.database import Database
from satchel_server.store.sqlite.segments import ranges, reading
from satchel_server.store.sqlite.segments.files import DamagedError, Files
from satchel_server.store.sqlite.segments.loaded import LoadedSpaces, OpenRange, open_ranges
from satchel_server.store.sqlite.segments.ranges import Range
from satchel_server.store.sqlite.segments.segment import MOST_ROWS, merged

logger = logging.getLogger(__name__)

# How many pending passages a space may have. This bounds what a cold start reads from the database.
MOST_PENDING = 1024
_WHILE_CHANGING = 8  # It may have this many times more during an import, which would rewrite its files too often.
_MERGED_WITHIN = 4  # New passages are merged with the file before them unless that is this many times larger.


class Flushing:
    def __init__(self, database: Database, files: Files, loaded: LoadedSpaces) -> None:
        self._database = database
        self._files = files
        self._loaded = loaded
        self._seen: dict[int, int] = {}  # The revision of each space at the last look.
        self._settled: dict[int, int] = {}  # The revision at which it was found to need nothing more.
        self._verified: set[str] = set()

    def steps(self) -> Iterator[None]:
        """Look at each space that has changed, and flush it if that is due. Yields after each file."""
        with self._database.read() as db:
            revisions = dict(db.execute("SELECT shelf, revision FROM shelves"))
        seen, self._seen = self._seen, revisions
        for shelf, revision in revisions.items():
            if self._settled.get(shelf) == revision:
                continue
            is_quiet = seen.get(shelf) == revision
            most = MOST_PENDING if is_quiet else MOST_PENDING * _WHILE_CHANGING
            yield from self._verify(shelf)
            with self._database.read() as db:
                is_due = ranges.count_pending(db, shelf, most) == most
            if is_due:
                yield from self.flush(shelf)
            self._loaded.follow_files(shelf)
            if is_quiet and not is_due:
                self._settled[shelf] = revision

    def flush(self, shelf: int) -> Iterator[None]:
        """Write all of a space's pending passages. Yields after each file, with no lock held."""
        reached: int | None = 0
        lock = self._files.lock(shelf)
        while reached is not None and lock.acquire():  # Whoever holds it is flushing, or soon done.
            try:
                reached = self._flush_range(shelf, reached)
            finally:
                self._delete_unused(shelf)
                lock.release()
            yield

    def _verify(self, shelf: int) -> Iterator[None]:
        """Check each file once, and give up any that is damaged."""
        with self._database.read() as db:
            names = {each.file for each in ranges.read(db, shelf) if each.file} - self._verified
        lock = self._files.lock(shelf)
        for name in names:
            if not lock.acquire():
                return
            try:
                self._files.verify(name)
                self._verified.add(name)
            except DamagedError:
                logger.warning("An index file is missing or damaged. It is made again from the database.")
                give_up(self._database, shelf, name)
                self._delete_unused(shelf)
            finally:
                lock.release()
            yield

    def _flush_range(self, shelf: int, start: int) -> int | None:
        """Flush the first range from passage `start` on that needs it. Returns where to go on, if anywhere."""
        identity = "SELECT account, space FROM shelves WHERE shelf = ?"
        with self._database.read() as db:
            space, model, recorded = db.run(identity, shelf), vector_model.read(db), ranges.read(db, shelf)
            if not space:
                return None
            ((revision,),) = db.run("SELECT revision FROM shelves WHERE shelf = ?", shelf)
            parts = open_ranges(db, self._files, shelf, recorded)
            due = [place for place, part in enumerate(parts) if part.range.first >= start and len(part.pending)]
            if not due:
                return None
            first, last = _to_merge(parts, due[0]), due[0]
            numbers = np.concatenate([part.pending for part in parts[first : last + 1]])
            is_newest = last == len(parts) - 1  # Only that range can outgrow a file.
            taken = numbers[:MOST_ROWS] if is_newest else numbers
            pieces = [part.segment for part in parts[first : last + 1] if part.segment]
            pieces += reading.read(db, taken, model, with_words=True)
        name = self._files.write(shelf, merged(pieces)) if any(piece.flags.any() for piece in pieces) else None

        updated = [part.range if len(part.pending) else part.range._replace(revision=revision) for part in parts]
        written = [Range(parts[first].range.first, revision, name)]
        is_cut = len(taken) < len(numbers)
        if is_newest:
            written.append(Range(int(taken[-1]) + 1, parts[last].range.revision if is_cut else revision, None))
        updated[first : last + 1] = written
        with self._database.write() as db:
            if (space, model, recorded) != (db.run(identity, shelf), vector_model.read(db), ranges.read(db, shelf)):
                return None
            ranges.write(db, shelf, updated)
        if name:
            self._verified.add(name)
        return updated[first + 1].first if is_cut or not is_newest else None

    def _delete_unused(self, shelf: int) -> None:
        with suppress(PermissionError):  # Windows keeps a file while a search has it mapped. It goes next time.
            delete_unused(self._database, self._files, shelf)


def give_up(database: Database, shelf: int, name: str) -> None:
    """Make all the passages of a file pending."""
    with database.write() as db:
        db.run("UPDATE segments SET revision = 0, file = NULL WHERE shelf = ? AND file = ?", shelf, name)


def delete_unused(database: Database, files: Files, shelf: int) -> None:
    """Delete the files that the database does not name. The caller holds the space's lock."""
    with database.read() as db:
        used = {each.file for each in ranges.read(db, shelf)}
    for name in files.names(shelf) - used:
        files.delete(name)


def _to_merge(parts: list[OpenRange], due: int) -> int:
    """The first of the ranges that are written together with this one. Only the last takes in others."""
    first, rows = due, len(parts[due].pending)
    while first and due == len(parts) - 1:
        before = parts[first - 1]
        more = len(before.segment or ()) + len(before.pending)
        if more > _MERGED_WITHIN * rows or rows + more > MOST_ROWS:
            break
        first, rows = first - 1, rows + more
    return first
