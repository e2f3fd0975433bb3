"""Whether recall should wait for the service, and the probe that finds a failing one back."""

import threading
from typing import TYPE_CHECKING

from satchel import SatchelError, UnsupportedError, internal
from satchel.models import Query
from satchel.wire import RecallRequest
from satchel_hermes.engine.background import Tasks
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.worker import Worker
from satchel_hermes.service.breaker import Breaker
from satchel_hermes.service.connection import LONGEST_RETRY_AFTER, Connection, Deadline

if TYPE_CHECKING:
    from tenacity import RetryCallState

_FIRST_PAUSE = 0.5
_LONGEST_PAUSE = 10.0


class Availability:
    def __init__(self, config: LiveConfig, connection: Connection, worker: Worker, tasks: Tasks) -> None:
        self._config = config
        self._connection = connection
        self._worker = worker
        self._tasks = tasks
        self._breaker = Breaker()
        self._probing = threading.Lock()

    def is_worth_asking(self) -> bool:
        """False while the service keeps failing."""
        return self._breaker.allows(self._config().route)

    def record(self, *, succeeded: bool) -> None:
        """Note how a search went."""
        self._breaker.record(succeeded)
        if self._breaker.needs_probe():
            self.probe()

    def probe(self) -> None:
        """Keep trying a failing service off the turn, until it is back or nobody is chatting."""
        if self._probing.acquire(blocking=False):
            self._tasks.start(self._probe)

    def try_search(self) -> None:
        """Raise whatever a recall would meet now."""
        settings = self._config().settings
        self._worker.keep_alive(settings.recall_deadline)
        client = self._connection.client(Deadline(settings.recall_deadline), retries=0)
        query = Query(text="ready", spaces=[settings.space], limit=1, wait=0)
        try:
            internal.recall(client, RecallRequest(query=query))
        except UnsupportedError:
            client.search(**dict(query))

    def _probe(self) -> None:
        from tenacity import Retrying, retry_if_exception_type  # Slow to import, and most chats never probe.

        try:
            Retrying(retry=retry_if_exception_type(SatchelError), wait=_pause)(self._probe_once)
        finally:
            self._probing.release()

    def _probe_once(self) -> None:
        if self._breaker.needs_probe() and self._config.home.is_installed():
            self.try_search()
            self._breaker.record(succeeded=True)
            self._worker.wake()


def _pause(attempt: "RetryCallState") -> float:
    """As long as the service asked for, or else a little longer each time."""
    from tenacity import wait_exponential

    error = attempt.outcome.exception() if attempt.outcome else None
    if isinstance(error, SatchelError) and error.retry_after:
        return min(error.retry_after, LONGEST_RETRY_AFTER)
    return wait_exponential(multiplier=_FIRST_PAUSE, exp_base=1.2, max=_LONGEST_PAUSE)(attempt)
