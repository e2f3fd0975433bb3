"""Which memories each turn of a chat made, so that `/undo` can take them back."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Sequence
from typing import NamedTuple

from satchel_hermes.screen.defuse import storable

_KEPT_SECONDS = 30 * 86_400
_MOST_SESSIONS = 200

Target = tuple[str, str]  # A memory's id and space.


class CapturedTurn(NamedTuple):
    seq: int
    checksum: str | None
    memories: list[Target]
    recorded_at: float


def checksum(message: str) -> str:
    """Tells the messages of one session apart. It outlasts forgetting, so it is too short to find a message by."""
    return hashlib.sha256(" ".join(storable(message).split()).encode()).hexdigest()[:5]


class Turns:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def put(self, session: str, message: str | None, memories: Sequence[Target], seq: int | None) -> int | None:
        """Record a turn, in place of the record `seq` if it has one, and return the record's number.

        For a turn that is off the record, `message` is None.
        """
        row = (
            seq,
            storable(session),
            None if message is None else checksum(message),
            json.dumps(memories),
            time.time(),
        )
        return self._connection.execute("INSERT OR REPLACE INTO turns VALUES (?, ?, ?, ?, ?)", row).lastrowid

    def of(self, session: str) -> list[CapturedTurn]:
        """The turns of a session, oldest first."""
        query = "SELECT seq, checksum, memories, at FROM turns WHERE session = ? ORDER BY seq"
        return [
            CapturedTurn(seq, of_message, [tuple(pair) for pair in json.loads(memories)], at)
            for seq, of_message, memories, at in self._connection.execute(query, (storable(session),))
        ]

    def drop(self, turn: CapturedTurn) -> None:
        self._connection.execute("DELETE FROM turns WHERE seq = ?", (turn.seq,))

    def latest_sessions(self) -> list[str]:
        query = "SELECT session FROM turns GROUP BY session ORDER BY max(seq) DESC LIMIT ?"
        return [row["session"] for row in self._connection.execute(query, (_MOST_SESSIONS,))]

    def is_followed(self, session: str, message_id: int) -> bool:
        """Whether the undoing of this message of Hermes's has been dealt with."""
        query = "SELECT 1 FROM undone WHERE session = ? AND message_id = ?"
        return self._connection.execute(query, (session, message_id)).fetchone() is not None

    def mark_followed(self, session: str, message_id: int) -> None:
        self._connection.execute("INSERT OR IGNORE INTO undone VALUES (?, ?)", (session, message_id))

    def prune(self) -> None:
        self._connection.execute("DELETE FROM turns WHERE at < ?", (time.time() - _KEPT_SECONDS,))
