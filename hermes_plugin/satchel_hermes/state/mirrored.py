"""The entries of Hermes's built-in memory that the mirror has dealt with."""

import sqlite3
from typing import NamedTuple

from satchel import Memory


class Entry(NamedTuple):
    memory_id: str
    target: str
    digest: str
    text: str | None  # None for one that is not to be mirrored: forgotten, off the record, or written in a pause.
    space: str
    author_known: bool
    in_file: bool  # Only what was seen in a sound file can go missing from it.
    added_at: float


class MirroredEntries:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def of(self, target: str) -> list[Entry]:
        return [Entry(*row) for row in self._connection.execute("SELECT * FROM ledger WHERE target = ?", (target,))]

    def put(self, entry: Entry) -> None:
        self._connection.execute("INSERT OR REPLACE INTO ledger VALUES (?, ?, ?, ?, ?, ?, ?, ?)", entry)

    def drop(self, entry: Entry) -> None:
        self._connection.execute("DELETE FROM ledger WHERE memory_id = ?", (entry.memory_id,))

    def stop_mirroring(self, memory_id: str, space: str) -> None:
        """Drop an entry's text. The entry stays known, so that it is not copied again."""
        self._connection.execute("UPDATE ledger SET text = NULL WHERE memory_id = ? AND space = ?", (memory_id, space))

    def has_twin_of(self, memory: Memory) -> bool:
        """Whether the same text is mirrored into the same space under another id."""
        query = "SELECT 1 FROM ledger WHERE space = ? AND memory_id != ? AND text = ?"
        return self._connection.execute(query, (memory.space, memory.id, memory.text)).fetchone() is not None
