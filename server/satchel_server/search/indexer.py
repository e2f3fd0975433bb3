"""Loads the model and embeds passages, off the path of any request."""

import logging
import threading

from satchel_server.errors import Refusal
from satchel_server.search.embedder import MODEL, Embedder, OnnxEmbedder
from satchel_server.search.index import SearchIndex

logger = logging.getLogger(__name__)

_BATCH = 32
_RETRY_SECONDS = 60


class Indexer:
    def __init__(self, index: SearchIndex) -> None:
        self.embedder: Embedder | None = None
        self.problem: str | None = None
        self.busy = False
        self.tried_loading = threading.Event()
        self._index = index
        self._work = threading.Event()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="satchel-indexer", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._work.set()

    def close(self) -> None:
        self._closing.set()
        self._work.set()
        self._thread.join(timeout=1)

    def _run(self) -> None:
        while not self._closing.is_set():
            self._work.clear()
            try:
                self._catch_up()
            except Exception as error:  # noqa: BLE001 - reported by /v1/account, and tried again.
                self.problem = self._explain(error)
                logger.warning("%s", self.problem)
                self.busy = False
                self.tried_loading.set()
                self._closing.wait((isinstance(error, Refusal) and self._index.poll_seconds) or _RETRY_SECONDS)
            else:
                self._work.wait(self._index.poll_seconds)

    def _catch_up(self) -> None:
        self.embedder = self.embedder or OnnxEmbedder()
        self.problem = None
        self.busy = True
        self.tried_loading.set()
        while not self._closing.is_set() and (texts := self._index.unembedded(_BATCH)):
            self._index.save_vectors(list(texts), self.embedder.embed_passages(list(texts.values())))
        self.busy = False

    def _explain(self, error: Exception) -> str:
        cause = type(error).__name__
        if isinstance(error, Refusal):
            return f"New memories are found by keyword only, until indexing resumes. {error}"
        if self.embedder:
            return f"New memories are found by keyword only, as indexing failed ({cause}). Check the service's disk."
        return (
            f"Search is by keyword only, as the model {MODEL} could not be loaded ({cause}). "
            "Check that the service can reach huggingface.co; it tries again every minute."
        )
