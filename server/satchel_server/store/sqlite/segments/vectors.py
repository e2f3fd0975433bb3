"""Vectors in two forms: a bit for each dimension, to scan, and 16-bit integers, to score the nearest few exactly."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from satchel_server.index.base import Flags, Floats, Integers

SCANNED_EXACTLY = 2048  # Up to this many vectors need no bits.

_SCALE = 32767  # NumPy turns integers into floats ten times faster than it widens 16-bit floats.
_CENTRE_STEP = 128  # The mean is rounded to this, or a forgotten vector could be worked out from it and the others.
_AT_ONCE = 4096
_WORTH_A_THREAD = 150_000
_SAMPLED = 16  # One distance in this many shows how near the nearest are.


@dataclass(frozen=True)
class Vectors:
    values: NDArray[np.int16]  # A row for each, of zeros if it is absent. No columns if all are.
    centre: NDArray[np.int16]
    bits: NDArray[np.uint64]  # A column for each: is it above the centre? Laid out so, NumPy is as fast as faiss.

    @classmethod
    def of(cls, values: NDArray[np.int16]) -> "Vectors":
        if len(values) <= SCANNED_EXACTLY or not values.shape[1]:
            return cls(values, np.zeros(0, dtype=np.int16), np.zeros((0, len(values)), dtype=np.uint64))
        mean = values.sum(axis=0, dtype=np.int64) / max(1, np.count_nonzero(values.any(axis=1)))
        centre = (np.trunc(mean / _CENTRE_STEP) * _CENTRE_STEP).astype(np.int16)
        bits = [_packed(values[start : start + _AT_ONCE] > centre) for start in range(0, len(values), _AT_ONCE)]
        return cls(values, centre, np.ascontiguousarray(np.concatenate(bits).T))

    @classmethod
    def of_packed(cls, packed: list[bytes | None]) -> "Vectors":
        """From little-endian 16-bit floats."""
        absent = bytes(max(map(len, filter(None, packed)), default=0))
        floats = np.frombuffer(b"".join(vector or absent for vector in packed), dtype="<f2").astype(np.float32)
        values = np.rint(floats.clip(-1, 1) * _SCALE).astype(np.int16)
        return cls.of(values.reshape(len(packed), len(absent) // 2))

    @property
    def dimension(self) -> int:
        return int(self.values.shape[1])

    def values_in(self, dimension: int) -> NDArray[np.int16]:
        """`values`, with this many columns even if all are absent."""
        return self.values if self.dimension else np.zeros((len(self.values), dimension), dtype=np.int16)

    def floats(self, rows: Integers, dimension: int) -> Floats:
        if dimension != self.dimension:
            return np.zeros((len(rows), dimension), dtype=np.float32)
        return np.multiply(self.values.take(rows, axis=0), np.float32(1 / _SCALE), dtype=np.float32)

    def wipe(self, rows: Integers) -> None:
        self.values[rows] = 0
        self.bits[:, rows] = 0


class Scan:
    """One query against some vectors."""

    def __init__(self, vectors: Vectors, query: Floats) -> None:
        self._values = vectors.values
        self._query = (query / _SCALE).astype(np.float32)
        self._distances: NDArray[np.uint16] | None = None
        if len(vectors.bits) and vectors.dimension == len(query):
            differing = vectors.bits ^ _packed(query[None] * _SCALE > vectors.centre).T
            self._distances = np.bitwise_count(differing).sum(axis=0, dtype=np.uint16)

    def nearest(self, among: Flags, count: int) -> tuple[Integers, Floats]:
        """At least about `count` rows that include the nearest of those flagged, with their cosines."""
        if self._values.shape[1] != len(self._query):
            return np.zeros(0, dtype=np.int64), np.zeros(0)
        if self._distances is not None:
            sample = self._distances[::_SAMPLED][among[::_SAMPLED]]
            if len(sample) > (rank := count // _SAMPLED + 1):
                among = among & (self._distances <= np.partition(sample, rank)[rank])
        # Rows without a vector are all equally far, and so are copies of one text.
        rows = np.flatnonzero(among)
        if self._distances is not None and len(rows) > 4 * count:
            rows = rows[np.argpartition(self._distances[rows], count)[:count]]
        return rows, self._values.take(rows, axis=0).astype(np.float32) @ self._query


def scans(tables: Sequence[Vectors], query: Floats) -> Iterator[Scan]:
    """A scan of each. Large ones run ahead on another thread, since NumPy leaves the interpreter free meanwhile."""
    if sum(len(table.values) for table in tables) < _WORTH_A_THREAD:
        return (Scan(table, query) for table in tables)
    pool = ThreadPoolExecutor(1, "satchel-scan")
    found = pool.map(Scan, tables, repeat(query))
    pool.shutdown(wait=False)
    return found


def _packed(flags: Flags) -> NDArray[np.uint64]:
    packed = np.packbits(flags, axis=1)
    padded = np.zeros((len(flags), -(-packed.shape[1] // 8) * 8), dtype=np.uint8)
    padded[:, : packed.shape[1]] = packed
    return padded.view(np.uint64)
