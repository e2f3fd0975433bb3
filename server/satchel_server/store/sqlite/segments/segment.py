"""A segment's arrays, and how segments are merged and wiped."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satchel_server.index.base import Floats, Integers
from satchel_server.store.sqlite.segments.postings import Postings
from satchel_server.store.sqlite.segments.vectors import Vectors

MOST_ROWS = 65_535  # So that a row, and the spare one after the last, is numbered in 16 bits.

# The lines of `Segment.fields`.
PASSAGE, MEMORY, THREAD, SAID_AT, START, CHARS, TRAITS, CHAT = range(8)
# The lines of `Segment.highlights`: its number, and the row of its memory's first passage.
NUMBER, HOLDER = range(2)
# The bits of `Segment.flags`. From `TYPE_SHIFT` up they hold the place of the type in `TYPES`.
PRESENT, ACTIVE, TURN, ESSAY = 1, 2, 4, 8
TYPE_SHIFT = 4
UNEMBEDDED = 1 << 15  # In place of the labels of a highlight that has no vector, so that no scan finds it.
TYPES = ("fact", "preference", "emotion", "episode", "knowledge", "profile")  # Stored by position: only append.

HighlightArrays = tuple[Integers, Integers, NDArray[np.uint16], Floats, Vectors]  # The last five of a segment.


@dataclass(frozen=True)
class Segment:
    """Its rows are passages, in order of their numbers."""

    fields: Integers
    flags: NDArray[np.uint8]  # 0 for a row that is erased or has a newer copy, and for the spare row.
    vectors: Vectors
    terms: Postings
    threads: Postings  # By the low half of the thread's number.
    words: Postings  # The `subject.signs` of a whole memory, under its first passage. Only a file has them.
    # A memory's first passage, under its number, under that of each memory that it replaces a highlight of, and under
    # the key of its chat if it amends that.
    related: Postings
    highlights: Integers  # In order of their holders.
    records: Integers  # A `highlight_set.record` in each row.
    labels: NDArray[np.uint16]  # The `label_bits` of each highlight, or 0 if it is erased or hidden.
    confidence: Floats
    highlight_vectors: Vectors

    def __len__(self) -> int:
        return len(self.flags) - 1

    def rows_of(self, numbers: Integers) -> Integers:
        """The rows of those of these passages that it has."""
        rows = self.fields[PASSAGE].searchsorted(numbers)
        found: Integers = rows[self.fields[PASSAGE].take(rows, mode="clip") == numbers] if len(self) else rows[:0]
        return found

    def wiped_passages(self) -> Integers:
        """The numbers of a file's passages that were wiped, or of which a highlight was."""
        is_wiped = self.flags[:-1] == 0
        is_wiped[self.highlights[HOLDER, self.labels == 0]] = True
        wiped: Integers = self.fields[PASSAGE, is_wiped]
        return wiped

    def without(self, numbers: Integers) -> "Segment":
        """A copy in which these passages and their highlights are hidden. It shares all other arrays."""
        if not len(rows := self.rows_of(numbers)):
            return self
        flags = self.flags.copy()
        flags[rows] = 0
        return replace(self, flags=flags, labels=self.labels * (flags[self.highlights[HOLDER]] != 0))

    def wipe(self, rows: Integers, highlights: Integers) -> None:
        """Overwrite, in place, all that was made from the text of these rows and of these highlights.

        Flags and labels go last, so that a wipe that was cut short is seen to be unfinished.
        """
        self.confidence[highlights] = self.records[highlights] = 0
        self.highlight_vectors.wipe(highlights)
        if len(rows):
            gone = self.flags == 0
            gone[rows] = True
            self.fields[MEMORY:, rows] = 0
            self.vectors.wipe(rows)
            for postings in (self.terms, self.threads, self.words, self.related):
                postings.wipe(gone, spare_row=len(self))
        self.flags[rows] = 0
        self.labels[highlights] = 0


def chat_keys(chats: Integers) -> Integers:
    """The keys of these chats in `Segment.related`. They are above the number of any memory."""
    keys: Integers = (chats[chats != 0] & 0xFFFFFFFF) | (1 << 31)
    return keys


def merged(parts: Sequence[Segment]) -> Segment:
    """One segment with the rows of these that are not hidden."""
    kept = [np.flatnonzero(part.flags) for part in parts]
    fields = np.concatenate([part.fields[:, rows] for part, rows in zip(parts, kept, strict=True)], axis=1)
    fields = np.ascontiguousarray(fields[:, fields[PASSAGE].argsort()])
    flags = np.zeros(fields.shape[1] + 1, dtype=np.uint8)
    values = np.zeros((fields.shape[1], max(part.vectors.dimension for part in parts)), dtype=np.int16)
    moves = []  # For each part, the new row of each of its rows, or -1.
    for part, rows in zip(parts, kept, strict=True):
        moved = np.full(len(part.flags), -1, dtype=np.int32)
        moved[rows] = fields[PASSAGE].searchsorted(part.fields[PASSAGE, rows])
        flags[moved[rows]] = part.flags[rows]
        if part.vectors.dimension:
            values[moved[rows]] = part.vectors.values[rows]
        moves.append(moved)
    return Segment(
        fields,
        flags,
        Vectors.of(values),
        _merged_postings([part.terms for part in parts], moves),
        _merged_postings([part.threads for part in parts], moves),
        _merged_postings([part.words for part in parts], moves),
        _merged_postings([part.related for part in parts], moves),
        *_merged_highlights(parts, moves),
    )


def _merged_postings(parts: list[Postings], moves: list[NDArray[np.int32]]) -> Postings:
    all_keys, all_rows = [], []
    for part, moved in zip(parts, moves, strict=True):
        keys, old_rows = part.pairs()
        rows = moved[old_rows]
        all_keys.append(keys[rows >= 0])
        all_rows.append(rows[rows >= 0])
    return Postings.of(np.concatenate(all_keys), np.concatenate(all_rows))


def _merged_highlights(parts: Sequence[Segment], moves: list[NDArray[np.int32]]) -> HighlightArrays:
    kept = [(part, np.flatnonzero(part.labels)) for part in parts]
    holders = np.concatenate(
        [moved[part.highlights[HOLDER, own]] for (part, own), moved in zip(kept, moves, strict=True)]
    )
    order = holders.argsort(kind="stable")

    def joined(array_of: Callable[[Segment], NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate([array_of(part)[own] for part, own in kept])[order]

    dimension = max(part.highlight_vectors.dimension for part in parts)
    return (
        np.stack([joined(lambda part: part.highlights[NUMBER]), holders[order]]),
        joined(lambda part: part.records),
        joined(lambda part: part.labels),
        joined(lambda part: part.confidence),
        Vectors.of(joined(lambda part: part.highlight_vectors.values_in(dimension))),
    )
