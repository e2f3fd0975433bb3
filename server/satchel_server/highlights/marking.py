"""Works through the memories that wait to be marked, between the indexer's batches."""

from collections.abc import Callable

from satchel_server.embedding.embedder import Embedder
from satchel_server.embedding.probes import SIGNATURE
from satchel_server.errors import ModelError, unless_erased
from satchel_server.highlights import marker
from satchel_server.highlights.merging import Merging
from satchel_server.index.loaded_model import ATTEMPTS, REFUSALS
from satchel_server.ranking.classifying import ClassifierSource
from satchel_server.store.base import Store
from satchel_server.store.highlights import BEFORE_ALL_SPACES, HighlightRow, Unmarked

_BATCH = 32


class Marking:
    def __init__(self, store: Store, classifiers: ClassifierSource) -> None:
        self._store = store
        self._classifiers = classifiers
        self._embedder: Embedder | None = None
        self._version = ""
        self._is_turn_of_latest = False
        self._last_in_turn = BEFORE_ALL_SPACES

    def mark_batch(self, embedder: Embedder) -> int:
        """Mark some of the memories that wait, and return how many."""
        if embedder is not self._embedder:  # Under the same name too, a new model has the store drop what it had.
            self._embedder, self._version = embedder, ""
            self._classifiers.forget_fitted()
        self._classifiers.fit_if_needed(embedder)
        classifiers = self._classifiers.of(embedder)
        version = f"{marker.VERSION}, {embedder.name}, {classifiers.version}, {classifiers.use_vectors}"
        if version != self._version:
            self._store.rebuilding.require_highlights(version)
            self._version = version
        built_in = marker.Marker(self._store, embedder, classifiers)
        if batch := self._next_batch():
            with unless_erased():
                self._mark(embedder, built_in, Merging(self._store, embedder, classifiers), batch)
        return len(batch)

    def _next_batch(self) -> list[Unmarked]:
        """From the space that was written to last, and from each space in turn, so that an import holds up no other."""
        self._is_turn_of_latest = not self._is_turn_of_latest
        if self._is_turn_of_latest:
            return self._store.rebuilding.unmarked(_BATCH)
        batch = self._store.rebuilding.unmarked(_BATCH, after=self._last_in_turn)
        if batch:
            self._last_in_turn = (batch[0].account, batch[0].memory.space)
        return batch

    def _mark(self, embedder: Embedder, built_in: marker.Marker, merging: Merging, batch: list[Unmarked]) -> None:
        unsaved: list[tuple[Unmarked, list[HighlightRow]]] = []
        for waiting in batch:
            found = _highlights(embedder, built_in, merging, waiting)
            may_replace = any(highlight.effect or highlight.always for highlight in found)
            if may_replace and any(earlier for _, earlier in unsaved):
                self._save(unsaved)  # Only stored highlights can be found and replaced.
                found = _highlights(embedder, built_in, merging, waiting)
            unsaved.append((waiting, found))
        self._save(unsaved)

    def _save(self, unsaved: list[tuple[Unmarked, list[HighlightRow]]]) -> None:
        with self._store.transaction(unsaved[0][0].account) as transaction:
            for waiting, found in unsaved:
                transaction.mark(waiting, found)
        unsaved.clear()


def _highlights(embedder: Embedder, built_in: marker.Marker, merging: Merging, waiting: Unmarked) -> list[HighlightRow]:
    """A memory that the embedding model refuses gets none. If it refuses a cue, the built-in highlights stay."""
    found = _unless_refused(embedder, lambda: built_in.highlights(waiting))
    if found is None:
        return []
    merged = _unless_refused(embedder, lambda: merging.with_marks(waiting, found))
    return found if merged is None else merged


def _unless_refused(embedder: Embedder, find: Callable[[], list[HighlightRow]]) -> list[HighlightRow] | None:
    """None if the embedding model keeps failing on these texts while it works for another."""
    for _ in range(ATTEMPTS):
        try:
            return find()
        except ModelError as error:
            if error.status not in REFUSALS:
                raise
        embedder.embed_passages([SIGNATURE])  # Raises if the fault is the model's, and not that of these texts.
    return None
