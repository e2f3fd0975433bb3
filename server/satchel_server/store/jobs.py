"""The distilling that is owed. It is kept in the database, so that it outlives a process and replicas share it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

Kind = Literal["facts", "summary"]


@dataclass(frozen=True)
class Job:
    """Facts to find in a turn, or a session to summarise from `since` on. It holds no text."""

    account: int
    space: str
    kind: Kind
    subject: str  # The id of the turn, or the name of the session.
    since: datetime
    attempts: int = 0
    lease: str | None = None


class Jobs(ABC):
    """Times are seconds since 1970. A job on which a model gave up is left for another."""

    @abstractmethod
    def claim(self, model: str, after_account: int, now: float, until: float) -> Job | None:
        """Lease the job that has been due longest in the next account that has one, in a space that has none leased."""

    @abstractmethod
    def renew(self, job: Job, until: float) -> bool:
        """Whether the lease still held."""

    @abstractmethod
    def release(self, job: Job, due: float, gave_up: str | None = None) -> None:
        """Put a job back with its `attempts`, if the lease still holds."""

    @abstractmethod
    def owed(self, account: int, model: str) -> int: ...
