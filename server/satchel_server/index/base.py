"""What search needs from a database. A store only gathers candidates; `ranking` judges them, the same for all.

A store indexes `passages.passages(memory)` in the transaction that writes the memory, and numbers each passage. A
number is never used twice. Passages stand in threads: all those of one space with the same `passages.thread(memory)`,
or else those of one memory, in order of the second in which they were said and then of their numbers.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satchel.models import Memory
from satchel.visibility import Visibility

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
# Finds the numbers of the memories with promising highlights. An index may call it while it gathers the rest.
Sources = Callable[[], Sequence[int]]

DEPTH = 40
ESSAY_DEPTH = 15
PERIOD_DEPTH = 20
SOURCE_DEPTH = 120
REACH = 2

EMBEDDING_WINDOW = 5000  # More passages than an import writes while one batch is embedded.


@dataclass(frozen=True)
class Period:
    """From `start` until just before `end`. `phrase` is how the text put it."""

    start: datetime
    end: datetime
    phrase: str
    relative: bool


@dataclass(frozen=True)
class Lookup:
    """What an index looks for: terms, each with a weight, and the periods that the query names."""

    terms: list[str]
    weights: NDArray[np.float64]
    periods: list[Period]


@dataclass(frozen=True)
class Wanted:
    """The `depth` highlights of these kinds or effects that score best: the cosine, plus `boost` times confidence."""

    labels: tuple[str, ...]
    depth: int
    boost: float = 0


@dataclass(frozen=True)
class Pool:
    """Candidate passages in any order, a row of each array for each."""

    numbers: Integers
    memories: Integers  # The number of its memory.
    starts: Integers  # Where it begins in that memory's text.
    previous: Integers  # The number of the passage before it in its thread, in the pool or not; 0 for the first.
    threads: Integers  # Equal for the passages of one thread.
    said_at: Integers  # Microseconds since 1970.
    chars: Integers
    traits: Integers
    active: Flags
    vectors: Floats  # Unit vectors; zeros for a passage not yet embedded; no columns if the query has no vector.
    holds: Flags  # A column for each of the lookup's terms.

    frequencies: Integers  # For each term, how many visible passages hold it.
    total: int  # How many passages are visible.


@dataclass(frozen=True)
class Excerpt:
    memory: Memory
    start: int
    stop: int

    @property
    def text(self) -> str:
        return self.memory.text[self.start : self.stop]


@dataclass(frozen=True)
class VectorModel:
    """An embedding model, known by its name and by its vector for one fixed sentence, in 16-bit floats."""

    name: str
    signature: bytes

    @property
    def dimension(self) -> int:
        return len(self.signature) // 2

    def fits(self, other: "VectorModel | None") -> bool:
        """Whether their vectors may be compared. Those of one model differ a little between processors."""
        if other is None or (self.name, self.dimension) != (other.name, other.dimension):
            return False
        return self == other or bool(np.frombuffer(self.signature, "<f2") @ np.frombuffer(other.signature, "<f2") > 0.9)

    def __str__(self) -> str:
        return f"{self.name} ({self.dimension} dimensions)"


def rarity(frequencies: Integers, total: int) -> Floats:
    """BM25's inverse document frequency."""
    return np.log1p((total - frequencies + 0.5) / (frequencies + 0.5))


def concatenated_ranges(starts: Integers, stops: Integers) -> Integers:
    """`range(start, stop)` for each pair, end to end."""
    counts = stops - starts
    offsets: Integers = (stops - counts.cumsum()).repeat(counts)
    return offsets + np.arange(len(offsets))


class SearchIndex(ABC):
    poll_seconds: float | None = None  # How often to look for passages that another replica left unembedded.

    @abstractmethod
    def gather(
        self, account: int, visibility: Visibility, lookup: Lookup, vector: Floats | None, sources: Sources = tuple
    ) -> Pool | None:
        """The candidates among the visible passages, or None if there are none.

        Nothing but the account's passages that `visibility` admits may be returned or counted.

        There are two orders: by cosine with `vector`, and by the sum of `lookup.weights * rarity(...)` over the terms
        held (of passages that hold any; among equals, the highest numbers). In each, take the first `DEPTH` passages
        without `Trait.ESSAY`, the first `ESSAY_DEPTH` with it, and the first `PERIOD_DEPTH` without it that were said
        within `lookup.periods`; and the latest `PERIOD_DEPTH` of those; and the last `SOURCE_DEPTH` passages of
        `sources`. Then add each one's visible neighbours in its thread, up to `REACH` places either way. Among many
        passages, the order by cosine may be approximate.
        """

    @abstractmethod
    def nearest_highlights(
        self, account: int, spaces: Sequence[str], vector: Floats, wanted: Sequence[Wanted]
    ) -> list[list[int]]:
        """For each of `wanted`, the numbers of the memories that have those highlights, in order."""

    def upkeep(self) -> Iterator[None]:
        """Do what keeps searches quick, yielding between steps. A running service calls this every few seconds."""
        return iter(())

    @abstractmethod
    def excerpts(self, numbers: Sequence[int]) -> dict[int, Excerpt]:
        """Those of these passages that still exist."""

    @abstractmethod
    def unembedded(self, limit: int) -> dict[int, str]:
        """The texts of some passages that have no vector, in an order in which an import holds up nothing else.

        The newest `EMBEDDING_WINDOW` form a queue for each space's turns, and one for its other memories. Each queue
        gives its newest passage, then each its second newest, and so on.
        """

    @abstractmethod
    def save_vectors(self, numbers: Sequence[int], vectors: Floats, made_by: VectorModel | None = None) -> None:
        """Passages that were erased meanwhile stay erased. Saves nothing if `made_by` is not the store's model."""

    @abstractmethod
    def backlog(self, account: int) -> int:
        """How many of the account's passages have no vector yet."""

    @abstractmethod
    def unembedded_total(self) -> int: ...

    @abstractmethod
    def model(self) -> VectorModel | None:
        """The model that made the vectors."""

    @abstractmethod
    def adopt(self, model: VectorModel) -> None:
        """Record the model, unless another has made vectors. To replace those, see `staging`."""
