"""The parts of a running service."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from satchel_server.search.engine import SearchEngine
from satchel_server.store.base import Store, Transaction


class Service:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.search = SearchEngine(store.index)
        self._requests = 0
        self._last_active = time.monotonic()

    def start(self) -> None:
        self.search.start()

    @contextmanager
    def writing(self, account: int) -> Iterator[Transaction]:
        try:
            with self.store.transaction(account) as transaction:
                yield transaction
        finally:  # Erasing can fail after the commit.
            self.search.written(account)

    @contextmanager
    def answering(self) -> Iterator[None]:
        """Counts a request as activity. Only the event loop calls this."""
        self._requests += 1
        try:
            yield
        finally:
            self._requests -= 1
            self._last_active = time.monotonic()

    @property
    def idle_seconds(self) -> float:
        return 0 if self._requests or self.search.busy else time.monotonic() - self._last_active

    def close(self) -> None:
        self.search.close()
        self.store.close()
