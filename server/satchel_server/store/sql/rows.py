"""Memories as rows, and filters as conditions."""

import json
import zlib
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

from satchel.models import Filter, Memory
from satchel.visibility import Visibility
from satchel_server.index.base import Period
from satchel_server.store.sql.connection import Connection

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)

FIELDS = "space, id, type, status, pinned, label, said_at, utc_offset, kind, role, session, turn, lists"
# No index serves this test, which keeps a planner from reading a whole space to find a few ids.
ONLY_IN_SPACES = "space || '' IN ?"


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def spans_of(periods: Sequence[Period]) -> list[tuple[int, int]]:
    """The start and the end of each period, in microseconds."""
    return [(to_micros(period.start), to_micros(period.end)) for period in periods]


def from_micros(micros: int, utc_offset: int = 0) -> datetime:
    return (_EPOCH + micros * _MICROSECOND).astimezone(timezone(timedelta(seconds=utc_offset)))


def checksum(text: str) -> int:
    return zlib.crc32(text.encode("utf-8"))


def to_row(memory: Memory) -> dict[str, Any]:
    origin = memory.origin
    lists = (memory.tags, memory.supersedes, memory.depends_on, origin.sources)
    return {
        "space": memory.space,
        "id": memory.id,
        "type": memory.type,
        "status": memory.status,
        "pinned": memory.pinned,
        "label": memory.label,
        "said_at": to_micros(memory.said_at),
        "utc_offset": int((memory.said_at.utcoffset() or timedelta()).total_seconds()),
        "kind": origin.kind,
        "role": origin.role,
        "session": origin.session,
        "turn": origin.turn,
        "checksum": checksum(memory.text) if memory.type != "episode" else None,
        "lists": json.dumps(lists, ensure_ascii=False) if any(lists) else None,
    }


def to_memory(row: Sequence[Any]) -> Memory:
    """The memory in a row of `FIELDS` and its text."""
    space, memory_id, memory_type, status, pinned, label, said_at, offset, kind, role, session, turn, lists, text = row
    tags, supersedes, depends_on, sources = json.loads(lists) if lists else ([], [], [], [])
    return Memory(
        id=memory_id,
        text=text,
        type=memory_type,
        space=space,
        pinned=pinned,
        tags=tags,
        origin={"kind": kind, "role": role, "session": session, "turn": turn, "sources": sources},
        said_at=from_micros(said_at, offset),
        status=status,
        supersedes=supersedes,
        depends_on=depends_on,
        label=label,
    )


def select(db: Connection, clauses: str, *parameters: object) -> list[Memory]:
    return [to_memory(row) for row in db.run(f"SELECT {FIELDS}, {db.TEXT} FROM memories WHERE {clauses}", *parameters)]


def by_number(db: Connection, numbers: Sequence[int]) -> dict[int, Memory]:
    """Those of these memories that still exist."""
    return numbered(db, "number IN ?", list(numbers))


def numbered(db: Connection, clauses: str, *parameters: object) -> dict[int, Memory]:
    sql = f"SELECT number, {FIELDS}, {db.TEXT} FROM memories WHERE {clauses}"
    return {number: to_memory(row) for number, *row in db.run(sql, *parameters)}


def get(db: Connection, account: int, memory_id: str, spaces: Sequence[str]) -> Memory | None:
    found = select(db, f"account = ? AND id = ? AND {ONLY_IN_SPACES}", account, memory_id, list(spaces))
    return min(found, key=lambda memory: spaces.index(memory.space), default=None)


def narrowing(within: Filter | Visibility) -> tuple[str, list[object]]:
    """The SQL conditions for a filter's types and period, each beginning with AND, and their parameters."""
    sql = ""
    parameters: list[object] = []
    if within.types:
        sql += " AND type IN ?"
        parameters.append(within.types)
    if within.since:
        sql += " AND said_at >= ?"
        parameters.append(to_micros(within.since))
    if within.until:
        sql += " AND said_at < ?"
        parameters.append(to_micros(within.until))
    return sql, parameters
