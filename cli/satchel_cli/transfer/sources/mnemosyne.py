"""Mnemosyne's export, or its database: the same tables either way."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from satchel.models import Role, Status
from satchel_cli.transfer.items import Skip
from satchel_cli.transfer.sources import dates
from satchel_cli.transfer.sources.providers import NOBODY, Row, has_passed, table_rows, tables
from satchel_hermes.home.config import digest

MARK = "mnemosyne_export"
SECTIONS = ("working_memory", "episodic_memory", "legacy_memories", "canonical_facts", "triples")

_ROLES: dict[str, Role] = {"[USER]": "user", "[ASSISTANT]": "assistant"}


def database_records(path: Path) -> Iterator[tuple[str, Any]]:
    present = tables(path)
    for section in SECTIONS:
        table = section.removeprefix("legacy_")
        if table in present:
            yield from ((section, row) for row in table_rows(path, table))


def rows(records: Iterable[tuple[str, Any]]) -> Iterator[Row | Skip]:
    seen = set()
    legacy = []
    for number, (section, record) in enumerate(records, 1):
        if section not in SECTIONS:
            continue
        row = _row(section, record) if isinstance(record, dict) else None
        if row is None:
            yield Skip(f"{section}, record {number}", "it has no text")
        elif section == "legacy_memories":  # Mostly copies, which do not record that they were superseded.
            if row.key not in seen:
                legacy.append(row)
        elif row.key not in seen:
            seen.add(row.key)
            yield row
    yield from (row for row in legacy if row.key not in seen)


def _row(section: str, record: dict[str, Any]) -> Row | None:
    if section in ("canonical_facts", "triples"):
        return _fact(section, record)
    text = record.get("content")
    if not isinstance(text, str):
        return None
    mark, _, said = text.partition(" ")
    has_expired = has_passed(_moment(record.get("valid_until")))
    return Row(
        key=str(record.get("id") or digest(text)),
        text=said if mark in _ROLES else text,
        said_at=_moment(record.get("timestamp")),
        user=str(record.get("author_id") or NOBODY),
        status="superseded" if record.get("superseded_by") else "archived" if has_expired else "active",
        role=_ROLES.get(mark),
        session=str(record.get("session_id") or "default"),
    )


def _fact(section: str, record: dict[str, Any]) -> Row | None:
    """Mnemosyne ends such a fact when it gets a new value."""
    if section == "triples":
        if not all(record.get(part) for part in ("subject", "predicate", "object")):
            return None
        text = f"{record['subject']} {str(record['predicate']).replace('_', ' ')} {record['object']}"
    elif record.get("body"):
        text = f"{record['name']}: {record['body']}" if record.get("name") else str(record["body"])
    else:
        return None
    user = str(record.get("owner_id") or NOBODY)
    until = _moment(record.get("valid_until"))
    has_ended = has_passed(until) or (until is not None and until.date() == datetime.now(UTC).date())
    status: Status = "superseded" if has_ended else "active"
    key = digest(user, text, str(record.get("valid_from")), str(record.get("version")))
    tags = [str(record["category"])] if record.get("category") else []
    return Row(key, text, _moment(record.get("valid_from")), user, status, tags)


def _moment(value: object) -> datetime | None:
    """Mnemosyne writes the local time, with no zone."""
    moment = dates.moment_of(value)
    if moment and "T" in str(value):
        with suppress(ValueError, OSError):
            return datetime.fromisoformat(str(value)).astimezone(UTC)
    return moment
