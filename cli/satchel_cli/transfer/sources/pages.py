"""What most sources share: a text becomes memories whose ids and labels a second import arrives at again."""

import unicodedata
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count
from typing import Any

from satchel import Capability, Memory, Origin
from satchel.models import MAX_TEXT
from satchel.text import split
from satchel_cli.transfer.items import Coverage, Entry, Item, Leftovers, Notice
from satchel_cli.transfer.reading import UnreadableError, checked
from satchel_cli.transfer.sources import dates, lists
from satchel_hermes.home.config import Config, digest
from satchel_hermes.screen.defuse import storable
from satchel_hermes.screen.screening import screened
from satchel_hermes.spaces import OWNER, visible_spaces

_MOST_TAGS = 32
_LONGEST_NAME = 240
_DATE_KEYS = (
    *("updated", "last_updated", "updated_at", "modified", "last_modified", "date_modified", "lastmod"),
    *("created", "created_at", "date_created", "date", "ingested", "valid_from", "published"),
)


@dataclass(frozen=True)
class SourcePage:
    where: str
    kind: str  # How its label begins.
    key: str  # What names it from one import to the next.
    text: str
    modified: datetime  # That of its file, which stands in for a date that the author did not give.
    header: dict[str, Any] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)
    said_at: datetime | None = None  # Counts where the header has no date.


def id_of(key: str, part: int = 1) -> str:
    # macOS spells an accent in a file's name as two characters where other systems use one.
    first = f"page-{digest(unicodedata.normalize('NFC', key))}"
    return f"{first}-{part}" if part > 1 else first


def label_of(kind: str, key: str) -> str:
    return as_name(f"{kind}:{key}")


def entries(config: Config, page: SourcePage) -> Iterator[Entry]:
    """The page as one memory, or in parts if it is too long for one."""
    page = yield from _settled(page)
    yield from _whole(config, page)


def entries_with_facts(config: Config, page: SourcePage) -> Iterator[Entry]:
    """`entries`, and a memory for each item of the page's lists of short facts. A page of only those is left out."""
    page = yield from _settled(page)
    text = screened(page.text, config)  # Whole, since the line above a secret may be what gives it away.
    # Other services extract facts themselves, and could not be rid of an item that has left its list.
    facts, says_more = lists.listed_facts(text) if config.can(Capability.BATCH) else ([], True)
    if says_more:
        yield from _whole(config, page)
    yield from _facts(config, page, facts, redacted=text != page.text and not says_more)


def facts_only(config: Config, page: SourcePage, cut: Callable[[str], list[str]]) -> Iterator[Entry]:
    """A memory for each of the facts into which `cut` divides the page."""
    page = yield from _settled(page)
    text = screened(page.text, config)
    yield from _facts(config, page, cut(text), redacted=text != page.text)


def as_name(text: str) -> str:
    """`text` made fit for a label or a tag, and still unlike any other."""
    text = unicodedata.normalize("NFC", text)
    name = "".join(character if character >= " " and character != "\x7f" else " " for character in storable(text))
    return name if name == text and len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 13]}~{digest(text)[:12]}"


def _settled(page: SourcePage) -> Generator[Notice, None, SourcePage]:
    """The page with its date read and its tags made fit."""
    if not page.text.strip():
        raise UnreadableError("it has no text")
    header = {key.replace("-", "_").replace(" ", "_"): value for key, value in page.header.items()}
    given = [key for key in _DATE_KEYS if key in header]
    said_at = next(filter(None, (dates.moment_of(header[key]) for key in given)), page.said_at)
    if given and not said_at:
        yield Notice(page.where, f"`{given[0]}` is not a date like 2026-03-02, so the file's own date is used")
    tags = [*dict.fromkeys(map(as_name, page.tags))]
    if len(tags) > _MOST_TAGS:
        yield Notice(page.where, f"only its first {_MOST_TAGS} tags are kept")
    return replace(page, said_at=said_at, tags=tags[:_MOST_TAGS])


def _whole(config: Config, page: SourcePage) -> Iterator[Entry]:
    text = screened(page.text, config)  # Whole, or a secret could be cut in two and escape.
    label = label_of(page.kind, page.key)
    parts = split(text, MAX_TEXT)
    for number, part in enumerate(parts, 1):
        memory = _memory(config, page, id_of(page.key, number), f"{label}#{number}" if number > 1 else label, part)
        where = f"{page.where}, part {number}" if len(parts) > 1 else page.where
        yield Item(memory, where, dated=page.said_at is not None, redacted=number == 1 and text != page.text)
    yield Leftovers((id_of(page.key, number) for number in count(len(parts) + 1)), _space(config, page))


def _facts(config: Config, page: SourcePage, facts: list[str], *, redacted: bool) -> Iterator[Entry]:
    """A fact is known by its words, not by its place, so that one that was forgotten stays so when the list moves."""
    label = label_of(page.kind, page.key)
    parts = dict.fromkeys(part for fact in facts for part in split(fact, MAX_TEXT))
    for number, text in enumerate(parts, 1):
        name = digest(text)[:12]
        memory = _memory(config, page, id_of(f"{page.key}#{name}"), f"{label}#{name}", text)
        where = f"{page.where}, item {number}"
        is_dated = page.said_at is not None
        yield Item(memory, where, dated=is_dated, redacted=redacted and number == 1, cut_from=id_of(page.key))
    yield Coverage(f"{label}#", "rewritten")


def _memory(config: Config, page: SourcePage, memory_id: str, label: str, text: str) -> Memory:
    fields = page.fields | {"space": _space(config, page), "said_at": page.said_at or page.modified}
    with checked():
        return Memory(id=memory_id, label=label, text=text, tags=page.tags, origin=Origin(kind="import"), **fields)


def _space(config: Config, page: SourcePage) -> str:
    return str(page.fields.get("space") or visible_spaces(OWNER, config).saves_to)
