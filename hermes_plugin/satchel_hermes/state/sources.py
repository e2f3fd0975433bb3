"""Which file or folder each imported memory came from, so that an import can be forgotten as a whole."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from satchel import Memory
from satchel_hermes.screen.defuse import storable


class Source(NamedTuple):
    path: str
    space: str
    names: frozenset[str]  # All that the memory may go by: some services change its id, but keep its label or turn.


class Sources:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(self, memory: Memory, path: Path) -> None:
        row = (memory.id, memory.space, storable(str(path)), memory.label or memory.origin.turn)
        self._connection.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?)", row)

    def path_of(self, memory_id: str, space: str) -> Path | None:
        query = "SELECT path FROM sources WHERE memory_id = ? AND space = ?"
        row = self._connection.execute(query, (memory_id, space)).fetchone()
        return Path(row["path"]) if row else None

    def drop(self, memory_id: str, space: str) -> None:
        self._connection.execute("DELETE FROM sources WHERE memory_id = ? AND space = ?", (memory_id, space))

    def all(self) -> list[Source]:
        query = """
            SELECT path, space, memory_id, stored_as, known_as FROM sources LEFT JOIN aliases USING (memory_id, space)
        """
        rows = self._connection.execute(query)
        return [Source(path, space, frozenset(filter(None, names))) for path, space, *names in rows]
