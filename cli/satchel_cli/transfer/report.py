"""Progress while a transfer runs, and the account of an import at its end."""

import sys
import time
from collections import Counter
from collections.abc import Callable
from typing import Literal

from satchel_hermes.terminal.output import counted, duration, say, tell

Outcome = Literal["new", "updated", "unchanged", "held", "forgotten"]

_PROGRESS_SECONDS = 2
_BAR_CHARS = 20


class Progress:
    """On a terminal, one line that is redrawn. Elsewhere, a new line each time."""

    def __init__(self, verb: str, share_done: Callable[[], float] | None = None) -> None:
        self.count = 0
        self._verb = verb
        self._share_done = share_done
        self._began = self._told = time.monotonic()
        self._drawn_chars = 0

    def advance(self, by: int = 1) -> None:
        self.count += by
        if time.monotonic() - self._told < _PROGRESS_SECONDS:
            return
        self._told = time.monotonic()
        share = min(1, self._share_done()) if self._share_done else 0
        if not share:
            tell(f"{self._verb} {memories(self.count)} so far.")
            return
        bar = ("#" * round(share * _BAR_CHARS)).ljust(_BAR_CHARS, "-")
        left = duration((self._told - self._began) * (1 - share) / share)
        line = f"[{bar}] {share:.0%}, {memories(self.count)}, about {left} left"
        if sys.stderr.isatty():
            self.clear()
            print(line, end="", file=sys.stderr, flush=True)
            self._drawn_chars = len(line)
        else:
            tell(line)

    def clear(self) -> None:
        """Take the bar off the terminal, to make room for a message."""
        if self._drawn_chars:
            print(f"\r{' ' * self._drawn_chars}\r", end="", file=sys.stderr, flush=True)
            self._drawn_chars = 0


class ImportReport:
    def __init__(self) -> None:
        self.outcomes: Counter[Outcome] = Counter()
        self.progress = Progress("Read")
        self.highlights = 0
        self.gone = 0
        self.archived = 0
        self.removed = 0
        self.skipped = 0
        self.refused = 0
        self.redacted = 0

    def skip(self, where: str, why: str) -> None:
        self.skipped += 1
        self.notice(f"Skipped {where}", why)

    def notice(self, where: str, what: str) -> None:
        self.progress.clear()
        tell(" ".join(f"{where}: {what.rstrip('.')}.".splitlines()))

    def summarise_so_far(self) -> None:
        self.progress.clear()
        if self.outcomes:
            self.summarise("Before it stopped")

    def summarise(self, lead: str) -> None:
        self.progress.clear()
        counts = {
            "new": self.outcomes["new"],
            "updated": self.outcomes["updated"],
            "unchanged": self.outcomes["unchanged"],
            "held for `satchel review`": self.outcomes["held"],
            "forgotten earlier": self.outcomes["forgotten"],
            "gone from the source": self.gone,
            "archived": self.archived,
            "removed": self.removed,
            "skipped": self.skipped,
        }
        say(f"{lead}: {', '.join(f'{n:,} {what}' for what, n in counts.items() if n or what == 'new')}.")
        if self.highlights:
            tell(f"With them came {counted(self.highlights, 'highlight')} that a language model had marked.")
        if self.gone:
            tell("What has gone from the source is still remembered. --prune removes it.")
        if self.redacted:
            tell(f"Secrets or unprintable characters were left out of {memories(self.redacted)}.")


def memories(count: int) -> str:
    return counted(count, "memory", "memories")
