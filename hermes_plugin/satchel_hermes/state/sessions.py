"""When Satchel joined each session.

From then on each turn was captured, or left out on purpose, or has been forgotten. An import of Hermes's history
must undo none of these, and this record lets it know without a word or a hash of what was said.
"""

import sqlite3

from satchel_hermes.screen.defuse import storable


class Sessions:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def join(self, session: str, moment: float) -> None:
        """Record that Satchel is present from `moment` on. Only the first call for a session counts."""
        self._connection.execute("INSERT OR IGNORE INTO watched VALUES (?, ?)", (storable(session), moment))

    def joined_at(self, session: str) -> float | None:
        row = self._connection.execute("SELECT since FROM watched WHERE session = ?", (storable(session),)).fetchone()
        return float(row["since"]) if row else None
