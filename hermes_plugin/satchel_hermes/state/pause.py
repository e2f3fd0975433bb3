"""Whether memory is paused. It is kept on disk so that running chats see it, and so by the wall clock."""

import time

from satchel_hermes.state.database import Database

INDEFINITELY = float("inf")


class Pause:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(self, seconds: float = INDEFINITELY) -> None:
        began = self._span()[0] if self.is_on() else time.time()
        self._database.set_mark("pause", [began, time.time() + seconds])

    def end(self) -> None:
        if self.is_on():
            self._database.set_mark("pause", [self._span()[0], time.time()])

    def until(self) -> float:
        """When the pause ends, or when the last one did."""
        return self._span()[1]

    def is_on(self) -> bool:
        return self.until() > time.time()

    def covers(self, moment: float) -> bool:
        began, ends = self._span()
        return began <= moment < ends

    def _span(self) -> tuple[float, float]:
        began, ends = self._database.mark("pause") or (0, 0)
        return began, ends
