"""Loads the model and embeds passages, off the path of any request."""

import logging
import threading
from collections.abc import Callable

import numpy as np

from satchel.errors import SatchelError
from satchel_server.embedding.choice import Choice
from satchel_server.embedding.embedder import Embedder, Vectors
from satchel_server.embedding.probes import SIGNATURE
from satchel_server.errors import ModelError, Refusal
from satchel_server.index.base import SearchIndex, VectorModel

logger = logging.getLogger(__name__)

_BATCH = 32
_RETRY_SECONDS = 60
_SOON_SECONDS = 2
_ATTEMPTS = 3  # How often a passage must fail, while the model works for another text, before it is set aside.
# What an endpoint may answer because of one text. None stands for no answer, or for one that is not a vector.
_REFUSALS = (None, 400, 413, 422, 500)


def identify(embedder: Embedder) -> VectorModel:
    return VectorModel(embedder.name, embedder.embed_passages([SIGNATURE]).astype("<f2").tobytes())


def embed_batch(index: SearchIndex, embedder: Embedder, model: VectorModel) -> int:
    """Embed some of the passages that wait, and return how many."""
    if texts := index.unembedded(_BATCH):
        index.save_vectors(list(texts), _embed(embedder, list(texts.values())), made_by=model)
    return len(texts)


def _embed(embedder: Embedder, texts: list[str]) -> Vectors:
    """A vector for each text. One that the model refuses gets zeros, which leaves it to be found by keyword."""
    for _ in range(_ATTEMPTS if len(texts) == 1 else 1):
        try:
            return embedder.embed_passages(texts)
        except Exception as error:
            if isinstance(error, ModelError) and error.status not in _REFUSALS:
                raise
        embedder.embed_passages([SIGNATURE])  # Raises if the fault is the model's, and not that of these texts.
    if len(texts) == 1:
        logger.warning("The embedding model refuses one passage. It is set aside, and is found by keyword only.")
        return np.zeros((1, embedder.dimension), dtype=np.float32)
    half = len(texts) // 2
    return np.concatenate([_embed(embedder, texts[:half]), _embed(embedder, texts[half:])])


class Indexer:
    """`also` is further work that needs the model. It does one batch, and returns how much that was."""

    def __init__(self, index: SearchIndex, choice: Choice) -> None:
        self.also: Callable[[Embedder], int] = lambda embedder: 0
        self.embedder: Embedder | None = None
        self.problem: str | None = None
        self.mismatch: str | None = None
        self.busy = False
        self.tried_loading = threading.Event()
        self._index = index
        self._choice = choice
        self._model: VectorModel | None = None
        self._failures = 0  # In a row.
        self._work = threading.Event()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="satchel-indexer", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._work.set()

    def fits(self) -> bool:
        """Whether the store's vectors are this model's, which another process may change at any time."""
        ours, recorded = self._model, self._index.model() if self._model else None
        if ours is None or recorded is None:
            return False
        mismatch = None if ours.fits(recorded) else _mismatch(ours, recorded)
        if mismatch != self.mismatch:
            self.mismatch = mismatch
            logger.warning("%s", mismatch or "The stored vectors are now those of this service's model.")
            self.wake()
        return mismatch is None

    def close(self) -> None:
        self._closing.set()
        self._work.set()
        if self._thread.is_alive():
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
                self._closing.wait(self._pause(error))
            else:
                self._work.wait(_SOON_SECONDS if self.mismatch else self._index.poll_seconds)

    def _catch_up(self) -> None:
        if self.embedder is None or self._model is None:
            embedder = self._choice.load()
            model = identify(embedder)
            if not model.fits(self._index.model()):
                self._index.adopt(model)
            self._model, self.embedder = model, embedder
        self.busy = self.problem is None
        self.fits()
        self.tried_loading.set()
        while not self._closing.is_set() and self.fits():
            if not embed_batch(self._index, self.embedder, self._model) + self.also(self.embedder):
                break
            self.problem, self._failures, self.busy = None, 0, True
        if not (self._choice.host and self._failures and self._index.unembedded_total()):
            self.problem, self._failures = None, 0
        self.busy = False

    def _pause(self, error: Exception) -> float:
        self._failures += 1
        if isinstance(error, Refusal):
            return self._index.poll_seconds or _RETRY_SECONDS
        return min(_RETRY_SECONDS, 2.0 ** min(self._failures - 1, 10)) if self._choice.host else _RETRY_SECONDS

    def _explain(self, error: Exception) -> str:
        cause = str(error) if isinstance(error, SatchelError) else f"{type(error).__name__}: check the service's disk."
        if self.embedder:
            return f"New memories are found by keyword only, until indexing resumes. {cause}"
        return f"Search is by keyword only, and the service keeps trying. {cause}"


def _mismatch(ours: VectorModel, recorded: VectorModel) -> str:
    other = "another version of " if (ours.name, ours.dimension) == (recorded.name, recorded.dimension) else ""
    return (
        f"Search is by keyword only: the stored vectors were made by {other}{recorded}, and the service now has "
        f"{ours}. Run `satchel reindex` to rebuild them, or set the service back to that model."
    )
