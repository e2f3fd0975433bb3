"""All that the rest of the service knows of search."""

import logging
import time
from collections.abc import Callable, Mapping
from typing import Literal

from satchel.models import Match, Query
from satchel.wire import NearMiss
from satchel_server.embedding import foreground
from satchel_server.embedding.choice import ModelChoice
from satchel_server.embedding.embedder import Embedder
from satchel_server.errors import ModelError, Refusal
from satchel_server.index.indexer import Indexer
from satchel_server.ranking.classifying import ClassifierSource
from satchel_server.ranking.search import Search, Situation
from satchel_server.store.base import Store

logger = logging.getLogger(__name__)

_REST_SECONDS = 10  # How long searches leave an endpoint alone once it has failed one of them.
_REMEMBERED_SECONDS = 300
_REVIEW_SECONDS = 1.5


class SearchEngine:
    def __init__(self, store: Store, settings: Mapping[str, str]) -> None:
        self._store = store
        self.classifiers = ClassifierSource(store.rebuilding, on_fitted=self.wake)
        self.misconfigured: str | None = None
        try:
            choice = ModelChoice(settings)
        except ModelError as error:
            choice, self.misconfigured = ModelChoice({}), f"Search by meaning cannot start. {error}"
        self.host = choice.host
        self._indexer = Indexer(store.index, store.staging, store.latest_messages, choice)
        self._failure: tuple[float, str] | None = None

    def start(self, mark_batch: Callable[[Embedder], int] | None = None) -> None:
        """Begin loading the model, without waiting for it. The indexer's thread calls `mark_batch` too."""
        if mark_batch:
            self._indexer.mark_batch = mark_batch
        if self.misconfigured:
            self._indexer.tried_loading.set()
        else:
            self._indexer.start()

    def search(self, account: int, query: Query, situation: Situation | None = None) -> list[Match]:
        situation = situation or Situation()
        self._indexer.tried_loading.wait(min(query.wait, 1) if self.host else query.wait)
        embedder, matches = self._indexer.serving, None
        if embedder and not self._failed_within(_REST_SECONDS):
            matches = self._by_meaning(embedder, account, query, situation)
            successor = self._indexer.serving
            if matches is None and successor and successor is not embedder:
                matches = self._by_meaning(successor, account, query, situation)
        return self._search(account, None).matches(query, situation) if matches is None else matches

    def near_misses(self, account: int, query: Query, situation: Situation) -> list[NearMiss]:
        """What `search` leaves out of a recall, and why."""
        from satchel_server.ranking.near_misses import NearMissExplainer  # Only the viewer asks.

        embedder = None if self._failed_within(_REST_SECONDS) else self._indexer.serving
        misses = NearMissExplainer(self._store, account, self._search(account, embedder), self.classifiers.of(embedder))
        try:
            return misses.of(query, situation)
        except ModelError as error:
            raise Refusal(503, str(error)) from error

    def wake(self) -> None:
        """Called after each committed write."""
        self._indexer.wake()

    def review(self) -> None:
        """Called before reporting on search, so that the report is up to date."""
        self._indexer.review(_REVIEW_SECONDS)

    def backlog(self, account: int) -> int:
        # In the order in which work passes from one to the next, so that none slips between the counts.
        return self._store.index.backlog(account) + self._indexer.change.backlog(account)

    @property
    def model_change(self) -> str | None:
        return self._indexer.describe_change() or self.classifiers.activity

    @property
    def state(self) -> Literal["ready", "loading", "unavailable"]:
        indexer = self._indexer
        if indexer.fits():
            return "loading" if indexer.is_settling and not indexer.problem else "ready"
        return "unavailable" if self.problem else "loading"

    @property
    def problem(self) -> str | None:
        indexer = self._indexer
        lasting = self.misconfigured or indexer.change.problem or indexer.standing_mismatch or indexer.problem
        return lasting or self._failed_within(_REMEMBERED_SECONDS) or self.classifiers.problem

    @property
    def busy(self) -> bool:
        """Whether texts are being embedded, which keeps a private service from exiting."""
        return self._indexer.busy or self._indexer.change.is_under_way or bool(self.classifiers.activity)

    def close(self) -> None:
        self._indexer.close()
        self.classifiers.stop_fitting()

    def _search(self, account: int, embedder: Embedder | None) -> Search:
        return Search(self._store, account, embedder, self.classifiers.of(embedder))

    def _by_meaning(self, embedder: Embedder, account: int, query: Query, situation: Situation) -> list[Match] | None:
        """None if the model failed, or if the store went to another model before the search ended."""
        try:
            with foreground.searching():
                matches = self._search(account, embedder).matches(query, situation)
                still_serves = self._serves(embedder)
        except ModelError as error:
            self._failure = (time.monotonic(), f"The last search was by keyword only. {error}")
            logger.warning("%s", self._failure[1])
            return None
        except Exception:
            if self._serves(embedder):
                raise
            return None
        self._failure = None
        if self.host:
            self._indexer.review()
        return matches if still_serves else None

    def _serves(self, embedder: Embedder) -> bool:
        return self._indexer.fits() and self._indexer.serving is embedder

    def _failed_within(self, seconds: float) -> str | None:
        failure = self._failure
        return failure[1] if failure and time.monotonic() - failure[0] < seconds else None
