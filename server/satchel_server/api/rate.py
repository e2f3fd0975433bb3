"""The rate limit, counted for each key in each replica."""

from time import monotonic


class RateLimit:
    """A token bucket that holds a minute's requests. Only the event loop calls this."""

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._spent: dict[str, tuple[float, float]] = {}

    def wait(self, key_id: str) -> float:
        """Count a call and return 0, or return the seconds to wait if the key is over its limit."""
        now = monotonic()
        per_second = self.per_minute / 60
        spent, then = self._spent.get(key_id, (0, now))
        spent = max(0, spent - (now - then) * per_second)
        if (excess := spent + 1 - self.per_minute) > 0:
            return excess / per_second
        self._spent[key_id] = (spent + 1, now)
        return 0
