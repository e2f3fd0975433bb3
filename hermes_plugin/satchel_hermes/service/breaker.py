"""Stops turns from waiting on a service that keeps failing, until a probe off the turn finds it back."""

import time

_TOLERATED = 3
_PROBE_FOR_SECONDS = 600  # With nobody chatting, there is nobody to probe for.


class Breaker:
    def __init__(self) -> None:
        self._failures = 0
        self._route = ""
        self._wanted_at = 0.0

    def allows(self, route: str) -> bool:
        """Whether a turn should ask the service. New settings or credentials always get a new try."""
        if route != self._route:
            self._route, self._failures = route, 0
        elif not self.needs_probe():  # If probing has lapsed, nobody knows whether the service is back.
            self._failures = min(self._failures, _TOLERATED - 1)
        self._wanted_at = time.monotonic()
        return self._failures < _TOLERATED

    def record(self, succeeded: bool) -> None:
        self._failures = 0 if succeeded else self._failures + 1

    def needs_probe(self) -> bool:
        return self._failures >= _TOLERATED and time.monotonic() - self._wanted_at < _PROBE_FOR_SECONDS
