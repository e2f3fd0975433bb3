"""What the shared SQL needs from a driver."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

Row = tuple[Any, ...]


class Connection(Protocol):
    """In SQL, `?` stands for a parameter, and `IN ?` takes a list."""

    TEXT: str  # SQL for the text of a row of `memories`.

    def run(self, sql: str, *parameters: object) -> list[Row]: ...

    def run_each(self, sql: str, parameters: Iterable[Sequence[object]]) -> None: ...

    def keep(self, content: bytes) -> object:
        """Store something that was made from a memory's text, and return the value for its column."""

    def kept(self, column: str) -> str:
        """SQL for the content that `keep` stored."""

    def wipe(self, value: Any) -> None:
        """Erase what `keep` stored."""


class Database(Protocol):
    def read(self) -> AbstractContextManager[Connection]: ...

    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that is on disk when the block ends."""

    def close(self) -> None: ...
