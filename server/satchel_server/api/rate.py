"""How often one key may call one replica."""

from time import monotonic


class RateLimit:
    """A key may spend a minute's requests at once, and regains them evenly. Only the event loop calls this."""

    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._spent: dict[str, tuple[float, float]] = {}

    def wait(self, key_id: str) -> float:
        """The seconds until the key may call again; or 0, and then the call is counted."""
        now, per_second = monotonic(), self.per_minute / 60
        spent, then = self._spent.get(key_id, (0, now))
        spent = max(0, spent - (now - then) * per_second)
        if (excess := spent + 1 - self.per_minute) > 0:
            return excess / per_second
        self._spent[key_id] = (spent + 1, now)
        return 0
