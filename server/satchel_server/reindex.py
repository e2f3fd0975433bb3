"""What `satchel reindex` does: hand a store over to the model that the settings choose."""

import time
from collections.abc import Iterator, Mapping

from satchel_server.embedding.choice import ModelChoice
from satchel_server.errors import ModelError
from satchel_server.index import which_model
from satchel_server.index.loaded_model import BATCH, LoadedModel
from satchel_server.index.model_change import stage_and_swap
from satchel_server.store.base import Store

_POLL_SECONDS = 0.5


class Reindexing:
    """The old vectors serve until the new ones are whole."""

    def __init__(self, store: Store, settings: Mapping[str, str]) -> None:
        self._store = store
        recorded, staged = store.index.model(), store.staging.model()
        self._loaded = LoadedModel(which_model.wanted(ModelChoice(settings), recorded, staged))
        self.model = self._loaded.identity
        if not self.model.fits(store.index.model()):
            store.staging.begin(self.model)
        elif staged:
            store.staging.discard()

    def remaining(self) -> int:
        is_staging = self._store.staging.model() is not None
        return self._store.staging.backlog() if is_staging else self._store.index.unembedded_total()

    def embed(self) -> Iterator[None]:
        """Yields between batches. Services that have this model take their share, and finish if this is stopped."""
        index = self._store.index
        yield from stage_and_swap(self._store.staging, self._loaded)
        while self.model.fits(index.model()):
            if texts := index.unembedded(BATCH):
                index.save_vectors(list(texts), self._loaded.embed(list(texts.values())), made_by=self.model)
            elif index.unembedded_total():
                time.sleep(_POLL_SECONDS)
            else:
                return
            yield
        raise ModelError("The database was given to another model meanwhile. Run one `satchel reindex` at a time.")
