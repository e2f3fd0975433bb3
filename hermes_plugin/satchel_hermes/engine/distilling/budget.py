"""The day's requests and the pauses after failures, kept on disk for all of a home's processes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.state.distilling import Usage
from satchel_hermes.state.transaction import State

_FIRST_BACKOFF = 30
_LONGEST_BACKOFF = 6 * 3600
_LONGEST_RETRY_AFTER = 86_400


class Budget:
    def __init__(self, config: LiveConfig, state: State) -> None:
        self._config = config
        self._state = state

    def usage(self) -> Usage:
        today = self._config().now().date()
        with self._state.read_only() as tx:
            return tx.undistilled.usage(today)

    def requests_left(self) -> int:
        return max(0, self._config().settings.distill_daily_requests - self.usage().requests_today)

    def seconds_refused(self) -> float:
        """How long the provider has asked to be left alone."""
        return _seconds_until(self.usage().refused_until, _LONGEST_RETRY_AFTER)

    def seconds_of_backoff(self) -> float:
        return max(self.seconds_refused(), _seconds_until(self.usage().backoff_until, _LONGEST_BACKOFF))

    def begin_request(self) -> None:
        """Count a request before it is sent, and as a failure, since the process may not live to see its end."""
        with self._changing() as usage:
            usage.requests_today += 1
            usage.requests += 1
            if usage.failures:
                usage.backoff_until = _end_of_backoff(usage.failures)
            usage.failures += 1

    def count_tokens(self, tokens: int) -> None:
        with self._changing() as usage:
            usage.tokens_today += tokens
            usage.tokens += tokens

    def succeeded(self) -> None:
        with self._changing() as usage:
            usage.failures, usage.backoff_until = 0, 0

    def failed(self, message: str, retry_after: float | None = None) -> None:
        with self._changing() as usage:
            usage.failures = max(1, usage.failures)
            usage.backoff_until = _end_of_backoff(usage.failures)
            if retry_after:
                usage.refused_until = time.time() + min(retry_after, _LONGEST_RETRY_AFTER)
            usage.last_error, usage.last_error_at = message, time.time()

    def note(self, message: str) -> None:
        """Keep an error for `status`, without a pause."""
        with self._changing() as usage:
            usage.last_error, usage.last_error_at = message, time.time()

    @contextmanager
    def _changing(self) -> Iterator[Usage]:
        today = self._config().now().date()
        with self._state.transaction() as tx:
            usage = tx.undistilled.usage(today)
            yield usage
            tx.undistilled.save_usage(usage)


def _end_of_backoff(failures: int) -> float:
    return time.time() + min(_LONGEST_BACKOFF, _FIRST_BACKOFF * 2.0 ** min(failures - 1, 20))


def _seconds_until(moment: float, longest: float) -> float:
    """The seconds left of a pause. More than `longest` counts as none, since a wrong clock must have set it."""
    left = moment - time.time()
    return left if 0 < left <= longest else 0
