"""All that the rest of the service knows of search."""

import logging
import time
from collections.abc import Mapping
from typing import Literal

from satchel.models import Match, Query
from satchel_server.embedding.choice import Choice
from satchel_server.embedding.embedder import Embedder
from satchel_server.errors import ModelError
from satchel_server.index.base import SearchIndex
from satchel_server.index.indexer import Indexer
from satchel_server.ranking import scoring

logger = logging.getLogger(__name__)

_REST_SECONDS = 10  # How long searches leave an endpoint alone once it has failed one of them.
_REMEMBERED_SECONDS = 300


class SearchEngine:
    def __init__(self, index: SearchIndex, settings: Mapping[str, str]) -> None:
        self._index = index
        self.misconfigured: str | None = None
        try:
            choice = Choice(settings)
        except ModelError as error:
            choice, self.misconfigured = Choice({}), f"Search by meaning cannot start. {error}"
        self.host = choice.host
        self._indexer = Indexer(index, choice)
        self._failure: tuple[float, str] | None = None

    def start(self) -> None:
        """Begin loading the model, without waiting for it."""
        if self.misconfigured:
            self._indexer.tried_loading.set()
        else:
            self._indexer.start()

    def search(self, account: int, query: Query) -> list[Match]:
        self._indexer.tried_loading.wait(min(query.wait, 1) if self.host else query.wait)
        embedder, matches = self._indexer.embedder, None
        if embedder and not self._indexer.mismatch and not self._failed_within(_REST_SECONDS):
            matches = self._by_meaning(embedder, account, query)
        return scoring.search(self._index, None, account, query) if matches is None else matches

    def written(self, account: int) -> None:
        """Called after each committed write."""
        self._indexer.wake()

    def backlog(self, account: int) -> int:
        return self._index.backlog(account)

    @property
    def state(self) -> Literal["ready", "loading", "unavailable"]:
        if self._indexer.embedder:
            return "ready" if self._indexer.fits() else "unavailable"
        return "unavailable" if self.problem else "loading"

    @property
    def problem(self) -> str | None:
        indexer = self._indexer
        return self.misconfigured or indexer.mismatch or indexer.problem or self._failed_within(_REMEMBERED_SECONDS)

    @property
    def busy(self) -> bool:
        """Whether passages are being embedded, which keeps a private service from exiting."""
        return self._indexer.busy

    def close(self) -> None:
        self._indexer.close()

    def _by_meaning(self, embedder: Embedder, account: int, query: Query) -> list[Match] | None:
        """None if the model failed, or if the store went to another model before the search ended."""
        try:
            matches = scoring.search(self._index, embedder, account, query)
        except ModelError as error:
            self._failure = (time.monotonic(), f"The last search was by keyword only. {error}")
            logger.warning("%s", self._failure[1])
            return None
        except Exception:
            if self._indexer.fits():
                raise
            return None
        self._failure = None
        return matches if self._indexer.fits() else None

    def _failed_within(self, seconds: float) -> str | None:
        failure = self._failure
        return failure[1] if failure and time.monotonic() - failure[0] < seconds else None
