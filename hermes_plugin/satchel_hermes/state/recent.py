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
_LONGEST_FACT = 500


class Recent:
    def __init__(self, database: Database) -> None:
        self._database = database

    @staticmethod
    def add(connection: sqlite3.Connection, memories: Iterable[Memory]) -> None:
        connection.executemany(
            "INSERT OR REPLACE INTO recent VALUES (?, ?, ?, ?, ?)",
            [(m.space, _digest(m.text, m.origin.role), m.id, _gist_of_fact(m), time.time()) for m in memories],
        )

    @staticmethod
    def drop(connection: sqlite3.Connection, memory_id: str, space: str) -> None:
        connection.execute("DELETE FROM recent WHERE space = ? AND memory_id = ?", (space, memory_id))

    @staticmethod
    def clear(connection: sqlite3.Connection, space: str) -> None:
        connection.execute("DELETE FROM recent WHERE space = ?", (space,))

    def has(self, space: str, text: str, role: str) -> bool:
        query = "SELECT 1 FROM recent WHERE space = ? AND digest = ? AND at > ?"
        return bool(self._database.rows(query, space, _digest(text, role), time.time() - _WINDOW_SECONDS))

    def facts(self, space: str) -> list[Gist]:
        query = "SELECT gist FROM recent WHERE space = ? AND gist IS NOT NULL ORDER BY at DESC LIMIT ?"
        return [gist.loads(row["gist"]) for row in self._database.rows(query, space, _MOST_FACTS)]

    def prune(self) -> None:
        self._database.jot(("DELETE FROM recent WHERE at < ?", (time.time() - _WINDOW_SECONDS,)))


def _digest(text: str, role: str | None) -> str:
    return gist.exact(f"{role} {text}")


def _gist_of_fact(memory: Memory) -> str | None:
    is_fact = memory.type != "episode" and len(memory.text) <= _LONGEST_FACT
    return gist.dumps(gist.gist(memory.text)) if is_fact else None
