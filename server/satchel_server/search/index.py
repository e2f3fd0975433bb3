"""What search needs from a database."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from satchel.models import Memory, Query


@dataclass(frozen=True)
class Passage:
    number: int
    memory: Memory
    start: int
    stop: int

    @property
    def text(self) -> str:
        return self.memory.text[self.start : self.stop]


class SearchIndex(ABC):
    @abstractmethod
    def by_keyword(self, account: int, query: Query, words: Sequence[str], limit: int) -> dict[int, float]:
        """The best passages that the query may see and that hold any of `words`, with their scores."""

    @abstractmethod
    def vectors(self, account: int, query: Query) -> dict[int, bytes]:
        """The vectors of the passages that the query may see."""

    @abstractmethod
    def passages(self, numbers: Sequence[int]) -> list[Passage]: ...

    @abstractmethod
    def unembedded(self, limit: int) -> list[Passage]: ...

    @abstractmethod
    def save_vectors(self, vectors: dict[int, bytes]) -> None: ...

    @abstractmethod
    def backlog(self, account: int) -> int:
        """How many of the account's passages have no vector yet."""
