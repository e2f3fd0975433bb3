"""An inverted index: for each 32-bit key, the rows of a segment that hold it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from satchel_server.index.base import Flags, Integers, concatenated_ranges

Keys = NDArray[np.uint32]


@dataclass(frozen=True)
class Postings:
    keys: Keys  # Sorted.
    starts: NDArray[np.uint32]  # Where the rows of each key begin, and lastly where they end.
    rows: NDArray[np.uint16]

    @classmethod
    def of(cls, keys: Keys, rows: Integers) -> "Postings":
        """From pairs of a key and a row."""
        pairs = keys.astype(np.uint64)
        pairs <<= np.uint64(16)
        pairs |= rows.astype(np.uint16)
        pairs.sort()
        sorted_rows = pairs.astype(np.uint16)
        pairs >>= np.uint64(16)
        is_first = np.ones(len(pairs), dtype=bool)
        is_first[1:] = pairs[1:] != pairs[:-1]
        starts = np.append(np.flatnonzero(is_first), len(pairs))
        return cls(pairs[is_first].astype(np.uint32), starts.astype(np.uint32), sorted_rows)

    @classmethod
    def of_packed(cls, packed: list[bytes]) -> "Postings":
        """From the keys of each row, little-endian and end to end."""
        rows = np.arange(len(packed)).repeat([len(keys) // 4 for keys in packed])
        return cls.of(np.frombuffer(b"".join(packed), dtype="<u4"), rows)

    def pairs(self) -> tuple[Keys, NDArray[np.uint16]]:
        return self.keys.repeat(np.diff(self.starts)), self.rows

    def find(self, keys: Keys) -> tuple[Integers, Integers]:
        """The rows of these keys end to end, and how many each key has."""
        starts = self.starts[self.keys.searchsorted(keys)]
        stops = self.starts[self.keys.searchsorted(keys, side="right")]
        spans = zip(starts.tolist(), stops.tolist(), strict=True)
        found = [self.rows[start:stop] for start, stop in spans if start < stop]
        return np.concatenate(found or [self.rows[:0]], dtype=np.int64), (stops - starts).astype(np.int64)

    def find_latest(self, keys: Keys, most: int = 2**16) -> Integers:
        """The last `most` rows of each key. It is quicker than `find` for many keys that have few rows."""
        places = self.keys.searchsorted(keys)
        places = places[self.keys.take(places, mode="clip") == keys] if len(self.keys) else places[:0]
        if not len(places):
            return places
        stops = self.starts[places + 1].astype(np.int64)
        return self.rows[concatenated_ranges(np.maximum(self.starts[places], stops - most), stops)].astype(np.int64)

    def wipe(self, gone: Flags, spare_row: int) -> None:
        """Point the postings of these rows at the spare row, and overwrite the keys that no other row holds."""
        self.rows[gone[self.rows]] = spare_row
        if len(self.keys):
            is_unused = np.minimum.reduceat(self.rows, self.starts[:-1]) == spare_row
            # Each takes the value of the key before it, so that they stay sorted.
            self.keys[is_unused] = np.maximum.accumulate(np.where(is_unused, 0, self.keys))[is_unused]
