"""What a source hands to the importer, and how two versions of a memory are told apart."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from satchel import Memory
from satchel.distilling import Readings
from satchel_hermes.home.config import digest

Absence = Literal["gone", "rewritten", "unknown"]


@dataclass(frozen=True)
class Item:
    """A memory, and `where` it was read, in words for a person."""

    memory: Memory
    where: str
    base: str | None = None  # The revision that an export wrote, before anyone edited the file.
    dated: bool = True  # False if the date is only the file's, which changes with every copy.
    redacted: bool = False
    cut_from: str | None = None  # The id of the page that holds it too. If that was forgotten, it stays out.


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


@dataclass(frozen=True)
class Coverage:
    """What the source can say of stored memories that it does not yield, where their labels begin with `label`.

    `gone`: their file is no more. `rewritten`: it was read, and they are not in it. `unknown`: it could not be read.
    The longest `label` that fits a memory counts.
    """

    label: str
    absent_means: Absence


@dataclass(frozen=True)
class Marked:
    """What a language model marked in messages that came earlier in the source."""

    readings: Readings
    where: str


Entry = Item | Marked | Skip | Notice | Leftovers | Coverage


@dataclass(frozen=True)
class Source:
    title: str
    entries: Iterable[Entry]
    share_read: Callable[[], float] | None = None  # From 0 to 1, while `entries` is being read.
    can_prune: bool = False


def revision_of(memory: Memory) -> str:
    """A hash of all that a memory says, then one of its date. Neither depends on where it is kept."""
    content = json.dumps(memory.model_dump(mode="json", exclude={"id", "space", "said_at"}, exclude_defaults=True))
    return f"{digest(content)[:16]}-{digest(memory.said_at.isoformat())[:8]}"


def undated(revision: str | None) -> str | None:
    return revision and revision.partition("-")[0]
