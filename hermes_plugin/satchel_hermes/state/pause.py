"""Whether memory is paused. It is kept on disk, so that running chats see it.

It has files of its own, because a pause must hold when a full disk or damage makes the outbox unreadable. `pause` has
the times of day at which the last pause began and ends, and is all that version 0.1 reads or writes. `pause.json` says
what ends that pause, so that setting the clock neither ends one nor brings one back.
"""

import json
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from satchel_hermes.home.files import stamp, write_atomically

INDEFINITELY = float("inf")

Span = tuple[float, float]


class Pause:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "pause"
        self._details_path = folder / "pause.json"

    def begin(self, seconds: float = INDEFINITELY) -> None:
        now = time.time()
        began = min(self.span()[0], now) if self.is_on() else now
        timer = {} if seconds == INDEFINITELY else {"boot": _boot(), "uptime": _uptime() + seconds}
        try:
            self._save((began, now + seconds), timer)
        except OSError:  # A full disk still takes an empty file, which is a pause without an end.
            self._path.write_bytes(b"")

    def end(self) -> None:
        if self.is_on():
            now = time.time()
            try:
                self._save((min(self.span()[0], now), now), {"resumed": True})
            except OSError:  # On a full disk, ending the pause matters more than the record of it.
                self._path.unlink()

    def is_on(self) -> bool:
        return self._seconds_left() > 0

    def until(self) -> float:
        """The time of day at which the pause that is on will end."""
        return time.time() + self._seconds_left()

    def covers(self, moment: float) -> bool:
        """Whether the clock showed `moment` during the last pause."""
        began, ends = self.span()
        return began <= moment < ends

    def hides_change_at(self, moment: float) -> bool:
        """Whether a file's change, dated `moment` and seen only now, belongs to a pause."""
        clock_went_back = time.time() < self.span()[1]
        return self.is_on() or (self.covers(moment) and not clock_went_back)

    def span(self) -> Span:
        """When the last pause began and ends. It changes with every pause, and with every `resume`."""
        if stamp(self._path) is None:
            return 0, 0
        try:
            began, ends = map(float, self._path.read_bytes().split())
        except (OSError, ValueError):  # Somebody paused, and `resume` is theirs to say.
            return time.time(), INDEFINITELY
        return began, ends

    def _seconds_left(self) -> float:
        span = self.span()
        ends = span[1]
        if ends in (0, INDEFINITELY):
            return ends
        details = self._details(span)
        if details.get("resumed"):
            return 0
        if details.get("boot") and details["boot"] == _boot():
            return float(details["uptime"] - _uptime())
        return ends - time.time()  # After a restart, the time of day is all there is to go by.

    def _details(self, span: Span) -> dict[str, Any]:
        try:
            details = dict(json.loads(self._details_path.read_bytes()))
        except (OSError, ValueError, TypeError):
            details = {}
        if details.get("span") == _written(span):
            return details
        # Version 0.1 wrote this pause. Its `resume` makes the pause end as the file is written.
        written = stamp(self._path)
        return {"resumed": written is not None and abs(written[2] / 1e9 - span[1]) < 0.5}

    def _save(self, span: Span, details: dict[str, Any]) -> None:
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        write_atomically(self._path, f"{_written(span)}\n".encode())
        if details:
            with suppress(OSError):  # On a full disk, the times of day have to do.
                write_atomically(self._details_path, json.dumps({"span": _written(span), **details}).encode())


def _written(span: Span) -> str:
    return f"{span[0]} {span[1]}"


def _uptime() -> float:
    """Seconds on a clock that every process shares, that nobody sets, and that runs while the machine sleeps."""
    if sys.platform == "linux":
        return time.clock_gettime(time.CLOCK_BOOTTIME)
    return time.monotonic()


@cache
def _boot() -> str | None:
    """An id for this run of the machine, where the system has one. `_uptime` starts anew with each."""
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    except OSError:
        return None
