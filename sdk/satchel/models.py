"""The values that cross the wire, and the limits on them. The service validates with these same models."""

import threading
from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING, Annotated, Literal
from uuid import uuid4

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from satchel.text import split

MAX_TEXT = 100_000
MAX_QUERY = 4_000
MAX_BATCH = 200
MAX_SPACES = 1_000
MAX_REQUEST_BYTES = 4 * 1024 * 1024
DEFAULT_SPACE = "default"
WORKSPACE = "workspace"  # The space that spans one owner's profiles.
SHARED = "shared"  # The space that everyone reads.
# Tags that speak to the marker. As tags, they survive re-indexing, export and import.
# The prefix keeps them apart from users' own tags, such as `when:monday`.
DISMISSED_TAG = "satchel:dismissed:"  # Then the place in the text of a sentence that is not to be a highlight.
CUE_TAG = "satchel:when:"  # Then a request on which the memory bears.

MemoryType = Literal["fact", "preference", "emotion", "episode", "knowledge", "profile"]
Status = Literal["active", "superseded", "archived"]
Role = Literal["user", "assistant"]
OriginKind = Literal["turn", "tool", "mirror", "import", "cli", "api", "derived"]
HighlightKind = Literal["rule", "fact", "todo", "event"]
Purpose = Literal["search", "recall", "knowledge"]

Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.:-]*$", max_length=128)]
Name = Annotated[str, Field(pattern=r"^[^\x00-\x1f\x7f]+$", max_length=256)]
Text = Annotated[str, Field(pattern=r"^\s*[^\s\x00][^\x00]*$", max_length=MAX_TEXT)]
QueryText = Annotated[str, Field(pattern=r"^\s*[^\s\x00][^\x00]*$", max_length=MAX_QUERY)]
Moment = Annotated[AwareDatetime, Field(ge=datetime(1900, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC))]
Tags = Annotated[list[Name], Field(max_length=32)]
Ids = Annotated[list[Id], Field(max_length=MAX_BATCH)]
Spaces = Annotated[list[Name], Field(min_length=1, max_length=MAX_SPACES)]

_BUILDING = threading.RLock()


def new_id() -> str:
    return uuid4().hex


def local_now() -> datetime:
    return datetime.now(UTC).astimezone()


class Model(BaseModel):
    # Building validators on first use keeps the plugin quick to load.
    model_config = ConfigDict(frozen=True, defer_build=True, hide_input_in_errors=True)

    if not TYPE_CHECKING:

        @classmethod
        def model_rebuild(cls, **options):
            """Build in one thread at a time. A second would do the work again, and undo the first's meanwhile."""
            with _BUILDING:
                return super().model_rebuild(**options)


class Origin(Model):
    """Where a memory came from. The messages of one turn share `turn`; what is derived cites its `sources`."""

    kind: OriginKind = "api"
    role: Role | None = None
    session: Name | None = None
    turn: Id | None = None
    sources: Ids = []


class Memory(Model):
    """One thing remembered. Its id is minted by the client, so sending it twice is harmless."""

    id: Id = Field(default_factory=new_id)
    text: Text
    type: MemoryType = "fact"
    space: Name = DEFAULT_SPACE
    pinned: bool = False
    tags: Tags = []
    origin: Origin = Field(default_factory=Origin)
    said_at: Moment = Field(default_factory=local_now)
    status: Status = "active"
    supersedes: Ids = []
    depends_on: Ids = []
    label: Name | None = None


def in_profile(memory: Memory) -> bool:
    return memory.pinned or memory.type in ("preference", "profile")


class Match(Memory):
    """A search result, scored from 0 to 1. When `excerpt` is set, `text` is a passage and `get` has the whole."""

    score: float
    excerpt: bool = False
    is_rule: bool = Field(False, description="It quotes a standing wish of the person whose space it is in.")
    due: date | None = Field(None, description="The day of the todo or event that it quotes.")
    corrected_by: Ids = Field([], description="Other matches without which this one must not be shown.")
    about: str | None = Field(None, description="What it refers to, in a few words of the user's from the same chat.")


class Highlight(Model):
    """A lasting sentence of the user's, quoted from the memory `source`, in whose text it begins at `start`."""

    kind: HighlightKind
    text: str
    source: Id
    start: int
    space: Name
    session: Name | None = None
    said_at: Moment
    due: date | None = None
    always: bool = Field(False, description="It bears on nearly every chat, and so belongs in the brief.")
    about: str | None = Field(None, description="What it refers to, in a few words of the user's from the same chat.")


class Turn(Model):
    """One exchange of a conversation. Either side may be empty, and of any length."""

    user: str
    assistant: str
    session: Name
    space: Name = DEFAULT_SPACE
    id: Annotated[Id, Field(max_length=100)] = Field(default_factory=new_id)
    said_at: Moment = Field(default_factory=local_now)

    def memories(self) -> list[Memory]:
        """An episode for each message, or for each part of a long one, a microsecond apart to keep their order."""
        sides: dict[Role, str] = {"user": self.user, "assistant": self.assistant}
        parts = [(role, part) for role, text in sides.items() for part in split(text, MAX_TEXT)]
        return [
            Memory(
                id=f"{self.id}-{position}",
                text=part,
                type="episode",
                space=self.space,
                origin=Origin(kind="turn", role=role, session=self.session, turn=self.id),
                said_at=self.said_at + timedelta(microseconds=position),
            )
            for position, (role, part) in enumerate(parts)
        ]


class Receipt(Model):
    """What became of one memory sent.

    `stored_as` is the id to use from now on. It differs from `id` when the memory replaced one under its label,
    repeated one already there, or went to a service that mints ids; it is None when there is nothing to point to.
    """

    id: Id
    outcome: Literal["stored", "unchanged", "forgotten"]
    stored_as: Id | None = None


class Changes(Model):
    """The fields of a memory to change; the others stay."""

    model_config = ConfigDict(extra="forbid")

    text: Text | None = None
    type: MemoryType | None = None
    pinned: bool | None = None
    tags: Tags | None = None
    status: Status | None = None


class Filter(Model):
    """Which memories a search or a listing may return."""

    model_config = ConfigDict(extra="forbid")  # A misspelt field must not widen or move a search in silence.

    spaces: Spaces = [DEFAULT_SPACE]
    types: Annotated[list[MemoryType], Field(max_length=16)] = []
    since: Moment | None = None
    until: Moment | None = None

    def admits(self, memory: Memory) -> bool:
        """Whether it is of the types and the time asked for. Its space is for whoever fetched it to check."""
        return (
            (not self.types or memory.type in self.types)
            and (self.since is None or memory.said_at >= self.since)
            and (self.until is None or memory.said_at < self.until)
        )


class Query(Filter):
    """A search.

    `search` is for someone who asked: any real match counts, archived and superseded memories too.
    `recall` is for a message that asked for nothing: active memories only, and none unless they bear on it.
    `knowledge` is a broad view of a topic, varied rather than deep.
    """

    text: QueryText
    purpose: Purpose = "search"
    limit: Annotated[int, Field(ge=1, le=200)] = 10
    min_score: Annotated[float, Field(ge=0, le=1)] | None = None
    max_chars: Annotated[int, Field(ge=1, le=1_000_000, description="The room that the matches must share.")] | None = (
        None
    )
    now: Moment = Field(default_factory=local_now, description="The asker's time, which dates in `text` refer to.")
    skip_session: Name | None = Field(None, description="Leave out this session's turns; the asker has them.")
    skip_since: Moment | None = Field(None, description="Leave out only those said from this time on.")
    wait: Annotated[float, Field(ge=0, le=60, description="Seconds to wait for a model that is still loading.")] = 2


class Listing(Filter):
    """One page of memories of every status, newest first unless `oldest_first`."""

    session: Name | None = None
    oldest_first: bool = False
    page_size: Annotated[int, Field(ge=1, le=MAX_BATCH)] = 100
    cursor: Annotated[str, Field(max_length=2048)] | None = None

    def admits(self, memory: Memory) -> bool:
        return super().admits(memory) and self.session in (None, memory.origin.session)


class Page(Model):
    memories: list[Memory]
    next_cursor: str | None = None


class Space(Model):
    name: str
    memories: int


class Account(Model):
    """What a key opens. Services leave at its default whatever they do not report."""

    id: str | None = None
    name: str | None = None
    read_only: bool = False
    indexing: int = Field(0, description="Passages found by keyword but not yet by meaning.")
    distilling: int = Field(0, description="Turns and sessions that the service's language model has yet to read.")
    semantic_search: Literal["ready", "loading", "unavailable"] = "ready"
    model_change: str | None = Field(None, description="What is being done to change the embedding model.")
    problem: str | None = Field(None, description="What is degraded, and its cure.")
    sends_text_to: list[str] = Field([], description="Hosts of the models to which the service passes text.")
    meetings: bool = False
    version: str | None = None
