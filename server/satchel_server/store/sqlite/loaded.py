"""One space's passages as arrays in memory, so that a search is a few passes of NumPy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satchel_server.index.base import Flags, Floats, Integers

FIELDS = ("passage", "memory", "start", "type", "active", "turn", "thread", "said_at", "chars", "traits")
ERASED = -1  # In place of a type.

_ROW = np.uint64(0xFFFFFFFF)


class LoadedIndex:
    """Rows are in order of passage number. Not safe for threads: its arrays are resized in place."""

    def __init__(self) -> None:
        self.revision = 0
        self.columns: dict[str, Integers] = {field: np.zeros(0, dtype=np.int64) for field in FIELDS}
        self.before: Integers = np.zeros(0, dtype=np.int64)  # Rows of the neighbours in a thread, or -1.
        self.after: Integers = np.zeros(0, dtype=np.int64)
        self._vectors = np.zeros((0, 0), dtype=np.float32)
        # A term's checksum and a row in each number, sorted. New ones go to the short list, which is cheap to re-sort.
        self._postings = np.zeros(0, dtype=np.uint64)
        self._recent = np.zeros(0, dtype=np.uint64)

    def __len__(self) -> int:
        return len(self.before)

    def update(self, fields: Integers, terms: Sequence[bytes]) -> None:
        """Take in passages that are new, changed or erased, given in order of number."""
        old_length = len(self)
        known = np.searchsorted(fields[:, 0], self.columns["passage"][-1], side="right") if old_length else 0
        rows = np.searchsorted(self.columns["passage"], fields[:known, 0])
        erased = rows[fields[:known, FIELDS.index("type")] == ERASED]
        threads = np.concatenate([self.columns["thread"][erased], fields[known:, FIELDS.index("thread")]])
        for (name, column), values in zip(self.columns.items(), fields.T, strict=True):
            column[rows] = values[:known]
            if known < len(fields):
                self.columns[name] = np.concatenate([column, values[known:]])
        if len(erased):
            self._erase(erased)
        if known < len(fields):
            self._post(terms[known:], old_length)
        if len(threads):
            self._link(threads)

    def put_vectors(self, numbers: Sequence[int], vectors: Floats) -> None:
        shape = (len(self) + len(self) // 32, vectors.shape[1])
        if not len(self._vectors):
            self._vectors = np.zeros(shape, dtype=np.float32)  # Unlike `resize`, this does not write to every page.
        elif len(self._vectors) < len(self):
            # In place, since a copy would hold two of the largest array in the service at once.
            self._vectors.resize(shape, refcheck=False)
        self._vectors[np.searchsorted(self.columns["passage"], numbers)] = vectors

    def cosines(self, vector: Floats) -> Floats:
        found = np.zeros(len(self), dtype=np.float32)
        if held := min(len(self), len(self._vectors)):
            np.matmul(self._vectors[:held], vector, out=found[:held])
        return found

    def vectors(self, rows: Integers, dimension: int) -> Floats:
        if dimension and len(self._vectors):
            found: Floats = self._vectors.take(rows, axis=0, mode="clip")
            found[rows >= len(self._vectors)] = 0
            return found
        return np.zeros((len(rows), dimension), dtype=np.float32)

    def holding(self, checksums: NDArray[np.uint64], visible: Flags) -> list[Integers]:
        """For each term, the visible rows that hold it."""
        bounds = np.stack([checksums << np.uint64(32), checksums << np.uint64(32) | _ROW], axis=1)
        found = []
        for (start, stop), (recent_start, recent_stop) in zip(
            self._postings.searchsorted(bounds).tolist(), self._recent.searchsorted(bounds).tolist(), strict=True
        ):
            postings = np.concatenate([self._postings[start:stop], self._recent[recent_start:recent_stop]])
            rows = (postings & _ROW).view(np.int64)
            found.append(rows[visible[rows]])
        return found

    def _post(self, terms: Sequence[bytes], first_row: int) -> None:
        postings = np.frombuffer(b"".join(terms), dtype="<u4").astype(np.uint64)
        postings <<= np.uint64(32)
        postings |= np.arange(first_row, len(self.columns["passage"]), dtype=np.uint32).repeat(
            [len(held) // 4 for held in terms]
        )
        postings.sort()
        self._recent = _merged(self._recent, postings)
        if len(self._recent) > len(self._postings) // 16:
            self._postings, self._recent = _merged(self._postings, self._recent), np.zeros(0, dtype=np.uint64)

    def _erase(self, rows: Integers) -> None:
        self._vectors[rows[rows < len(self._vectors)]] = 0
        kept = self.columns["type"] != ERASED
        self._postings, self._recent = (held[kept[held.astype(np.uint32)]] for held in (self._postings, self._recent))

    def _link(self, threads: Integers) -> None:
        added = np.full(len(self.columns["passage"]) - len(self), -1)
        self.before, self.after = np.concatenate([self.before, added]), np.concatenate([self.after, added])
        thread = self.columns["thread"]
        rows = np.flatnonzero(np.isin(thread, np.unique(threads)) & (self.columns["type"] != ERASED))
        rows = rows[np.lexsort((self.columns["said_at"][rows] // 10**6, thread[rows]))]
        linked = thread[rows[1:]] == thread[rows[:-1]]
        self.before[rows] = self.after[rows] = -1
        self.before[rows[1:][linked]] = rows[:-1][linked]
        self.after[rows[:-1][linked]] = rows[1:][linked]


def _merged(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    return np.insert(first, first.searchsorted(second), second) if len(first) else second
