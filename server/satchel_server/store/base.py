"""What a database must provide. The rules that decide what to write are in `writes`, once for every database."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from satchel.models import Filter, Listing, Memory, Space
from satchel_server.index.base import SearchIndex
from satchel_server.store.jobs import Job, Jobs

# How many of an account's latest writes are recognised when they are sent again with their idempotency key.
REPLIES_KEPT = 10_000


@dataclass(frozen=True)
class Caller:
    """What a key opens. The store knows an account by its number, and clients by its id."""

    account: int
    account_id: str
    account_name: str
    key_id: str
    read_only: bool


@dataclass(frozen=True)
class KeyRecord:
    id: str
    account_name: str
    created_at: datetime
    read_only: bool


@dataclass(frozen=True)
class AccountRecord:
    number: int
    name: str
    keys: int
    memories: int


class Position(NamedTuple):
    """A memory's place in a listing."""

    said_at: datetime
    id: str
    space: str


class Accounts(ABC):
    @abstractmethod
    def authenticate(self, key_digest: bytes) -> Caller | None: ...

    @abstractmethod
    def add_key(
        self, account_name: str, key_digest: bytes, *, read_only: bool = False, revoke_others: bool = False
    ) -> KeyRecord:
        """Add a key to the account of this name, which is created if it is new."""

    @abstractmethod
    def keys(self) -> list[KeyRecord]:
        """Every key, oldest first."""

    @abstractmethod
    def revoke(self, key_id: str) -> bool:
        """Whether there was such a key."""

    @abstractmethod
    def all(self) -> list[AccountRecord]:
        """Every account, by name."""


class Transaction(ABC):
    """One account's writes: all or none take effect, and no other writer of that account runs meanwhile."""

    @abstractmethod
    def get(self, memory_id: str, spaces: Sequence[str]) -> Memory | None:
        """The memory with this id in the first of `spaces` that has one."""

    @abstractmethod
    def labelled(self, space: str, label: str) -> Memory | None: ...

    @abstractmethod
    def with_text(self, space: str, text: str) -> list[Memory]:
        """The active memories with exactly this text, episodes aside, oldest first."""

    @abstractmethod
    def citing(self, ids: Sequence[str], spaces: Sequence[str]) -> list[str]:
        """The ids of the memories that have any of `ids` among their sources."""

    @abstractmethod
    def insert(self, memory: Memory) -> None: ...

    @abstractmethod
    def overwrite(self, memory: Memory) -> None:
        """Replace the memory with the same space and id, erasing its old text."""

    @abstractmethod
    def erase(self, ids: Sequence[str], spaces: Sequence[str]) -> set[str]:
        """Erase these memories, leave a tombstone for each id in each space, and return the ids that existed."""

    @abstractmethod
    def any_forgotten(self, space: str, ids: Sequence[str]) -> bool: ...

    @abstractmethod
    def merged_into(self, space: str, memory_id: str) -> str | None:
        """The id of the memory that an earlier write of `memory_id` was merged into."""

    @abstractmethod
    def record_merge(self, space: str, memory_id: str, stored_as: str) -> None: ...

    @abstractmethod
    def reply_to(self, request: bytes) -> str | None:
        """The reply recorded under this digest of a request."""

    @abstractmethod
    def record_reply(self, request: bytes, reply: str) -> None:
        """Keep a reply, and drop those beyond the account's latest `REPLIES_KEPT`."""

    @abstractmethod
    def add_job(self, job: Job, due: float) -> None:
        """A job of the same kind and subject starts afresh instead, from the earlier `since`, and loses its lease."""

    @abstractmethod
    def finish_job(self, job: Job) -> bool:
        """Remove a job, if its lease still holds."""


class Store(ABC):
    """Threads share one store. Failures are raised as a `Refusal`: 503, or 507 for a full disk."""

    accounts: Accounts
    index: SearchIndex
    jobs: Jobs

    @abstractmethod
    def transaction(self, account: int) -> AbstractContextManager[Transaction]:
        """When the block ends, its writes are durable and found by keyword, and what it erased is gone."""

    @abstractmethod
    def get(self, account: int, memory_id: str, spaces: Sequence[str]) -> Memory | None:
        """The memory with this id in the first of `spaces` that has one."""

    @abstractmethod
    def page(self, account: int, listing: Listing, after: Position | None, limit: int) -> list[Memory]:
        """The memories that follow `after`, in order of their positions."""

    @abstractmethod
    def texts(self, account: int, within: Filter) -> Generator[tuple[str, str, str], None, None]:
        """The space, id and text of every memory that passes the filter."""

    @abstractmethod
    def turn(self, account: int, space: str, turn: str) -> list[Memory]:
        """The messages of one turn, in order."""

    @abstractmethod
    def profile(self, account: int, spaces: Sequence[str], limit: int) -> list[Memory]:
        """Active pinned, preference and profile memories: pinned first, then newest first."""

    @abstractmethod
    def spaces(self, account: int) -> list[Space]:
        """The spaces that hold memories, by name."""

    @abstractmethod
    def erase_account(self, account: int) -> None:
        """Revoke its keys, then erase all that it holds. If this is cut short, calling it again finishes it."""

    @abstractmethod
    def check(self) -> None:
        """Raise unless the database answers."""

    @abstractmethod
    def close(self) -> None: ...
