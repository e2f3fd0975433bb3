"""Writes pending passages into files. A file counts only once the database names it, so a kill loses nothing."""

import logging
from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from satchel_server.index.base import VectorModel
from satchel_server.store.sql import vector_model
from satchel_server.store.sql.connection import Row
from satchel_server.store.sqlite.database import Connection, Database
from satchel_server.store.sqlite.segments import ranges, reading
from satchel_server.store.sqlite.segments.files import DamagedError, Files, Stamp
from satchel_server.store.sqlite.segments.loaded import LoadedSpaces, OpenRange, open_file, open_ranges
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
        self._verified: set[Stamp] = set()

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
            is_verified = yield from self._verify(shelf)
            if not is_verified:  # A flush would copy any damage into a file with a good checksum.
                continue
            with self._database.read() as db:
                is_due = ranges.count_pending(db, shelf, most) == most
            if is_due:
                yield from self.flush(shelf)
            self._loaded.follow_files(shelf)
            if is_quiet and not is_due:
                self._settled[shelf] = revision

    def flush(self, shelf: int) -> Iterator[None]:
        """Write all of a space's pending passages. Yields after each file, with no lock held."""
        start: int | None = 0  # The passage from which to go on.
        lock = self._files.lock(shelf)
        while start is not None and lock.acquire():  # Whoever holds it is flushing, or soon done.
            try:
                try:
                    start = self._flush_range(shelf, start)
                finally:
                    self._delete_unused(shelf)
            finally:
                lock.release()
            yield

    def _verify(self, shelf: int) -> Generator[None, None, bool]:
        """Check the files that are new or have changed, and give up any that is damaged. False if they are locked."""
        with self._database.read() as db:
            names = [each.file for each in ranges.read(db, shelf) if each.file]
        lock = self._files.lock(shelf)
        found_damage = False
        for name in names:
            if self._files.stamp(name) in self._verified:
                continue
            if not lock.acquire():
                return False
            try:
                self._verify_file(shelf, name)
            except DamagedError:
                logger.warning("An index file is missing or damaged. It is made again from the database.")
                found_damage = True
                self._give_up(shelf, name)
            finally:
                lock.release()
            yield
        if found_damage:  # At once, since writing the new files takes time and may fail.
            self._loaded.follow_files(shelf)
        return True

    def _verify_file(self, shelf: int, name: str) -> None:
        with self._database.read() as db:
            recorded = next((each for each in ranges.read(db, shelf) if each.file == name), None)
        if recorded is None:  # Another process has replaced it.
            return
        stamp = self._files.stamp(name)
        self._files.verify(name)
        with self._database.read() as db:
            open_file(db, self._files, recorded)
        self._verified.add(stamp)

    def _give_up(self, shelf: int, name: str) -> None:
        """Make all the passages of a file pending, and delete it."""
        with self._database.write() as db:
            db.run("UPDATE segments SET revision = 0, file = NULL WHERE shelf = ? AND file = ?", shelf, name)
        self._delete_unused(shelf)

    def _flush_range(self, shelf: int, start: int) -> int | None:
        """Flush the first range from passage `start` on that needs it. Returns where to go on, if anywhere."""
        with self._database.read() as db:
            basis = _basis(db, shelf)
            if not basis.space:
                return None
            ((revision,),) = db.run("SELECT revision FROM shelves WHERE shelf = ?", shelf)
            plan = _Plan.of(open_ranges(db, self._files, shelf, basis.ranges), start)
        if plan is None:
            return None
        pieces = plan.segments + reading.read_in_steps(self._database, plan.passages, basis.model, with_words=True)
        with self._database.read() as db:
            if vector_model.read(db) != basis.model:  # The vectors of two models cannot be merged.
                return None
        has_passages = any(piece.flags.any() for piece in pieces)  # They may all have been erased.
        name = self._files.write(shelf, merged(pieces)) if has_passages else None
        updated = plan.ranges_after(revision, name)
        with self._database.write() as db:
            if _basis(db, shelf) != basis:
                return None
            ranges.write(db, shelf, updated)
        if name:
            self._verified.add(self._files.stamp(name))
        return None if plan.is_final else updated[plan.first + 1].first

    def _delete_unused(self, shelf: int) -> None:
        with suppress(PermissionError):  # Windows keeps a file while a search has it mapped. It goes next time.
            delete_unused(self._database, self._files, shelf)


def delete_unused(database: Database, files: Files, shelf: int) -> None:
    """Delete the files that the database does not name. The caller holds the space's lock."""
    with database.read() as db:
        used = {each.file for each in ranges.read(db, shelf)}
    for name in files.names(shelf) - used:
        files.delete(name)


class _Basis(NamedTuple):
    """What must not change while a file is written: whose the space is, the store's model, and the ranges."""

    space: list[Row]
    model: VectorModel | None
    ranges: list[Range]


def _basis(db: Connection, shelf: int) -> _Basis:
    space = db.run("SELECT account, space FROM shelves WHERE shelf = ?", shelf)
    return _Basis(space, vector_model.read(db), ranges.read(db, shelf))


class _Plan:
    """One new file, in place of `parts[first]` to `parts[last]`."""

    def __init__(self, parts: list[OpenRange], first: int, last: int) -> None:
        self.first = first
        self._parts = parts
        self._last = last
        self._takes_newest = last == len(parts) - 1
        replaced = parts[first : last + 1]
        pending = np.concatenate([part.pending for part in replaced])
        self.segments = [part.segment for part in replaced if part.segment]
        self.passages = pending[:MOST_ROWS] if self._takes_newest else pending  # Only the newest range can outgrow it.
        self.is_final = self._takes_newest and len(self.passages) == len(pending)

    @classmethod
    def of(cls, parts: list[OpenRange], start: int) -> "_Plan | None":
        """For the first range from passage `start` on that has pending passages. The newest takes in small ones."""
        due = [place for place, part in enumerate(parts) if part.range.first >= start and len(part.pending)]
        if not due:
            return None
        first = last = due[0]
        rows = len(parts[last].pending)
        is_newest = last == len(parts) - 1
        while is_newest and first > 0:
            before = parts[first - 1]
            more = len(before.pending) + (len(before.segment) if before.segment else 0)
            if more > _MERGED_WITHIN * rows or rows + more > MOST_ROWS:
                break
            first, rows = first - 1, rows + more
        return cls(parts, first, last)

    def ranges_after(self, revision: int, file: str | None) -> list[Range]:
        """The space's ranges once the file is written. Any with nothing pending is up to date at `revision` too."""
        parts = self._parts
        updated = [part.range if len(part.pending) else part.range._replace(revision=revision) for part in parts]
        written = [Range(parts[self.first].range.first, revision, file)]
        if self._takes_newest:
            written.append(
                Range(int(self.passages[-1]) + 1, revision if self.is_final else parts[-1].range.revision, None)
            )
        updated[self.first : self._last + 1] = written
        return updated
