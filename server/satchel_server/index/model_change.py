"""Moves a running service's store to another model, on a thread of its own, while the old vectors serve.

Its progress is all in the database, so a service that is killed goes on where it was.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator

from satchel.errors import SatchelError
from satchel_server.embedding.choice import ModelChoice
from satchel_server.embedding.model_files import DEFAULT_MODEL, MULTILINGUAL_DOWNLOAD_MB, MULTILINGUAL_MODEL
from satchel_server.errors import ModelError
from satchel_server.index import which_model
from satchel_server.index.base import SearchIndex
from satchel_server.index.foreign_writing import ForeignWriting, LatestMessages
from satchel_server.index.loaded_model import BATCH, LoadedModel
from satchel_server.index.staging import Staging

logger = logging.getLogger(__name__)

DOWNLOADING = f"Downloading the multilingual model from huggingface.co ({MULTILINGUAL_DOWNLOAD_MB} MB)."

_FIRST_PAUSE_SECONDS = 5
_LONGEST_PAUSE_SECONDS = 600
_COUNT_STANDS_SECONDS = 2  # Counting reads every passage, and `sync` asks ten times a second.


def stage_and_swap(staging: Staging, model: LoadedModel) -> Iterator[None]:
    """Carry through a change that has begun. Yields between batches, and ends early if the change is given up."""
    while model.identity.fits(staging.model()) and (texts := staging.take(BATCH)):
        staging.save(list(texts), model.embed(list(texts.values())), model.identity)
        yield
    staging.swap(model.identity)


class ModelChange:
    """`done` is called when a change is over."""

    def __init__(
        self,
        index: SearchIndex,
        staging: Staging,
        messages: LatestMessages,
        choice: ModelChoice,
        done: Callable[[], None],
    ) -> None:
        self.target: ModelChoice | None = None
        self.model: LoadedModel | None = None  # The target's, once it has loaded.
        self.problem: str | None = None
        self.is_over = False
        self._index = index
        self._staging = staging
        self._foreign_writing = ForeignWriting(messages)
        self._choice = choice
        self._done = done
        self._counts: dict[int, tuple[float, int]] = {}
        self._closing = False
        self._end_pause = threading.Event()

    @property
    def is_under_way(self) -> bool:
        return self.target is not None and self.problem is None

    def consider(self) -> None:
        """Start a change if one is due. Only one thread calls this."""
        if self.target is None and (target := self._due()):
            self.target = target
            threading.Thread(target=self._run, args=(target,), name="satchel-model-change", daemon=True).start()
        elif self.problem and self._has_arrived():  # Another process has finished it.
            self.problem = None
            self._end_pause.set()

    def forget(self) -> None:
        """Be ready for another change, once this one `is_over`."""
        self.is_over = False
        self.model = self.problem = self.target = None

    def describe(self) -> str | None:
        target = self.target
        if target is None or self.problem:
            return None
        if self.model is None and which_model.needs_download(target.name):
            return f"{DOWNLOADING} Every passage is then embedded again. Recall goes on meanwhile."
        return f"Embedding every passage again, with {target.name}. Recall goes on meanwhile."

    def backlog(self, account: int) -> int:
        """How many of the account's passages the change has yet to embed. It is not 0 until the change is over."""
        if not self.is_under_way:
            return 0
        counted_at, count = self._counts.get(account, (None, 0))
        if counted_at is None or time.monotonic() - counted_at > _COUNT_STANDS_SECONDS:
            count = self._staging.backlog(account)
            self._counts[account] = (time.monotonic(), count)
        return max(count, 1)

    def close(self) -> None:
        self._closing = True
        self._end_pause.set()

    def _has_arrived(self) -> bool:
        recorded, target = self._index.model(), self.target
        return bool(recorded and target and recorded.name == target.name and not self._staging.model())

    def _due(self) -> ModelChoice | None:
        recorded, staged = self._index.model(), self._staging.model()
        wanted = which_model.wanted(self._choice, recorded, staged)
        if staged and staged.name == wanted.name:
            return wanted
        if self._choice.is_named or recorded is None or recorded.name != DEFAULT_MODEL:
            return None
        if wanted.name == MULTILINGUAL_MODEL or (self._choice.is_automatic and self._foreign_writing.is_found()):
            return ModelChoice.of(MULTILINGUAL_MODEL)
        return None

    def _run(self, target: ModelChoice) -> None:
        logger.info("Changing the embedding model to %s.", target.name)
        pause = _FIRST_PAUSE_SECONDS
        while not self._closing:
            try:
                self._change(target)
                break
            except Exception as error:  # noqa: BLE001 - reported by /v1/account, and tried again.
                self.model, self.problem = None, _explain(target, error)
                logger.warning("%s", self.problem)
            self._end_pause.wait(pause)
            self._end_pause.clear()
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
        self.is_over = True
        self._done()

    def _change(self, target: ModelChoice) -> None:
        self.model = model = LoadedModel(target)
        if not self._choice.is_named and target.name == MULTILINGUAL_MODEL and not self._has_arrived():
            self._staging.begin(model.identity)
        staged = self._staging.model()
        if staged and staged.name == target.name and not model.identity.fits(staged):
            raise ModelError("It was begun with another version of that model. Run `satchel reindex` again.")
        for _ in stage_and_swap(self._staging, model):
            self.problem = None
            if self._closing:
                return


def _explain(target: ModelChoice, error: Exception) -> str:
    cause = str(error) if isinstance(error, SatchelError) else f"{type(error).__name__}: check the service's disk."
    return f"The change to {target.name} is held up, and the service keeps trying. {cause}"
