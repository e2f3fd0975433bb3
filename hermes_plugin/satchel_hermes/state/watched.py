"""Since when Satchel has been present in each session.

From then on each turn was captured, or left out on purpose, or has been forgotten. An import of Hermes's history
must undo none of these, and this record lets it know without a word or a hash of what was said.
"""

from satchel_hermes.screen.defuse import storable
from satchel_hermes.state.database import Database


class Watched:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._latest: str | None = None

    def begin(self, session: str, moment: float) -> None:
        """The first call for a session counts. No turn waits for it, so call it at both ends of each."""
        if session != self._latest:
            noted = self._database.jot(("INSERT OR IGNORE INTO watched VALUES (?, ?)", (storable(session), moment)))
            self._latest = session if noted else None

    def since(self, session: str) -> float | None:
        found = self._database.rows("SELECT since FROM watched WHERE session = ?", storable(session))
        return float(found[0][0]) if found else None
