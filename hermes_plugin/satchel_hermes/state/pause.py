"""Whether memory is paused. It is kept on disk so that running chats see it, and so by the wall clock.

It has a file of its own, because a pause must hold when a full disk or damage makes the outbox unreadable.
"""

import time
from pathlib import Path

from satchel_hermes.home.files import stamp, write_atomically

INDEFINITELY = float("inf")


class Pause:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "pause"

    def begin(self, seconds: float = INDEFINITELY) -> None:
        try:
            self._save(self._span()[0] if self.is_on() else time.time(), time.time() + seconds)
        except OSError:  # A full disk still takes an empty file, which is a pause without an end.
            self._path.write_bytes(b"")

    def end(self) -> None:
        if self.is_on():
            try:
                self._save(self._span()[0], time.time())
            except OSError:  # On a full disk, ending the pause matters more than the record of it.
                self._path.unlink()

    def until(self) -> float:
        """When the pause ends, or when the last one did."""
        return self._span()[1]

    def is_on(self) -> bool:
        return self.until() > time.time()

    def covers(self, moment: float) -> bool:
        began, ends = self._span()
        return began <= moment < ends

    def _save(self, began: float, ends: float) -> None:
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        write_atomically(self._path, f"{began} {ends}\n".encode())

    def _span(self) -> tuple[float, float]:
        if stamp(self._path) is None:
            return 0, 0
        try:
            began, ends = map(float, self._path.read_bytes().split())
        except (OSError, ValueError):  # Somebody paused, and `resume` is theirs to say.
            return time.time(), INDEFINITELY
        return began, ends
