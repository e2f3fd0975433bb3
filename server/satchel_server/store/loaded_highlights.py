"""The highlights of some spaces as arrays in memory, with what each has done to the others worked out."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from satchel_server.index.base import Flags, Floats, Integers
from satchel_server.store import highlights
from satchel_server.store.highlights import Highlight
from satchel_server.store.sql.connection import Database

# Weaker highlights help ranking, but are not listed, and are never taken for the user's wish or plan.
SURE = 0.6

_MOST_SPACES_KEPT = 256


class HighlightSet:
    """Never changes, so threads share it. Each array has an entry for each of `all`."""

    def __init__(self, found: list[Highlight], spaces: list[str], vectors: Floats) -> None:
        self.all = found
        self.spaces = spaces
        self.vectors = vectors  # Zeros where the highlight has no vector from the present model.
        self.memories: Integers = self._column("memory", np.int64)
        self.starts: Integers = self._column("start", np.int64)
        self.chars: Integers = self._column("chars", np.int64)
        self.said_at: Integers = self._column("said_at", np.int64)
        self.confidence: Floats = self._column("confidence", np.float32)
        self.due: Integers = np.array([highlight.due or 0 for highlight in found], dtype=np.int64)
        self.always: Flags = self._column("always", np.bool_)
        self.cue: Flags = self._column("cue", np.bool_)
        self.by_memory: Integers = self.memories.argsort(kind="stable")
        self.sorted_memories: Integers = self.memories[self.by_memory]
        self._having: dict[tuple[str, ...], Flags] = {}

    def having(self, *names: str) -> Flags:
        """Which highlights have one of these as their kind or effect."""
        if names not in self._having:
            self._having[names] = np.array([h.kind in names or h.effect in names for h in self.all], dtype=bool)
        return self._having[names]

    @cached_property
    def replaced_by(self) -> Integers:
        """The row of the highlight that changed or closed each one, or -1."""
        replacing = {(h.replaces_memory, h.replaces_start): row for row, h in enumerate(self.all) if h.replaces_memory}
        return np.array([replacing.get((h.memory, h.start), -1) for h in self.all], dtype=np.int64)

    @cached_property
    def standing(self) -> Flags:
        """The highlights that are about the real user, and have not been replaced."""
        found: Flags = ~self.cue & (self.replaced_by < 0) & self.having("rule", "fact", "todo", "event")
        for row in np.flatnonzero(found).tolist() if self._amendments else []:
            highlight = self.all[row]
            amending = self.amending(self.spaces[row], highlight.session, highlight.said_at)
            found[row] = all(self.all[other].effect == "corrects" for other in amending)
        return found

    @cached_property
    def current(self) -> Flags:
        """Those that stand, and are sure to be lasting."""
        return self.standing & (self.confidence >= SURE)

    @cached_property
    def revisions(self) -> tuple[Integers, Floats]:
        """The rows that change or correct something, and their vectors."""
        rows = np.flatnonzero(self.having("changes", "corrects"))
        return rows, self.vectors[rows]

    def within(self, memory: int, start: int, stop: int) -> list[int]:
        """The rows of the lasting sentences in a stretch of a memory."""
        rows = self._by_source.get(memory, [])
        return [row for row in rows if start <= self.all[row].start + self.all[row].chars // 2 < stop]

    @cached_property
    def _by_source(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for row, highlight in enumerate(self.all):
            if highlight.kind and not highlight.cue:
                found.setdefault(highlight.memory, []).append(row)
        return found

    def amending(self, space: str, session: str | None, said_at: int) -> list[int]:
        """The rows that correct, withdraw or frame what was said in a chat at this moment."""
        found = []
        frame = None
        for row in self._amendments.get((space, session), []):
            highlight = self.all[row]
            if highlight.said_at <= said_at and highlight.effect != "corrects":
                frame = row if highlight.effect == "frames" else None
            elif highlight.since is not None and highlight.since <= said_at < highlight.said_at:
                found.append(row)
        return found if frame is None else [frame, *found]

    @cached_property
    def _amendments(self) -> dict[tuple[str, str | None], list[int]]:
        rows = np.flatnonzero(self.having("corrects", "withdraws", "frames"))
        found = defaultdict(list)
        for row in rows[self.said_at[rows].argsort(kind="stable")].tolist():
            if session := self.all[row].session:
                found[self.spaces[row], session].append(row)
        return dict(found)

    def _column(self, name: str, kind: type) -> np.ndarray:
        return np.array([getattr(highlight, name) for highlight in self.all], dtype=kind)


@dataclass(frozen=True)
class _Space:
    revision: int = 0
    found: list[Highlight] = field(default_factory=list)
    vectors: Floats = field(default_factory=lambda: np.zeros((0, 0), dtype=np.float32))


class LoadedHighlights:
    """Keeps the highlights of the spaces that were last used, and catches up with the database on each use."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._spaces: OrderedDict[tuple[object, ...], _Space] = OrderedDict()
        self._sets: OrderedDict[tuple[object, ...], tuple[object, HighlightSet]] = OrderedDict()
        self._lock = threading.Lock()

    def of(self, account: int, spaces: Sequence[str], model: str, dimension: int) -> HighlightSet:
        """With the vectors that `model` made."""
        with self._database.read() as db:
            revisions = highlights.revisions(db, account, spaces)
        key = (account, model, dimension, *(space for space, *_ in revisions))
        made_at, found = self._sets.get(key, (None, None))
        if found is None or made_at != revisions:
            loaded = {revision[0]: self._caught_up(account, model, dimension, *revision) for revision in revisions}
            found = _joined(loaded, dimension)
            self._keep(self._sets, key, (revisions, found))
        return found

    def drop(self, account: int) -> None:
        """Let go of an account's highlights, so that nothing erased lingers in memory."""
        with self._lock:
            for cache in (self._spaces, self._sets):
                for key in [key for key in cache if key[0] == account]:
                    del cache[key]

    def _caught_up(self, account: int, model: str, dimension: int, space: str, revision: int, removed: int) -> _Space:
        known = self._spaces.get((account, model, dimension, space), _Space())
        if known.revision >= revision:
            return known
        if known.revision < removed:
            known = _Space()
        with self._database.read() as db:
            added = highlights.between(db, account, space, known.revision, revision)
        absent = bytes(2 * dimension)
        packed = b"".join(h.vector if h.model == model and len(h.vector) == len(absent) else absent for h in added)
        vectors = np.frombuffer(packed, dtype="<f2").reshape(len(added), dimension).astype(np.float32)
        caught_up = _Space(
            revision,
            known.found + [replace(highlight, vector=b"") for highlight in added],
            np.concatenate([known.vectors, vectors]) if known.found else vectors,
        )
        self._keep(self._spaces, (account, model, dimension, space), caught_up)
        return caught_up

    def _keep(self, cache: OrderedDict, key: tuple[object, ...], value: object) -> None:  # type: ignore[type-arg]
        with self._lock:
            cache[key] = value
            cache.move_to_end(key)
            if len(cache) > _MOST_SPACES_KEPT:
                cache.popitem(last=False)


def _joined(spaces: dict[str, _Space], dimension: int) -> HighlightSet:
    found = [highlight for space in spaces.values() for highlight in space.found]
    names = [name for name, space in spaces.items() for _ in space.found]
    vectors = [space.vectors for space in spaces.values()] or [np.zeros((0, dimension), dtype=np.float32)]
    return HighlightSet(found, names, vectors[0] if len(vectors) == 1 else np.concatenate(vectors))
