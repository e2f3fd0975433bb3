"""The bodies of the routes under /v1/distill, and the calls to them. No part of the public API."""

from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

from pydantic import Field

from satchel.models import MAX_BATCH, HighlightKind, Id, Ids, Model, Name

if TYPE_CHECKING:
    from satchel.client import Client

MAX_REPLY = 100_000
MAX_MARKS = 24
MAX_CUES = 6
MAX_CUE = 160
MAX_ABOUT = 60
MAX_REPLACED = 3

Reply = TypeVar("Reply", bound=Model)


class Sentence(Model):
    """A span of the memory `source`."""

    source: Id
    start: Annotated[int, Field(ge=0, le=1_000_000)]
    chars: Annotated[int, Field(ge=1, le=1_000_000)]


class Mark(Sentence):
    """A sentence that a language model marked. Without a `kind`, it only closes or changes others."""

    kind: HighlightKind | None = None
    always: bool = False
    about: Annotated[str, Field(max_length=MAX_ABOUT)] = ""
    cues: Annotated[list[Annotated[str, Field(min_length=1, max_length=MAX_CUE)]], Field(max_length=MAX_CUES)] = []
    replaces: Annotated[list[Sentence], Field(max_length=MAX_REPLACED)] = []


class Reading(Model):
    """What a model made of one stretch of a chat. Each id comes with a digest of the text that it was shown."""

    read: Annotated[dict[Id, Name], Field(min_length=1, max_length=MAX_BATCH)]
    drawn_on: Annotated[dict[Id, Name], Field(max_length=MAX_BATCH, description="Messages of other stretches.")] = {}
    marks: Annotated[list[Mark], Field(max_length=MAX_MARKS)] = []


class Messages(Model):
    """Messages of one chat."""

    space: Name
    ids: Ids


class Claim(Messages):
    reader: Annotated[Id, Field(description="Who asks. It is shown nothing but what it has claimed, now or before.")]


class Job(Model):
    lease: Id
    instructions: str
    prompt: str


class Claimed(Model):
    """`job` is for the first stretch of the messages. It is missing if they need none, or if they are `busy`."""

    ids: Annotated[list[Id], Field(description="The messages that are dealt with once the job, if any, is answered.")]
    job: Job | None = None
    busy: bool = Field(False, description="Another reader has a lease on them.")


class Answer(Model):
    lease: Id
    text: Annotated[str, Field(max_length=MAX_REPLY)]


class Answered(Model):
    """`discarded`: the lease is gone, as when a message of the stretch was forgotten or edited."""

    outcome: Literal["marked", "unusable", "discarded"]
    marks: int = 0


class Estimate(Model):
    unread: list[Id]
    requests: int
    tokens: int
    has_model: bool = Field(description="Whether the service has a language model of its own.")


class ReadingsRequest(Model):
    space: Name
    after: Annotated[int, Field(ge=0, lt=2**63)] = 0


class Readings(Model):
    space: Name
    readings: Annotated[list[Reading], Field(max_length=MAX_BATCH)]
    last: int | None = Field(None, description="The `after` of the next page, if there may be one.")


class Counted(Model):
    count: int


def claim(client: "Client", request: Claim) -> Claimed:
    return _call(client, "claim", request, Claimed)


def answer(client: "Client", request: Answer) -> Answered:
    return _call(client, "answer", request, Answered)


def estimate(client: "Client", request: Messages) -> Estimate:
    return _call(client, "estimate", request, Estimate)


def queue(client: "Client", request: Messages) -> int:
    return _call(client, "queue", request, Counted).count


def export(client: "Client", request: ReadingsRequest) -> Readings:
    return _call(client, "export", request, Readings)


def restore(client: "Client", request: Readings) -> int:
    return _call(client, "import", request, Counted).count


def _call(client: "Client", step: str, body: Model, reply: type[Reply]) -> Reply:
    """Raises `UnsupportedError` if the service has no such route."""
    return client._run(client._service.distill(step, body, reply))
