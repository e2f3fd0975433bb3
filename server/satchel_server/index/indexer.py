"""Loads the model and embeds passages, off the path of any request."""

import logging
import threading
import time
from collections.abc import Callable

from satchel.errors import SatchelError
from satchel_server.embedding.choice import ModelChoice
from satchel_server.embedding.embedder import Embedder
from satchel_server.errors import Refusal
from satchel_server.index import which_model
from satchel_server.index.base import SearchIndex, VectorModel
from satchel_server.index.foreign_writing import LatestMessages
from satchel_server.index.loaded_model import BATCH, DriftError, LoadedModel
from satchel_server.index.model_change import DOWNLOADING, ModelChange
from satchel_server.index.staging import Staging

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 60
_SOON_SECONDS = 2
_VERIFIED_SECONDS = 5  # How long an endpoint is trusted to give the same vectors, before a search has it asked again.


class Indexer:
    """`mark_batch` finds the highlights of some waiting memories, and returns how many those were."""

    def __init__(self, index: SearchIndex, staging: Staging, messages: LatestMessages, choice: ModelChoice) -> None:
        self.mark_batch: Callable[[Embedder], int] = lambda embedder: 0
        self.change = ModelChange(index, staging, messages, choice, done=self.wake)
        self.serving: Embedder | None = None  # The embedder, if it fitted the store when that was last checked.
        self.problem: str | None = None
        self.mismatch: str | None = None
        self.busy = False
        self.tried_loading = threading.Event()
        self._index = index
        self._staging = staging
        self._choice = choice
        self._model: LoadedModel | None = None
        self._loading: ModelChoice | None = None
        self._suspect = False  # Whether an endpoint has failed since it was loaded, and so may have another model.
        self._verified_at = time.monotonic()
        self._failures = 0  # In a row.
        self._has_considered = False  # Whether a change of model is due.
        self._idle = False
        self._review_wanted = False
        self._reviewed = threading.Event()
        self._work = threading.Event()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="satchel-indexer", daemon=True)

    @property
    def embedder(self) -> Embedder | None:
        model = self._model
        return model.embedder if model else None

    @property
    def is_settling(self) -> bool:
        """Whether it is yet to load the model that serves, or to see if a change of model is due."""
        return self._loading is not None or not self._has_considered

    @property
    def standing_mismatch(self) -> str | None:
        """`mismatch`, unless what will end it is under way."""
        return None if self.is_settling or self.change.is_under_way else self.mismatch

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._work.set()

    def review(self, seconds: float = 0) -> None:
        """Have it look for what happens behind its back: an endpoint's new vectors, or a reindex. Waits that long."""
        if self._idle:
            self._reviewed.clear()
            self._review_wanted = True
            self.wake()
            self._reviewed.wait(seconds)

    def fits(self) -> bool:
        """Whether the store's vectors are this model's, which another process may change at any time."""
        following, ours = self.change.model, self._model
        recorded = self._index.model() if ours else None
        if ours is None or recorded is None:
            self.serving = None
            return False
        if following and following.identity.fits(recorded):
            self._model = ours = following
        mismatch = None if ours.identity.fits(recorded) else _mismatch(ours.identity, recorded)
        self.serving = None if mismatch else ours.embedder
        if mismatch != self.mismatch:
            self.mismatch = mismatch
            logger.warning("%s", mismatch or "The stored vectors are now those of this service's model.")
            self.wake()
        return mismatch is None

    def describe_change(self) -> str | None:
        loading = self._loading
        if loading and not self.problem and which_model.needs_download(loading.name):
            return f"{DOWNLOADING} Until then, search is by keyword."
        return self.change.describe()

    def close(self) -> None:
        self._closing.set()
        self._work.set()
        self.change.close()
        if self._thread.is_alive():
            self._thread.join(timeout=1)

    def _run(self) -> None:
        while not self._closing.is_set():
            self._work.clear()
            try:
                self._catch_up()
            except DriftError as error:  # Loaded anew, the model is seen not to fit the store.
                self._loading, self._model, self.serving, self.busy = self._choice, None, None, False
                self._review_wanted = True
                self._closing.wait(self._pause(error) - 1)
            except Exception as error:  # noqa: BLE001 - reported by /v1/account, and tried again.
                self.problem = self._explain(error)
                logger.warning("%s", self.problem)
                self.busy, self._loading, self._suspect = False, None, bool(self._choice.host)
                self.tried_loading.set()
                self._reviewed.set()
                self._closing.wait(self._pause(error))
            else:
                self._idle = True
                self._work.wait(_SOON_SECONDS if self.mismatch else self._index.poll_seconds)
                self._idle = False

    def _catch_up(self) -> None:
        reviewing, self._review_wanted = self._review_wanted, False
        self._load()
        self._verify(reviewing)
        self.fits()
        self.tried_loading.set()
        if reviewing or self.mismatch or not self._has_considered:
            self.change.consider()
            self._has_considered = True
        self.busy = self.problem is None
        if reviewing:
            self._reviewed.set()
        while not self._closing.is_set() and self._do_a_batch():
            self.problem, self._failures, self.busy = None, 0, True
        if not (self._choice.host and self._failures and self._index.unembedded_total()):
            self.problem, self._failures = None, 0
        self.busy = False

    def _load(self) -> None:
        """Load the model that is to serve, unless it is loaded."""
        if self.fits() and not self._suspect:
            return
        choice = which_model.serving(self._choice, self._index.model(), self._staging.model())
        if self._model and self._model.identity.name == choice.name and not self._suspect:
            return
        self._loading = choice
        model = LoadedModel(choice)
        if not model.identity.fits(self._index.model()):
            self._index.adopt(model.identity)
        self._model, self._suspect, self._verified_at = model, False, time.monotonic()
        self.fits()
        self._loading = None

    def _verify(self, reviewing: bool) -> None:
        """See whether an endpoint has changed. While it does not fit the store, it may have changed to fit."""
        unasked = time.monotonic() - self._verified_at
        is_due = reviewing and unasked > _VERIFIED_SECONDS
        may_fit_now = self.mismatch and (reviewing or unasked > _RETRY_SECONDS)
        if self._model and (is_due or may_fit_now):
            self._verified_at = time.monotonic()
            self._model.verify()

    def _do_a_batch(self) -> int:
        change_is_over = self.change.is_over
        model = self._model if self.fits() else None
        done = self._work_with(model) if model else 0
        if change_is_over:  # Only now, when marking has seen the new model, is all the work that it brings in view.
            self.change.forget()
        return done

    def _work_with(self, model: LoadedModel) -> int:
        if texts := self._index.unembedded(BATCH):
            vectors = model.embed(list(texts.values()))
            self.change.consider()  # First, or `sync` could see these done and miss the change that they call for.
            self._index.save_vectors(list(texts), vectors, made_by=model.identity)
        return len(texts) + self.mark_batch(model.embedder)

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
