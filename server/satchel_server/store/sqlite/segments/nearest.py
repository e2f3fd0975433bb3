"""Finds the vectors nearest to a query in three steps, each more exact than the last and on fewer rows.

1. Count the bits in which each row differs from the query.
2. For the closest, estimate the cosine from their bits and the query's own values.
3. For the best estimates, read the full vector. Each may cost a read from disk, which is what step 2 saves.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from satchel_server.index.base import Flags, Floats, Integers
from satchel_server.store.sqlite.segments.vectors import SCALE, Vectors, packed_bits

T = TypeVar("T")

# For each row that is wanted, how many are estimated (in all, and at least in each scan), and how many are read.
_ESTIMATED = 16
_ESTIMATED_IN_EACH = 2
_READ = 6
_SAMPLED = 16  # One distance in this many shows how near the nearest are.
_WORTH_A_THREAD = 150_000


class Scan:
    """One query against some vectors. If those have no bits, every row is read."""

    def __init__(self, vectors: Vectors, query: Floats) -> None:
        self.is_comparable = vectors.dimension == len(query)
        self.has_bits = self.is_comparable and len(vectors.bits) > 0
        self._vectors = vectors
        self._query = query.astype(np.float32)
        if self.has_bits:
            centre = vectors.centre / np.float32(SCALE)
            offset = self._query - centre
            differing = vectors.bits ^ packed_bits(offset[None] > 0).T
            self._distances: NDArray[np.uint16] = np.bitwise_count(differing).sum(axis=0, dtype=np.uint16)
            # A unit vector is taken to lie this far from the centre in each dimension, on the side that its bit gives.
            step = (max(0.0, 1 - float(centre @ centre)) / len(query) * np.pi / 2) ** 0.5
            self._worth_of_bits = 2 * step * offset
            self._without_bits = self._query @ centre - step * offset.sum()

    def closest(self, among: Flags, count: int) -> Integers:
        """About `count` of the flagged rows, whose bits differ least from the query's."""
        sample = self._distances[::_SAMPLED][among[::_SAMPLED]]
        if len(sample) > (rank := count // _SAMPLED + 1):
            sample.partition(rank)
            among = among & (self._distances <= sample[rank])
        rows = among.nonzero()[0]
        if len(rows) > 4 * count:  # Rows without a vector are all equally far, and so are copies of one text.
            rows = rows[np.argpartition(self._distances[rows], count)[:count]]
        return rows

    def estimates(self, rows: Integers) -> Floats:
        packed = self._vectors.bits.take(rows, axis=1).T.copy().view(np.uint8)
        bits = np.unpackbits(packed, axis=1, count=len(self._query))
        estimates: Floats = bits.astype(np.float32) @ self._worth_of_bits + self._without_bits
        return estimates

    def cosines(self, rows: Integers) -> Floats:
        return self._vectors.values.take(rows, axis=0).astype(np.float32) @ (self._query / SCALE)


class _Candidates(NamedTuple):
    scan: Scan
    rows: Integers
    bonuses: Floats
    estimates: Floats  # Of the scores. There are none if the scan has no bits.


class Nearest(Generic[T]):
    """Looks for the `depth` best rows of several scans, which have `total` rows between them."""

    def __init__(self, depth: int, total: int) -> None:
        self._depth = depth
        self._total = total
        self._parts: list[tuple[T, _Candidates]] = []

    def add(self, owner: T, scan: Scan, among: Flags, bonus: Callable[[Integers], Floats] | None = None) -> None:
        """Consider the flagged rows of a scan. A row's score is its cosine plus its bonus."""
        if not scan.is_comparable:
            return
        count = round(self._depth * max(_ESTIMATED * len(among) / self._total, _ESTIMATED_IN_EACH))
        rows = scan.closest(among, count) if scan.has_bits else among.nonzero()[0]
        bonuses = bonus(rows) if bonus else np.zeros(len(rows), dtype=np.float32)
        estimates = scan.estimates(rows) + bonuses if scan.has_bits else np.zeros(0)
        self._parts.append((owner, _Candidates(scan, rows, bonuses, estimates)))

    def scored(self) -> Iterator[tuple[T, Integers, Floats]]:
        """Rows among which the best most likely are, with their exact scores, under the owner of their scan."""
        estimates = np.concatenate([np.zeros(0), *(part.estimates for _, part in self._parts)])
        count = _READ * self._depth
        least = np.partition(estimates, -count)[-count] if len(estimates) > count else -np.inf
        for owner, part in self._parts:
            kept = part.estimates >= least if part.scan.has_bits else slice(None)
            if len(rows := part.rows[kept]):
                yield owner, rows, part.scan.cosines(rows) + part.bonuses[kept]


def start_scans(tables: Sequence[Vectors], query: Floats) -> Callable[[], list[Scan]]:
    """A function that gives a scan of each. Large ones begin at once on another thread, where NumPy does the work."""

    def scan_each() -> list[Scan]:
        return [Scan(table, query) for table in tables]

    if sum(len(table.values) for table in tables) < _WORTH_A_THREAD:
        return scan_each
    pool = ThreadPoolExecutor(1, "satchel-scan")
    scanning = pool.submit(scan_each)
    pool.shutdown(wait=False)
    return scanning.result
