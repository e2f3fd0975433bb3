"""Memories as rows, and filters as conditions."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta, timezone
from typing import Any

from satchel.models import Filter, Memory
from satchel_server.store.sqlite import cells

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)

TEXT = cells.content("text_cell")
COLUMNS = f"space, id, type, status, pinned, label, said_at, utc_offset, kind, role, session, turn, lists, {TEXT}"
AMONG = "IN (SELECT value FROM json_each(?))"


def array(values: Iterable[str | int]) -> str:
    """The parameter for `AMONG`."""
    return json.dumps(list(values), ensure_ascii=False)


def to_micros(moment: datetime) -> int:
    return (moment - _EPOCH) // _MICROSECOND


def from_micros(micros: int, utc_offset: int = 0) -> datetime:
    return (_EPOCH + micros * _MICROSECOND).astimezone(timezone(timedelta(seconds=utc_offset)))


def checksum(text: str) -> int:
    return zlib.crc32(text.encode("utf-8"))


def to_row(memory: Memory, text_cell: int) -> dict[str, Any]:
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
        "text_cell": text_cell,
    }


def to_memory(row: Sequence[Any]) -> Memory:
    """The memory in a row of `COLUMNS`."""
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


def select(db: sqlite3.Connection, clauses: str, *parameters: object) -> list[Memory]:
    return [to_memory(row) for row in db.execute(f"SELECT {COLUMNS} FROM memories WHERE {clauses}", parameters)]


def get(db: sqlite3.Connection, account: int, memory_id: str, spaces: Sequence[str]) -> Memory | None:
    found = select(db, f"account = ? AND id = ? AND space {AMONG}", account, memory_id, array(spaces))
    return min(found, key=lambda memory: spaces.index(memory.space), default=None)


def condition(account: int, within: Filter) -> tuple[str, list[object]]:
    """A condition on `memories`, and its parameters."""
    sql = f"account = ? AND space {AMONG}"
    parameters: list[object] = [account, array(within.spaces)]
    if within.types:
        sql += f" AND type {AMONG}"
        parameters.append(array(within.types))
    for bound, comparison in ((within.since, ">="), (within.until, "<")):
        if bound:
            sql += f" AND said_at {comparison} ?"
            parameters.append(to_micros(bound))
    return sql, parameters
