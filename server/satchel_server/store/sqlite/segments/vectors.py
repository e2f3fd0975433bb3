"""Vectors in two forms: a bit for each dimension, to scan, and 16-bit integers, to score the nearest few exactly."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from satchel_server.index.base import Flags, Floats, Integers
from satchel_server.store.half_floats import WIDENED

SCANNED_EXACTLY = 2048  # Up to this many vectors need no bits.

SCALE = 32767  # NumPy turns integers into floats ten times faster than it widens 16-bit floats.
_CENTRE_STEP = 128  # The mean is rounded to this, or a forgotten vector could be worked out from it and the others.
_AT_ONCE = 4096
_SCALED = np.rint(np.nan_to_num(WIDENED).clip(-1, 1) * SCALE).astype(np.int16)  # Each 16-bit float, by its bits.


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
        bits = [packed_bits(values[start : start + _AT_ONCE] > centre) for start in range(0, len(values), _AT_ONCE)]
        return cls(values, centre, np.ascontiguousarray(np.concatenate(bits).T))

    @classmethod
    def of_packed(cls, packed: list[bytes | None]) -> "Vectors":
        """From little-endian 16-bit floats."""
        absent = bytes(max(map(len, filter(None, packed)), default=0))
        values = _SCALED.take(np.frombuffer(b"".join(vector or absent for vector in packed), dtype="<u2"))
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
        return np.multiply(self.values.take(rows, axis=0), np.float32(1 / SCALE), dtype=np.float32)

    def wipe(self, rows: Integers) -> None:
        self.values[rows] = 0
        self.bits[:, rows] = 0


def packed_bits(flags: Flags) -> NDArray[np.uint64]:
    packed = np.packbits(flags, axis=1)
    padded = np.zeros((len(flags), -(-packed.shape[1] // 8) * 8), dtype=np.uint8)
    padded[:, : packed.shape[1]] = packed
    return padded.view(np.uint64)
