"""The turns that Hermes's model may read and has not yet, and what it has cost. This is the record of consent."""

import sqlite3
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from datetime import date, timedelta
from enum import IntEnum

from satchel.models import MAX_BATCH, Memory, new_id
from satchel_hermes.state.marks import Marks

ATTEMPTS = 3

# A message that is held for review, or waits to be delivered, changed or forgotten, is not to be read yet.
_READY = f"attempts < {ATTEMPTS} AND NOT EXISTS (SELECT 1 FROM writes WHERE memory_id = undistilled.memory_id)"


class Priority(IntEnum):
    OWNER = 0
    OWNER_EARLIER = 1
    OTHERS = 2


@dataclass(frozen=True)
class OwedChat:
    space: str
    session: str
    priority: int
    last_turn_at: float  # 0 once the chat has ended.


@dataclass
class Usage:
    """`failures` are those in a row. No request is made before `backoff_until`, unless a person asks for it."""

    day: str = ""
    requests_today: int = 0
    tokens_today: int = 0
    requests: int = 0
    tokens: int = 0
    failures: int = 0
    backoff_until: float = 0
    refused_until: float = 0  # From the provider's Retry-After, which holds for a person too.
    last_error: str | None = None
    last_error_at: float | None = None


class Undistilled:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._marks = Marks(connection)

    def add(self, messages: Iterable[Memory], priority: Priority, at: float) -> None:
        """A message that was set aside gets new attempts."""
        self._connection.executemany(
            "INSERT INTO undistilled VALUES (?, ?, ?, ?, ?, ?, ?, 0) ON CONFLICT DO UPDATE SET attempts = 0",
            [
                (each.id, each.space, each.origin.session, each.origin.turn, each.said_at.timestamp(), priority, at)
                for each in messages
            ],
        )

    def end(self, session: str) -> None:
        self._connection.execute("UPDATE undistilled SET added_at = 0 WHERE session = ?", (session,))

    def chats(self) -> list[OwedChat]:
        """The owner's first, and then the oldest."""
        query = f"""SELECT space, session, min(priority), max(added_at) FROM undistilled WHERE {_READY}
                    GROUP BY session, space ORDER BY min(priority), min(said_at)"""
        return [OwedChat(*row) for row in self._connection.execute(query)]

    def ids_of(self, chat: OwedChat) -> list[str]:
        query = f"""SELECT memory_id FROM undistilled WHERE session = ? AND space = ? AND {_READY}
                    ORDER BY said_at, rowid LIMIT {MAX_BATCH}"""
        return [memory_id for (memory_id,) in self._connection.execute(query, (chat.session, chat.space))]

    def drop(self, ids: Collection[str], space: str) -> None:
        query = "DELETE FROM undistilled WHERE memory_id = ? AND space = ?"
        self._connection.executemany(query, [(memory_id, space) for memory_id in ids])

    def count_attempt(self, ids: Collection[str], space: str) -> None:
        query = "UPDATE undistilled SET attempts = attempts + 1 WHERE memory_id = ? AND space = ?"
        self._connection.executemany(query, [(memory_id, space) for memory_id in ids])

    def turns(self, *, set_aside: bool = False) -> int:
        """How many turns are owed, or were set aside."""
        query = f"SELECT count(DISTINCT coalesce(turn, memory_id)) FROM undistilled WHERE (attempts >= {ATTEMPTS}) = ?"
        return int(self._connection.execute(query, (set_aside,)).fetchone()[0])

    def usage(self, today: date) -> Usage:
        usage = Usage(**self._marks.get("distill usage") or {})
        # A clock or a time zone that goes back does not begin a new day.
        if usage.day not in (str(today), str(today + timedelta(days=1))):
            usage.day, usage.requests_today, usage.tokens_today = str(today), 0, 0
        return usage

    def save_usage(self, usage: Usage) -> None:
        self._marks.set("distill usage", asdict(usage))

    def reader(self) -> str:
        """The name under which this home claims jobs."""
        if (name := self._marks.get("distill reader")) is None:
            self._marks.set("distill reader", name := new_id())
        return str(name)
