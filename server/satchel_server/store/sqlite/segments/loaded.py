"""The segments that searches use: those in files, mapped, and the pending passages in memory."""

import sqlite3
import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from satchel_server.index.base import Integers, VectorModel
from satchel_server.store.sql import vector_model
from satchel_server.store.sqlite import rows
from satchel_server.store.sqlite.database import Database
from satchel_server.store.sqlite.segments import ranges, reading
from satchel_server.store.sqlite.segments.files import DamagedError, Files
from satchel_server.store.sqlite.segments.ranges import Range
from satchel_server.store.sqlite.segments.segment import Segment, merged

_MOST_SPACES_KEPT = 500
_MERGED_WITHIN = 8  # A segment in memory is merged with the next unless it is this many times larger.


@dataclass(frozen=True)
class Snapshot:
    """A space at one revision. It never changes, so a search needs no lock."""

    shelf: int
    revision: int
    model: VectorModel | None
    ranges: list[Range]
    mapped: list[Segment]
    in_memory: list[Segment]

    @property
    def segments(self) -> list[Segment]:
        return self.mapped + self.in_memory


@dataclass
class _Slot:
    snapshot: Snapshot | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)  # Held while the space catches up.


class LoadedSpaces:
    """Keeps the spaces that were last searched, and has each catch up with the database when it is used."""

    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files
        self._slots: OrderedDict[tuple[int, str], _Slot] = OrderedDict()
        self._lock = threading.Lock()

    def of(self, account: int, spaces: Sequence[str]) -> dict[str, Snapshot]:
        """Those of these spaces that were ever written to."""
        sql = f"SELECT space, revision FROM shelves WHERE account = ? AND space {rows.AMONG}"
        with self._database.read() as db:
            found, model = db.execute(sql, (account, rows.array(spaces))).fetchall(), vector_model.read(db)
        snapshots = {}
        for space, revision in found:
            slot = self._slot(account, space)
            snapshot = slot.snapshot
            if snapshot is None or snapshot.revision < revision or snapshot.model != model:
                snapshot = self._catch_up(account, space, slot)
            if snapshot:
                snapshots[space] = snapshot
        return snapshots

    def drop(self, is_dropped: Callable[[int, str], bool]) -> None:
        """Let go of some spaces, given by account and name, so that nothing erased lingers in memory."""
        with self._lock:
            for key in [key for key in self._slots if is_dropped(*key)]:
                del self._slots[key]

    def follow_files(self, shelf: int) -> None:
        """Change to the space's new files, if it has any. Searches go on with the old ones meanwhile."""
        with self._lock:
            slots = [slot for slot in self._slots.values() if slot.snapshot and slot.snapshot.shelf == shelf]
        for slot in slots:
            with self._database.read() as db:
                if slot.snapshot and slot.snapshot.ranges == ranges.read(db, shelf):
                    continue
            snapshot = self._load(shelf)
            with slot.lock:
                slot.snapshot = snapshot

    def _slot(self, account: int, space: str) -> _Slot:
        with self._lock:
            if (account, space) not in self._slots:
                self._slots[account, space] = _Slot()
                if len(self._slots) > _MOST_SPACES_KEPT:
                    self._slots.popitem(last=False)
            self._slots.move_to_end((account, space))
            return self._slots[account, space]

    def _catch_up(self, account: int, space: str, slot: _Slot) -> Snapshot | None:
        with slot.lock:
            with self._database.read() as db:
                found = db.run("SELECT shelf, revision FROM shelves WHERE account = ? AND space = ?", account, space)
                if not found:  # The account has just been erased.
                    return None
                shelf, revision = found[0]
                if slot.snapshot and slot.snapshot.model == vector_model.read(db):
                    slot.snapshot = _with_changes(db, slot.snapshot, revision)
                    return slot.snapshot
            slot.snapshot = self._load(shelf)
            return slot.snapshot

    def _load(self, shelf: int) -> Snapshot:
        with self._database.read() as db:
            ((revision,),) = db.run("SELECT revision FROM shelves WHERE shelf = ?", shelf) or [(0,)]
            model = vector_model.read(db)
            parts = open_ranges(db, self._files, shelf, ranges.read(db, shelf))
        mapped = [part.segment for part in parts if part.segment]
        in_memory = reading.read_in_steps(self._database, np.concatenate([part.pending for part in parts]), model)
        return Snapshot(shelf, revision, model, [part.range for part in parts], mapped, in_memory)


@dataclass(frozen=True)
class OpenRange:
    range: Range  # Without its file if that is damaged.
    segment: Segment | None  # Without the pending passages.
    pending: Integers


def open_ranges(db: sqlite3.Connection, files: Files, shelf: int, recorded: list[Range]) -> list[OpenRange]:
    usable, segments = [], []
    for each in recorded:
        try:
            segments.append(open_file(db, files, each))
            usable.append(each)
        except DamagedError:
            segments.append(None)
            usable.append(each.without_file())
    parts = zip(usable, segments, ranges.pending(db, shelf, usable), strict=True)
    return [OpenRange(each, segment.without(pending) if segment else None, pending) for each, segment, pending in parts]


def open_file(db: sqlite3.Connection, files: Files, recorded: Range) -> Segment | None:
    """The segment in a range's file, if it has one. Raises `DamagedError` if that cannot be used."""
    if recorded.file is None:
        return None
    segment = files.map(recorded.file)
    wiped = segment.wiped_passages()
    # What is wiped in the file and unchanged in the database shows that the database was restored from a backup.
    if len(wiped) and not ranges.have_changed(db, wiped, since=recorded.revision):
        raise DamagedError(recorded.file)
    return segment


def _with_changes(db: sqlite3.Connection, old: Snapshot, revision: int) -> Snapshot:
    numbers, _ = ranges.changed(db, old.shelf, old.revision)
    in_memory = [segment.without(numbers) for segment in old.in_memory]
    for new in reading.read(db, numbers, old.model):
        parts = [new]
        while in_memory and _is_merged(len(in_memory[-1]), sum(map(len, parts))):
            parts.append(in_memory.pop())
        in_memory.append(merged(parts) if len(parts) > 1 else new)
    mapped = [segment.without(numbers) for segment in old.mapped]
    return replace(old, revision=revision, mapped=mapped, in_memory=[each for each in in_memory if each.flags.any()])


def _is_merged(older_rows: int, newer_rows: int) -> bool:
    return older_rows <= _MERGED_WITHIN * max(newer_rows, 128) and older_rows + newer_rows <= reading.ROWS_AT_ONCE
