"""What `satchel reindex` does: hand a store over to the model that the settings choose."""

import time
from collections.abc import Iterator, Mapping

from satchel_server.embedding.choice import Choice
from satchel_server.errors import ModelError
from satchel_server.index.base import SearchIndex
from satchel_server.index.indexer import embed_batch, identify

_POLL_SECONDS = 0.5


class Reindexing:
    """The old vectors are dropped only once the new model has loaded and made one of its own."""

    def __init__(self, index: SearchIndex, settings: Mapping[str, str]) -> None:
        self._index = index
        self._embedder = Choice(settings).load()
        self.model = identify(self._embedder)
        index.adopt(self.model, replace=True)

    def embed(self) -> Iterator[None]:
        """Yields between batches. Services that have this model take their share, and finish if this is stopped."""
        while self.model.fits(self._index.model()):
            if not embed_batch(self._index, self._embedder, self.model):
                if not self._index.unembedded_total():
                    return
                time.sleep(_POLL_SECONDS)
            yield
        raise ModelError("The database was given to another model meanwhile. Run one `satchel reindex` at a time.")
