"""The parts of a running service."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from satchel.distilling import Messages
from satchel.models import Memory
from satchel_server.errors import ModelError, Refusal
from satchel_server.highlights.marking import Marking
from satchel_server.operations.counts import RecentCounts
from satchel_server.operations.upkeep import Upkeep
from satchel_server.ranking.engine import SearchEngine
from satchel_server.store.base import Store
from satchel_server.store.transaction import Transaction

if TYPE_CHECKING:
    from satchel_server.highlights.distill.distiller import Distiller
    from satchel_server.highlights.distill.leasing import Leasing


class Service:
    """The store, the search engine and the distiller.

    `settings` are the SATCHEL_ variables that choose the models. A model that is set up wrongly is left out.
    """

    def __init__(self, store: Store, settings: Mapping[str, str]) -> None:
        self.store = store
        self.search = SearchEngine(store, settings)
        self._upkeep = Upkeep(store, self.search.wake)
        self.distiller: Distiller | None = None
        self.misconfigured: str | None = None
        if any(settings.get(f"SATCHEL_LLM_{name}", "").strip() for name in ("URL", "MODEL")):
            from satchel_server.highlights.distill import distiller  # A service without it starts sooner.

            try:
                self.distiller = distiller.Distiller(store, self.search, settings)
            except ModelError as error:
                self.misconfigured = f"Distilling cannot start. {error}"
        self._backlogs = RecentCounts(self._count_backlog)
        self._requests = 0
        self._last_active = time.monotonic()

    def start(self) -> None:
        self.search.start(Marking(self.store, self.search.classifiers).mark_batch)
        self._upkeep.start()
        if self.distiller:
            self.distiller.start()

    @cached_property
    def leasing(self) -> "Leasing":
        from satchel_server.highlights.distill.leasing import Leasing  # Most services are never asked.

        return Leasing(self.store, has_model=self.distiller is not None)

    def stored(self, transaction: Transaction, account: int, imported: Collection[str], memory: Memory) -> None:
        if self.distiller and memory.id not in imported:
            self.distiller.owe(transaction, account, memory)

    def queue(self, account: int, messages: Messages) -> int:
        if self.distiller is None:
            raise Refusal(409, self.misconfigured or "The service has no language model of its own.")
        with self.writing(account) as transaction:
            return self.distiller.queue(transaction, account, messages)

    def reflect(self, account: int, spaces: list[str]) -> list[Memory]:
        if self.distiller is None:
            cure = "Set SATCHEL_LLM_URL and SATCHEL_LLM_MODEL for the service; for a private one, in the home's .env."
            raise Refusal(409, self.misconfigured or f"Reflecting needs a language model. {cure}")
        return self.distiller.reflect(account, spaces)

    def backlog(self, account: int) -> int:
        """How many of the account's passages wait for a vector, or memories for highlights or terms if that is more."""
        return self._backlogs.of(account)

    def _count_backlog(self, account: int) -> int:
        return max(self.search.backlog(account), self.store.rebuilding.backlog(account))

    def problem(self, account: int) -> str | None:
        distilling = self.distiller.problem(account) if self.distiller else self.misconfigured
        return " ".join(filter(None, [self.search.problem, self._upkeep.problem, distilling])) or None

    @property
    def sends_text_to(self) -> list[str]:
        hosts = [self.search.host] if self.search.host else []
        if self.distiller and self.distiller.model.host not in hosts:
            hosts.append(self.distiller.model.host)
        return hosts

    @contextmanager
    def writing(self, account: int, upcoming: Iterable[Memory] = ()) -> Iterator[Transaction]:
        try:
            with self.store.transaction(account, upcoming) as transaction:
                yield transaction
        finally:  # Erasing can fail after the commit.
            self.search.wake()
            if self.distiller:
                self.distiller.wake()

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
        busy = self._requests or self.search.busy or self._upkeep.busy or (self.distiller and self.distiller.busy)
        return 0 if busy else time.monotonic() - self._last_active

    def close(self) -> None:
        if self.distiller:
            self.distiller.close()
        self._upkeep.close()
        self.search.close()
        self.store.close()
