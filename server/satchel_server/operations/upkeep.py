"""Keeps the index in order, on a thread of its own. Search goes on meanwhile."""

import logging
import threading
from collections.abc import Callable, Iterator
from itertools import groupby

from satchel_server.errors import Refusal, frames_of, unless_erased
from satchel_server.index import terms
from satchel_server.store.base import Store

logger = logging.getLogger(__name__)

_BATCH = 200
_ROUND_SECONDS = 2
_STEP_SECONDS = 0.02  # Long enough for whoever waits for a lock to take it.
_RETRY_SECONDS = 15


class Upkeep:
    """Renews the terms that another version made, and then gives the index its turn every few seconds."""

    def __init__(self, store: Store, on_renewed: Callable[[], None]) -> None:
        self.busy = False
        self.problem: str | None = None
        self._store = store
        self._on_renewed = on_renewed
        self._terms_are_current = False
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="satchel-upkeep", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join(timeout=1)

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                for _ in self._round():
                    self.busy = True
                    if self._closing.wait(_STEP_SECONDS):
                        return
                self.problem = None
            except Exception as error:  # noqa: BLE001 - reported by /v1/account, and tried again.
                self.problem = f"The index cannot be brought up to date. {_cause(error)}"
                logger.warning("%s%s", self.problem, frames_of(error))
            self.busy = False
            self._closing.wait(_RETRY_SECONDS if self.problem else _ROUND_SECONDS)

    def _round(self) -> Iterator[None]:
        rebuilding = self._store.rebuilding
        if not self._terms_are_current:
            rebuilding.require_terms(terms.VERSION)
            while self._renew_batch():
                yield from self._store.index.upkeep()
                yield
            self._terms_are_current = True
        else:  # Not in the first round, which is when the first recall is waiting for the processor.
            yield from self._store.index.upkeep()

    def _renew_batch(self) -> bool:
        """Whether there may be more to renew."""
        rebuilding = self._store.rebuilding
        batch = rebuilding.with_old_terms(_BATCH)
        for account, memories in groupby(batch, lambda memory: memory[0]):
            found = self._store.by_number([number for _, number in memories])
            with unless_erased(), self._store.transaction(account, found.values()) as transaction:
                transaction.renew_terms(list(found))
        rebuilding.reach_in_terms(batch[-1][1] if batch else None)
        self._on_renewed()
        return bool(batch)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.strerror}: check the service's disk."
    return str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: check the service's log."
