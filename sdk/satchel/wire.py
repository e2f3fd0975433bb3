"""The request and reply bodies of Satchel's own routes, where they are not plain models."""

from typing import Annotated

from pydantic import Field

from satchel.models import (
    MAX_BATCH,
    MAX_SPACES,
    Highlight,
    Ids,
    Listing,
    Match,
    Memory,
    Model,
    Moment,
    Name,
    Query,
    QueryText,
    Receipt,
    Space,
    Spaces,
    local_now,
)

MAX_HIGHLIGHTS = 2000

OwnSpaces = Annotated[
    list[Name],
    Field(max_length=MAX_SPACES, description="Spaces in which only the asker speaks, so its rules are theirs."),
]


class StoreRequest(Model):
    memories: Annotated[list[Memory], Field(min_length=1, max_length=MAX_BATCH)]
    replace: bool = Field(False, description="Overwrite a memory that has the same id, rather than leave it.")
    imported: Ids | None = Field(None, description="Those that come from an import, which no model reads unasked.")


class ForgetRequest(Model):
    ids: Ids
    spaces: Spaces


class IdsRequest(Model):
    short_ids: Ids
    spaces: Spaces


class SpacesRequest(Model):
    spaces: Spaces


class ScanRequest(Model):
    listing: Listing
    parts: Annotated[
        list[QueryText], Field(max_length=8, description="Folded parts of words that each must hold.")
    ] = []
    pinned: bool = Field(False, description="Only the pinned memories, and all of them in one page.")


class BriefRequest(Model):
    spaces: Spaces
    own_spaces: OwnSpaces = []
    max_chars: Annotated[int, Field(ge=1, le=1_000_000)]
    now: Moment = Field(default_factory=local_now)


class RecallRequest(Model):
    """All that a message needs, in one request: its notes, the brief, or both."""

    query: Query | None = None
    own_spaces: OwnSpaces = []
    earlier: Annotated[list[QueryText], Field(max_length=4, description="The user's last messages, in order.")] = []
    project: Annotated[str, Field(max_length=256, description="The name of the working directory.")] = ""
    brief: BriefRequest | None = None


class HighlightsRequest(Model):
    spaces: Spaces
    depth: Annotated[int, Field(ge=1, le=MAX_HIGHLIGHTS, description="How many rules, and facts, to look at.")] = (
        MAX_HIGHLIGHTS
    )
    now: Moment = Field(default_factory=local_now)


class Brief(Model):
    matches: list[Match]
    pins_left_out: int = 0


class Recalled(Model):
    matches: list[Match]
    brief: Brief | None = None


class NearMiss(Model):
    """A memory that was nearly recalled. Clients must expect reasons that they do not know."""

    match: Match
    reason: str
    other: str | None = Field(None, description="The text that it repeats, or that replaced it.")


class NearMisses(Model):
    misses: list[NearMiss]


class Highlights(Model):
    highlights: list[Highlight]


class Receipts(Model):
    receipts: list[Receipt]


class Matches(Model):
    matches: list[Match]


class Memories(Model):
    memories: list[Memory]


class Forgotten(Model):
    ids: list[str]


class MatchingIds(Model):
    ids: dict[str, list[str]]


class SpaceList(Model):
    spaces: list[Space]
