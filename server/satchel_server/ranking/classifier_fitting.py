"""Fits the classifiers for a model on a thread of its own. That takes minutes, and indexing goes on meanwhile."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import numpy as np

from satchel.errors import SatchelError
from satchel_server.classifiers import fitting
from satchel_server.embedding.embedder import Embedder, Vectors
from satchel_server.errors import frames_of

logger = logging.getLogger(__name__)

T = TypeVar("T")

_TEXTS_AT_ONCE = 32
_FIRST_PAUSE_SECONDS = 2
_LONGEST_PAUSE_SECONDS = 600


class _AbandonedError(Exception):
    pass


class ClassifierFitting:
    """`keep` is given the weights. A step that fails is tried again, so that no example is paid for twice."""

    def __init__(self, embedder: Embedder, keep: Callable[[bytes], None]) -> None:
        self.model = embedder.name
        self.problem: str | None = None
        self.is_over = False
        self._embedder = embedder
        self._keep = keep
        self._abandoned = threading.Event()
        threading.Thread(target=self._run, name="satchel-fitting", daemon=True).start()

    def abandon(self) -> None:
        self._abandoned.set()

    def _run(self) -> None:
        logger.info("Fitting the classifiers for %s. This happens once.", self.model)
        with suppress(_AbandonedError):
            weights = self._retry(lambda: fitting.fit(self._embed).to_bytes())
            self._retry(partial(self._keep, weights))
        self.is_over = True

    def _embed(self, texts: list[str]) -> Vectors:
        batches = (texts[start : start + _TEXTS_AT_ONCE] for start in range(0, len(texts), _TEXTS_AT_ONCE))
        return np.concatenate([self._retry(partial(self._embedder.embed_passages, batch)) for batch in batches])

    def _retry(self, step: Callable[[], T]) -> T:
        """Try `step` until it works, or the fitting is abandoned."""
        pause = _FIRST_PAUSE_SECONDS
        while not self._abandoned.is_set():
            try:
                result = step()
            except _AbandonedError:
                break
            except Exception as error:  # noqa: BLE001 - reported by /v1/account, and tried again.
                cause = str(error) if isinstance(error, SatchelError) else f"It failed with {type(error).__name__}."
                self.problem = (
                    f"Fitting the classifiers for {self.model} is held up, and the service keeps trying. {cause}"
                )
                logger.warning("%s%s", self.problem, frames_of(error))
                self._abandoned.wait(pause)
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
            else:
                self.problem = None
                return result
        raise _AbandonedError
