"""Hashes of what was written in the last day, by which capture knows a repeat.

Only a day: said again after that, a thing is news that it still holds, or holds again.
"""

import sqlite3
import time
from collections.abc import Iterable

from satchel import Memory
from satchel_hermes import gist
from satchel_hermes.gist import Gist
from satchel_hermes.state.database import Database

_WINDOW_SECONDS = 86_400
_MOST_FACTS = 100
_LONGEST_STATEMENT = 500


class Recent:
    def __init__(self, database: Database) -> None:
        self._database = database

    @staticmethod
    def add(connection: sqlite3.Connection, memories: Iterable[Memory]) -> None:
        connection.executemany("INSERT OR REPLACE INTO recent VALUES (?, ?, ?, ?, ?, ?)", map(_row, memories))

    @staticmethod
    def drop(connection: sqlite3.Connection, memory_id: str, space: str) -> None:
        connection.execute("DELETE FROM recent WHERE space = ? AND memory_id = ?", (space, memory_id))

    @staticmethod
    def clear(connection: sqlite3.Connection, space: str) -> None:
        connection.execute("DELETE FROM recent WHERE space = ?", (space,))

    def has(self, space: str, text: str, role: str) -> bool:
        """Whether `text` repeats a message. It does not once the user has said something else on its subject."""
        query = "SELECT gist, at FROM recent WHERE space = ? AND digest = ? AND at > ?"
        found = self._database.rows(query, space, _digest(text, role), time.time() - _WINDOW_SECONDS)
        if not found or found[0]["gist"] is None:
            return bool(found)
        query = "SELECT gist FROM recent WHERE space = ? AND at > ? AND gist IS NOT NULL"
        stated = gist.loads(found[0]["gist"])
        since = self._database.rows(query, space, found[0]["at"])
        return not any(gist.may_revise(gist.loads(row["gist"]), stated) for row in since)

    def facts(self, space: str) -> list[Gist]:
        query = "SELECT gist FROM recent WHERE space = ? AND is_fact ORDER BY at DESC LIMIT ?"
        return [gist.loads(row["gist"]) for row in self._database.rows(query, space, _MOST_FACTS)]

    def prune(self) -> None:
        self._database.jot(("DELETE FROM recent WHERE at < ?", (time.time() - _WINDOW_SECONDS,)))


def _digest(text: str, role: str | None) -> str:
    return gist.exact(f"{role} {text}")


def _row(memory: Memory) -> tuple[object, ...]:
    is_short = len(memory.text) <= _LONGEST_STATEMENT
    is_fact = is_short and memory.type != "episode"
    is_statement = is_short and memory.origin.role == "user" and not memory.text.endswith(("?", "？"))
    words = gist.dumps(gist.gist(memory.text)) if is_fact or is_statement else None
    return memory.space, _digest(memory.text, memory.origin.role), memory.id, words, is_fact, time.time()
