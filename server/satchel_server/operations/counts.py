"""Counts of waiting work, which take long while a large import is indexed."""

import time
from collections.abc import Callable

_LARGE = 20_000
_STANDS_SECONDS = 5


class RecentCounts:
    """A large count is reused for a few seconds. A small one is quick, and whoever waits for 0 needs it exact."""

    def __init__(self, count: Callable[[int], int]) -> None:
        self._count = count
        self._last: dict[int, tuple[float, int]] = {}

    def of(self, account: int) -> int:
        counted_at, count = self._last.get(account, (0.0, 0))
        if count < _LARGE or time.monotonic() - counted_at > _STANDS_SECONDS:
            count = self._count(account)
            self._last[account] = (time.monotonic(), count)
        return count
