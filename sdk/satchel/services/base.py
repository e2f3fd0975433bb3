"""What every wire protocol provides.

A protocol does no I/O. Each operation is a generator that yields requests and is sent their replies, or has their
errors raised inside it, so that one definition serves both clients.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import StrEnum
from typing import Any, ClassVar, TypeVar

from satchel import errors
from satchel.models import (
    Account,
    Changes,
    Highlight,
    Listing,
    Match,
    Memory,
    Model,
    Page,
    Query,
    Receipt,
    Space,
    new_id,
)
from satchel.wire import HighlightsRequest, IdsRequest, NearMiss, Recalled, RecallRequest, ScanRequest

T = TypeVar("T")


class Capability(StrEnum):
    """What a service can do beyond storing and searching."""

    SPACES = "spaces"
    LIST = "list"
    GET = "get"
    UPDATE = "update"
    PIN = "pin"  # An update can change the pin, type and tags too, and not only the text.
    DELETE = "delete"
    ARCHIVE = "archive"
    PROFILE = "profile"
    MEETINGS = "meetings"
    REFLECT = "reflect"
    BATCH = "batch"  # Many memories go in one quick request, under the client's ids, so a replay is harmless.
    LOGIN = "login"  # An email and a password stand in for a key, and can create one.


@dataclass(frozen=True)
class Access:
    """Who is calling. The ids are for services that scope by them; `owner_space` is the space they stand for."""

    api_key: str | None = field(default=None, repr=False)
    email: str | None = None
    password: str | None = field(default=None, repr=False)
    user_id: str | None = None
    agent_id: str | None = None
    workspace_id: str | None = None
    owner_space: str | None = None


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    body: object = None
    params: Mapping[str, str | int | Sequence[str]] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    repeatable: bool = True  # False for a write that would double if sent again after a lost reply.


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    content: bytes

    def json(self) -> Any:
        return json.loads(self.content)


@dataclass(frozen=True)
class WriteOptions:
    """How to send a write. `resend` says that an earlier attempt may have arrived."""

    key: str = field(default_factory=new_id)
    resend: bool = False
    made_at: datetime | None = None  # When an edit was made. A saved memory's new text gets that date.
    imported: frozenset[str] = frozenset()  # The ids of the memories that come from an import.


M = TypeVar("M", bound=Model)
Flow = Generator[Request, Reply, T]

_ERRORS: dict[int, tuple[type[errors.SatchelError], str]] = {
    400: (errors.InvalidRequestError, ""),
    401: (errors.AuthenticationError, "Check the API key."),
    402: (errors.QuotaError, "Add credit to the account."),
    403: (errors.AuthenticationError, "Use a key that may do this."),
    404: (errors.NotFoundError, ""),
    409: (errors.InvalidRequestError, ""),
    413: (errors.InvalidRequestError, "Send less at a time."),
    422: (errors.InvalidRequestError, ""),
    429: (errors.RateLimitError, "Wait, then try again."),
    507: (errors.QuotaError, "Free some room on the service."),
}


class Service(ABC):
    title: ClassVar[str]
    capabilities: ClassVar[frozenset[Capability]]
    default_url: ClassVar[str | None] = None
    needs_credentials: ClassVar[bool] = True

    def __init__(self, access: Access) -> None:
        self.access = access

    @classmethod
    def ids_for(cls, profile: str, beside: Mapping[str, str]) -> dict[str, str]:
        """The ids that give a profile memories of its own, in the workspace of the one whose ids are `beside`."""
        return {}

    @abstractmethod
    def headers(self) -> dict[str, str]:
        """The headers that authenticate the next request."""

    @abstractmethod
    def check(self) -> Flow[Account]: ...

    @abstractmethod
    def store(self, memories: Sequence[Memory], replace: bool, write: WriteOptions) -> Flow[list[Receipt]]:
        """One receipt for each memory, in order."""

    @abstractmethod
    def search(self, query: Query) -> Flow[list[Match]]: ...

    @abstractmethod
    def forget(
        self, ids: Sequence[str], spaces: Sequence[str], subject: str | None, write: WriteOptions
    ) -> Flow[list[str]]:
        """Delete those of `ids` that are in `spaces`, and return them. `subject` is what they were previewed by."""

    @abstractmethod
    def preview_forget(self, query: Query) -> Flow[list[Memory]]:
        """What forgetting the subject in `query.text` would erase."""

    def page(self, listing: Listing) -> Flow[Page]:
        raise self.cannot("list memories")

    def get(self, memory_id: str, spaces: Sequence[str]) -> Flow[Memory]:
        raise self.cannot("fetch a memory by its id")

    def update(self, memory_id: str, changes: Changes, spaces: Sequence[str], write: WriteOptions) -> Flow[Memory]:
        raise self.cannot("change a memory")

    def profile(self, spaces: Sequence[str]) -> Flow[list[Memory]]:
        raise self.cannot("give a profile")

    def recall(self, request: RecallRequest) -> Flow[Recalled]:
        raise self.cannot("tell what is lasting")

    def highlights(self, request: HighlightsRequest) -> Flow[list[Highlight]]:
        raise self.cannot("tell what is lasting")

    def ids(self, request: IdsRequest) -> Flow[dict[str, list[str]]]:
        raise self.cannot("find an id by its start")

    def distill(self, step: str, body: Model, reply: type[M]) -> Flow[M]:
        raise self.cannot("have a language model mark what is lasting")

    def near_misses(self, request: RecallRequest) -> Flow[list[NearMiss]]:
        raise self.cannot("say what it left out")

    def scan(self, request: ScanRequest) -> Flow[Page]:
        raise self.cannot("find parts of words")

    def spaces(self) -> Flow[list[Space]]:
        raise self.cannot("list its spaces")

    def ask_meetings(self, question: str) -> Flow[str]:
        raise self.cannot("recall meetings")

    def reflect(self, spaces: Sequence[str]) -> Flow[list[Memory]]:
        raise self.cannot("reflect on conversations")

    def create_key(self, label: str) -> Flow[str]:
        raise self.cannot("create a key from an email and a password")

    def cannot(self, what: str) -> errors.UnsupportedError:
        return errors.UnsupportedError(f"{self.title} cannot {what}.")

    def error(self, reply: Reply) -> tuple[type[errors.SatchelError], str, float | None]:
        """The kind of a failed reply, what to say about it, and how long the service asks us to wait."""
        kind, cure = _ERRORS.get(reply.status, (errors.UnavailableError, "Check the URL and the service's log."))
        detail = _detail(reply)
        if reply.status == 404 and detail in ("", "Not Found."):  # No such route, rather than no such memory.
            cure = f"Check that the URL is {self.title}'s."
        return kind, f"{detail} {cure}".strip(), retry_after(reply.headers.get("retry-after"))


def batches(memories: Iterable[Memory], most: int, most_chars: int) -> Iterator[list[Memory]]:
    """Group `memories` in order, within a count and a total length of text."""
    batch: list[Memory] = []
    chars = 0
    for memory in memories:
        if batch and (len(batch) == most or chars + len(memory.text) > most_chars):
            yield batch
            batch, chars = [], 0
        batch.append(memory)
        chars += len(memory.text)
    if batch:
        yield batch


def _detail(reply: Reply) -> str:
    try:
        detail = reply.json()
    except (ValueError, RecursionError):
        return ""
    for key in ("detail", "error", "message"):
        if isinstance(detail, dict):
            detail = detail.get(key, detail)
    if isinstance(detail, list):  # Validation errors repeat the input, which may be private.
        detail = "; ".join(str(item.get("msg")) for item in detail if isinstance(item, dict))
    return f"{detail.rstrip('.')}." if isinstance(detail, str) and detail else ""


def retry_after(header: str | None) -> float | None:
    if header is None:
        return None
    if header.replace(".", "", 1).isdecimal():
        return float(header)
    try:
        return max(0.0, (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds())
    except (TypeError, ValueError):
        return None
