"""The entries of Hermes's built-in memory that the mirror has dealt with."""

import sqlite3
from dataclasses import astuple, dataclass

from satchel import Memory
from satchel_hermes.state.database import Database


@dataclass(frozen=True)
class Entry:
    memory_id: str
    target: str
    digest: str
    text: str | None  # None for one that is not to be mirrored: forgotten, or written during a pause.
    space: str
    author_known: bool
    in_file: bool  # Only what was seen in a sound file can go missing from it.
    added_at: float


class Ledger:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def entries(self, target: str) -> list[Entry]:
        return [Entry(*row) for row in self._connection.execute("SELECT * FROM ledger WHERE target = ?", (target,))]

    def put(self, entry: Entry) -> None:
        self._connection.execute("INSERT OR REPLACE INTO ledger VALUES (?, ?, ?, ?, ?, ?, ?, ?)", astuple(entry))

    def drop(self, entry: Entry) -> None:
        self._connection.execute("DELETE FROM ledger WHERE memory_id = ?", (entry.memory_id,))

    def stop_mirroring(self, memory_id: str, space: str) -> None:
        """The entry stays known, without its text, so that it is not copied again."""
        self._connection.execute("UPDATE ledger SET text = NULL WHERE memory_id = ? AND space = ?", (memory_id, space))


def mirrors_twin_of(database: Database, memory: Memory) -> bool:
    query = "SELECT 1 FROM ledger WHERE space = ? AND memory_id != ? AND text = ?"
    return bool(database.rows(query, memory.space, memory.id, memory.text))
