"""Hashes of what was written in the last day, by which capture knows a repeat.

Only a day: said again after that, a thing is news that it still holds, or holds again.
"""

import sqlite3
import time
from collections.abc import Iterable

from satchel import Memory
from satchel_hermes.screen.fingerprint import Fingerprint, dumps, exact, fingerprint, loads, loads_with, may_revise

_WINDOW_SECONDS = 86_400
_MOST_FACTS = 100
_LONGEST_STATEMENT = 500


class Recent:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, memories: Iterable[Memory]) -> None:
        self._connection.executemany("INSERT OR REPLACE INTO recent VALUES (?, ?, ?, ?, ?, ?)", map(_row, memories))

    def drop(self, memory_id: str, space: str) -> None:
        self._connection.execute("DELETE FROM recent WHERE space = ? AND memory_id = ?", (space, memory_id))

    def clear(self, space: str) -> None:
        self._connection.execute("DELETE FROM recent WHERE space = ?", (space,))

    def has(self, space: str, text: str, role: str | None) -> bool:
        """Whether `text` repeats a message. It does not once the user has said something else on its subject."""
        query = "SELECT gist, at FROM recent WHERE space = ? AND digest = ? AND at > ?"
        same = self._connection.execute(query, (space, _digest(text, role), time.time() - _WINDOW_SECONDS)).fetchone()
        if same is None:
            return False
        if same["gist"] is None:
            return True
        query = "SELECT gist FROM recent WHERE space = ? AND at > ? AND gist IS NOT NULL"
        said_since = self._connection.execute(query, (space, same["at"])).fetchall()
        stated = loads(same["gist"])
        return not any(may_revise(loads(row["gist"]), stated) for row in said_since)

    def facts(self, space: str, word: int | None) -> list[Fingerprint]:
        """The latest facts. Those that lack the hashed `word` may be left out."""
        query = "SELECT gist FROM recent WHERE space = ? AND is_fact ORDER BY at DESC LIMIT ?"
        return loads_with((gist for (gist,) in self._connection.execute(query, (space, _MOST_FACTS))), word)

    def prune(self) -> None:
        self._connection.execute("DELETE FROM recent WHERE at < ?", (time.time() - _WINDOW_SECONDS,))


def _digest(text: str, role: str | None) -> str:
    return exact(f"{role} {text}")


def _row(memory: Memory) -> tuple[object, ...]:
    is_short = len(memory.text) <= _LONGEST_STATEMENT
    is_fact = is_short and memory.type != "episode"
    is_statement = is_short and memory.origin.role == "user" and not memory.text.endswith(("?", "？"))
    words = dumps(fingerprint(memory.text)) if is_fact or is_statement else None
    return memory.space, _digest(memory.text, memory.origin.role), memory.id, words, is_fact, time.time()
