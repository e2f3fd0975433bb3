"""Progress while a transfer runs, and the account of an import at its end."""

import time
from collections import Counter
from typing import Literal

from satchel_hermes.terminal.output import counted, say, tell

Outcome = Literal["new", "updated", "unchanged", "held", "forgotten"]

_PROGRESS_SECONDS = 2


class Progress:
    def __init__(self, verb: str) -> None:
        self.count = 0
        self._verb = verb
        self._told = time.monotonic()

    def advance(self, by: int = 1) -> None:
        self.count += by
        if time.monotonic() - self._told >= _PROGRESS_SECONDS:
            self._told = time.monotonic()
            tell(f"{self._verb} {memories(self.count)} so far.")


class Report:
    def __init__(self) -> None:
        self.outcomes: Counter[Outcome] = Counter()
        self.skipped = 0
        self.refused = 0
        self.redacted = 0

    def skip(self, where: str, why: str) -> None:
        self.skipped += 1
        self.notice(f"Skipped {where}", why)

    def notice(self, where: str, what: str) -> None:
        tell(" ".join(f"{where}: {what.rstrip('.')}.".splitlines()))

    def summarise_so_far(self) -> None:
        if self.outcomes:
            self.summarise("Before it stopped")

    def summarise(self, lead: str) -> None:
        counts = {
            "new": self.outcomes["new"],
            "updated": self.outcomes["updated"],
            "unchanged": self.outcomes["unchanged"],
            "held for `satchel review`": self.outcomes["held"],
            "forgotten earlier": self.outcomes["forgotten"],
            "skipped": self.skipped,
        }
        say(f"{lead}: {', '.join(f'{n:,} {what}' for what, n in counts.items() if n or what == 'new')}.")
        if self.redacted:
            tell(f"Secrets or unprintable characters were left out of {memories(self.redacted)}.")


def memories(count: int) -> str:
    return counted(count, "memory", "memories")
