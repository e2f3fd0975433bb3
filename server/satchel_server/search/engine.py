"""All that the rest of the service knows of search."""

from typing import Literal

from satchel.models import Match, Query
from satchel_server.search import ranking
from satchel_server.search.index import SearchIndex
from satchel_server.search.indexer import Indexer


class SearchEngine:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self._indexer = Indexer(index)

    def start(self) -> None:
        """Begin loading the model, without waiting for it."""
        self._indexer.start()

    def search(self, account: int, query: Query) -> list[Match]:
        self._indexer.tried_loading.wait(query.wait)
        return ranking.search(self._index, self._indexer.embedder, account, query)

    def written(self, account: int) -> None:
        """Called after each committed write."""
        self._indexer.wake()

    def backlog(self, account: int) -> int:
        return self._index.backlog(account)

    @property
    def state(self) -> Literal["ready", "loading", "unavailable"]:
        if self._indexer.embedder:
            return "ready"
        return "unavailable" if self._indexer.problem else "loading"

    @property
    def problem(self) -> str | None:
        return self._indexer.problem

    @property
    def busy(self) -> bool:
        """Whether passages are being embedded, which keeps a private service from exiting."""
        return self._indexer.busy

    def close(self) -> None:
        self._indexer.close()
