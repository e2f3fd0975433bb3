"""What Engram's files and plain notes share: a page becomes memories whose ids a second import arrives at again."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time
from itertools import count
from pathlib import Path
from typing import Any

from satchel import Memory, Origin
from satchel.models import MAX_TEXT
from satchel.text import split
from satchel_cli.transfer.items import Entry, Item, Leftovers, Notice
from satchel_cli.transfer.reading import UnreadableError, checked
from satchel_hermes.home.config import Config, digest
from satchel_hermes.screen.defuse import storable
from satchel_hermes.screen.screening import screened
from satchel_hermes.spaces import OWNER, visible_spaces

_MOST_TAGS = 32
_LONGEST_NAME = 240
_DATE_KEYS = ("updated", "created", "date", "ingested", "valid_from")


@dataclass(frozen=True)
class Page:
    path: Path
    where: str
    kind: str  # How its label begins.
    key: str  # What names it from one import to the next.
    text: str
    header: dict[str, Any]
    tags: list[str]
    fields: dict[str, Any] = field(default_factory=dict)


def id_of(key: str, part: int = 1) -> str:
    # macOS spells an accent in a file's name as two characters where other systems use one.
    first = f"page-{digest(unicodedata.normalize('NFC', key))}"
    return f"{first}-{part}" if part > 1 else first


def moment_of(value: object) -> datetime | None:
    """Read an ISO 8601 time; 01/02/2024 has two readings. A day stands for its noon, to stay that day everywhere."""
    with suppress(ValueError):
        return datetime.combine(date.fromisoformat(str(value)), time(12), UTC)
    with suppress(ValueError):
        moment = datetime.fromisoformat(str(value))
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def entries(config: Config, page: Page) -> Iterator[Entry]:
    if not page.text.strip():
        raise UnreadableError("it has no text")
    dated_by = next((key for key in _DATE_KEYS if key in page.header), None)
    said_at = moment_of(page.header[dated_by]) if dated_by else None
    if dated_by and not (said_at and 1900 < said_at.year < 2999):
        said_at = None
        yield Notice(page.where, f"`{dated_by}` is not a date like 2026-03-02, so the file's own date is used")
    tags = [*dict.fromkeys(map(_as_name, page.tags))]
    if len(tags) > _MOST_TAGS:
        yield Notice(page.where, f"only its first {_MOST_TAGS} tags are kept")
    space = str(visible_spaces(OWNER, config).saves_to)
    fields = page.fields | {
        "space": space,
        "tags": tags[:_MOST_TAGS],
        "origin": Origin(kind="import"),
        "said_at": said_at or datetime.fromtimestamp(int(page.path.stat().st_mtime), UTC),
    }
    text = screened(page.text, config)  # Whole, or a secret could be cut in two and escape.
    label = _as_name(f"{page.kind}:{page.key}")
    parts = split(text, MAX_TEXT)
    for number, part in enumerate(parts, 1):
        part_label = f"{label}#{number}" if number > 1 else label
        with checked():
            memory = Memory(id=id_of(page.key, number), label=part_label, text=part, **fields)
        where = f"{page.where}, part {number}" if len(parts) > 1 else page.where
        yield Item(memory, where, dated=said_at is not None, redacted=number == 1 and text != page.text)
    yield Leftovers((id_of(page.key, number) for number in count(len(parts) + 1)), space)


def _as_name(text: str) -> str:
    """`text` made fit for a label or a tag, and still unlike any other."""
    text = unicodedata.normalize("NFC", text)
    name = "".join(character if character >= " " and character != "\x7f" else " " for character in storable(text))
    return name if name == text and len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 13]}~{digest(text)[:12]}"
