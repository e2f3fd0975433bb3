"""What a source hands to the importer, and how two versions of a memory are told apart."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from satchel import Memory
from satchel_hermes.home.config import digest


@dataclass(frozen=True)
class Item:
    """A memory, and `where` it was read, in words for a person."""

    memory: Memory
    where: str
    base: str | None = None  # The revision that an export wrote, before anyone edited the file.
    dated: bool = True  # False if the date is only the file's, which changes with every copy.
    redacted: bool = False


@dataclass(frozen=True)
class Skip:
    where: str
    why: str


@dataclass(frozen=True)
class Notice:
    where: str
    what: str


@dataclass(frozen=True)
class Leftovers:
    """The ids that further parts of a page would have. Those that an earlier, longer version used are retired."""

    ids: Iterable[str]
    space: str


Entry = Item | Skip | Notice | Leftovers


@dataclass(frozen=True)
class Source:
    title: str
    entries: Iterable[Entry]


def revision_of(memory: Memory) -> str:
    """A hash of all that a memory says, then one of its date. Neither depends on where it is kept."""
    content = json.dumps(memory.model_dump(mode="json", exclude={"id", "space", "said_at"}, exclude_defaults=True))
    return f"{digest(content)[:16]}-{digest(memory.said_at.isoformat())[:8]}"


def undated(revision: str | None) -> str | None:
    return revision and revision.partition("-")[0]
