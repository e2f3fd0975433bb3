"""Some highlights as arrays, with what each has done to the others worked out."""

from collections import defaultdict
from enum import IntEnum
from functools import cached_property
from typing import get_args

import numpy as np

from satchel.models import HighlightKind
from satchel_server.index.base import Flags, Floats, Integers
from satchel_server.index.passages import chat_number
from satchel_server.store.highlights import AMENDING, HighlightRow, label_bits

# Weaker highlights help ranking, but are not listed, and are never taken for the user's wish or plan.
SURE = 0.6


class Column(IntEnum):
    """The places in a highlight's `record`. Index files hold records, so any change needs a new version of them."""

    MEMORY = 0
    START = 1
    CHARS = 2
    SAID_AT = 3
    CHAT = 4
    DUE = 5
    SINCE = 6
    REPLACES_MEMORY = 7
    REPLACES_START = 8
    LABELS = 9


def record(highlight: HighlightRow, space: str) -> tuple[int, ...]:
    """A highlight as a number for each `Column`."""
    flags = [name for name in ("always", "cue", "by_model") if getattr(highlight, name)]
    return (
        highlight.memory,
        highlight.start,
        highlight.chars,
        highlight.said_at,
        chat_number(space, highlight.session),
        highlight.due or 0,
        highlight.said_at if highlight.since is None else highlight.since,
        highlight.replaces_memory or 0,
        highlight.replaces_start or 0,
        label_bits(highlight.kind, highlight.effect, *flags),
    )


class HighlightSet:
    """Each array has an entry for each highlight. They stand in the order in which they were stored."""

    def __init__(self, records: Integers, confidence: Floats, spaces: list[str], vectors: Floats) -> None:
        columns = self._columns = np.ascontiguousarray(records.reshape(-1, len(Column)).T)
        self.memories: Integers = columns[Column.MEMORY]
        self.starts: Integers = columns[Column.START]
        self.chars: Integers = columns[Column.CHARS]
        self.said_at: Integers = columns[Column.SAID_AT]
        self.due: Integers = columns[Column.DUE]  # 0 if there is none.
        self.confidence = confidence
        self.spaces = spaces
        self.vectors = vectors  # Zeros where the highlight has no vector from the present model.
        self.always, self.cue, self.by_model = self.having("always"), self.having("cue"), self.having("by_model")
        self.written: Flags = self.cue & self.by_model  # The cues that a language model wrote.
        self.by_memory: Integers = self.memories.argsort(kind="stable")
        self.sorted_memories: Integers = self.memories[self.by_memory]

    def __len__(self) -> int:
        return len(self.spaces)

    def having(self, *labels: str) -> Flags:
        """Which highlights have one of these labels."""
        found: Flags = self._columns[Column.LABELS] & label_bits(*labels) != 0
        return found

    def kind(self, row: int) -> HighlightKind | None:
        return next((kind for kind in get_args(HighlightKind) if self._has(row, kind)), None)

    def span(self, row: int) -> tuple[int, int]:
        """Where it starts and stops in its memory's text."""
        start = self.starts.item(row)
        return start, start + self.chars.item(row)

    @cached_property
    def replaced_by(self) -> Integers:
        """The row of the highlight that changed or closed each one, or -1."""
        found = np.full(len(self), -1)
        memories, starts = self._columns[Column.REPLACES_MEMORY], self._columns[Column.REPLACES_START]
        for row in np.flatnonzero(memories).tolist():
            for old in self._of_memory.get(memories.item(row), ()):
                if self.starts[old] == starts[row]:
                    found[old] = row
        return found

    def later_versions(self, row: int) -> list[int]:
        """The row that replaced this one, the row that replaced that, and so on."""
        found: dict[int, None] = {}
        while (row := self.replaced_by.item(row)) >= 0 and row not in found:
            found[row] = None
        return list(found)

    @cached_property
    def standing(self) -> Flags:
        """The highlights that are about the real user, and have not been replaced."""
        found: Flags = self._are_lasting & (self.replaced_by < 0)
        chats = self._columns[Column.CHAT]
        if len(framed := chats[self.having("withdraws", "frames")]):
            for row in np.flatnonzero(found & np.isin(chats, framed)).tolist():
                amending = self._amending(chats.item(row), self.said_at.item(row))
                found[row] = all(self._has(other, "corrects") for other in amending)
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
        if not self._has(row, "corrects"):
            return []
        chats, since = self._columns[Column.CHAT], self._columns[Column.SINCE, row]
        is_just_before = (chats == chats[row]) & (self.said_at >= since) & (self.said_at < self.said_at[row])
        return list(np.flatnonzero(is_just_before & self.having("changes")).tolist())

    def within(self, memory: int, start: int, stop: int) -> list[int]:
        """The rows of the lasting sentences in a stretch of a memory."""
        rows = [row for row in self._of_memory.get(memory, ()) if self._are_lasting[row]]
        return [row for row in rows if start <= self.starts.item(row) + self.chars.item(row) // 2 < stop]

    def amending(self, space: str, session: str | None, said_at: int) -> list[int]:
        """The rows that correct, withdraw or frame what was said in a chat at this moment."""
        return self._amending(chat_number(space, session), said_at) if self._amendments else []

    def _amending(self, chat: int, said_at: int) -> list[int]:
        found = []
        frame = None
        for row in self._amendments.get(chat, ()):
            amended_at = self.said_at.item(row)
            if amended_at <= said_at and not self._has(row, "corrects"):
                frame = row if self._has(row, "frames") else None
            elif self._columns.item(Column.SINCE, row) <= said_at < amended_at:
                found.append(row)
        return found if frame is None else [frame, *found]

    def _has(self, row: int, label: str) -> bool:
        return bool(self._columns.item(Column.LABELS, row) & label_bits(label))

    @cached_property
    def _are_lasting(self) -> Flags:
        return self.having(*get_args(HighlightKind)) & ~self.cue

    @cached_property
    def _of_memory(self) -> dict[int, list[int]]:
        return _grouped(np.arange(len(self)), self.memories)

    @cached_property
    def _amendments(self) -> dict[int, list[int]]:
        """The rows that amend each chat, oldest first."""
        chats = self._columns[Column.CHAT]
        rows = np.flatnonzero(self.having(*AMENDING) & (chats != 0))
        return _grouped(rows[self.said_at[rows].argsort(kind="stable")], chats)


def _grouped(rows: Integers, keys: Integers) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for row, key in zip(rows.tolist(), keys[rows].tolist(), strict=True):
        groups[key].append(row)
    return dict(groups)
