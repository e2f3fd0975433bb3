"""Renews the terms of a store that another version indexed. Search goes on meanwhile, with the old terms."""

import logging
import threading
from collections.abc import Callable
from itertools import groupby

from satchel_server.errors import Refusal, unless_erased
from satchel_server.index import terms
from satchel_server.store.base import Store

logger = logging.getLogger(__name__)

_BATCH = 100
_RETRY_SECONDS = 5


class TermRenewal:
    def __init__(self, store: Store, on_renewed: Callable[[], None]) -> None:
        self.busy = False
        self.problem: str | None = None
        self._store = store
        self._on_renewed = on_renewed
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="satchel-terms", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join(timeout=1)

    def _run(self) -> None:
        while not self._closing.is_set():
            try:
                self.busy = self._renew_batch()
            except Exception as error:  # noqa: BLE001 - reported by /v1/account, and tried again.
                cause = (
                    str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: check the service's log."
                )
                self.busy, self.problem = False, f"Older memories cannot be indexed anew. {cause}"
                logger.warning("%s", self.problem)
                self._closing.wait(_RETRY_SECONDS)
                continue
            self.problem = None
            if not self.busy:
                return

    def _renew_batch(self) -> bool:
        """Whether there may be more to renew."""
        rebuilding = self._store.rebuilding
        rebuilding.require_terms(terms.VERSION)
        batch = rebuilding.with_old_terms(_BATCH)
        for account, memories in groupby(batch, lambda memory: memory[0]):
            found = self._store.by_number([number for _, number in memories])
            with unless_erased(), self._store.transaction(account, found.values()) as transaction:
                transaction.renew_terms(list(found))
        rebuilding.reach_in_terms(batch[-1][1] if batch else None)
        self._on_renewed()
        return bool(batch)
