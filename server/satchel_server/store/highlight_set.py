"""Some highlights as arrays, with what each has done to the others worked out."""

from collections import defaultdict
from functools import cached_property
from itertools import chain

import numpy as np

from satchel_server.index.base import Flags, Floats, Integers
from satchel_server.store.highlights import Highlight, label_bits

# Weaker highlights help ranking, but are not listed, and are never taken for the user's wish or plan.
SURE = 0.6


class HighlightSet:
    """Each array has an entry for each of `all`."""

    def __init__(self, found: list[Highlight], spaces: list[str], vectors: Floats) -> None:
        self.all = found
        self.spaces = spaces
        self.vectors = vectors  # Zeros where the highlight has no vector from the present model.
        numbers = [
            (each.memory, each.start, each.chars, each.said_at, each.due or 0, label_bits(each.kind, each.effect))
            for each in found
        ]
        columns: Integers = np.fromiter(chain.from_iterable(numbers), dtype=np.int64).reshape(-1, 6).T.copy()
        self.memories, self.starts, self.chars, self.said_at, self.due, self._labels = columns
        self.confidence: Floats = np.array([each.confidence for each in found], dtype=np.float32)
        self.always: Flags = np.array([each.always for each in found], dtype=bool)
        self.cue: Flags = np.array([each.cue for each in found], dtype=bool)
        self.by_model: Flags = np.array([each.by_model for each in found], dtype=bool)
        self.written: Flags = self.cue & self.by_model  # The cues that a language model wrote.
        self.by_memory: Integers = self.memories.argsort(kind="stable")
        self.sorted_memories: Integers = self.memories[self.by_memory]

    def having(self, *names: str) -> Flags:
        """Which highlights have one of these as their kind or effect."""
        found: Flags = self._labels & label_bits(*names) != 0
        return found

    @cached_property
    def replaced_by(self) -> Integers:
        """The row of the highlight that changed or closed each one, or -1."""
        replacing = {(h.replaces_memory, h.replaces_start): row for row, h in enumerate(self.all) if h.replaces_memory}
        if not replacing:
            return np.full(len(self.all), -1)
        return np.array([replacing.get((h.memory, h.start), -1) for h in self.all], dtype=np.int64)

    @cached_property
    def standing(self) -> Flags:
        """The highlights that are about the real user, and have not been replaced."""
        found: Flags = ~self.cue & (self.replaced_by < 0) & self.having("rule", "fact", "todo", "event")
        for row in np.flatnonzero(found).tolist() if self.having("withdraws", "frames").any() else []:
            highlight = self.all[row]
            amending = self.amending(self.spaces[row], highlight.session, highlight.said_at)
            found[row] = all(self.all[other].effect == "corrects" for other in amending)
        return found

    @cached_property
    def current(self) -> Flags:
        """The `standing` highlights that are sure to be lasting."""
        return self.standing & (self.confidence >= SURE)

    @cached_property
    def revisions(self) -> tuple[Integers, Floats]:
        """The rows that change or correct something, and their vectors."""
        rows = np.flatnonzero(self.having("changes", "corrects"))
        return rows, self.vectors[rows]

    def changes_corrected_by(self, row: int) -> list[int]:
        """The rows that change something, in the exchange that this row corrects."""
        correction = self.all[row]
        if correction.effect != "corrects" or correction.since is None:
            return []
        is_just_before = (self.said_at >= correction.since) & (self.said_at < correction.said_at)
        rows = np.flatnonzero(is_just_before & self.having("changes")).tolist()
        return [other for other in rows if self.all[other].session == correction.session]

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
