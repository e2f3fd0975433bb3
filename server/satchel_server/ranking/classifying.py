"""Which classifiers go with the embedding model in use."""

import logging

import numpy as np

from satchel_server.classifiers import bundle
from satchel_server.classifiers.bundle import Classifiers
from satchel_server.embedding.embedder import Embedder, Vectors
from satchel_server.store.rebuilding import Rebuilding

logger = logging.getLogger(__name__)

# Fitting embeds every example, which takes minutes and may cost money. A smaller store makes do with words alone.
WORTH_FITTING = 200
_TEXTS_AT_ONCE = 32


class ClassifierSource:
    """Those that come with Satchel; or for another model, those fitted for it once and kept in the database."""

    def __init__(self, rebuilding: Rebuilding) -> None:
        self._rebuilding = rebuilding
        self._fitted: dict[str, Classifiers | None] = {}

    def of(self, embedder: Embedder | None) -> Classifiers:
        if embedder is None:
            return bundle.words_only()
        return bundle.shipped(embedder.name) or self._kept(embedder) or bundle.words_only()

    def fit_if_needed(self, embedder: Embedder) -> None:
        if self.of(embedder).use_vectors or self._rebuilding.memories_stored() < WORTH_FITTING:
            return
        self._fitted.clear()  # Another replica may have fitted them meanwhile.
        if self._kept(embedder):
            return
        from satchel_server.classifiers import fitting  # Most services never need it.

        def embed(texts: list[str]) -> Vectors:
            starts = range(0, len(texts), _TEXTS_AT_ONCE)
            return np.concatenate([embedder.embed_passages(texts[start : start + _TEXTS_AT_ONCE]) for start in starts])

        logger.info("Fitting the classifiers for %s. This happens once.", embedder.name)
        self._rebuilding.keep_classifiers(_version(embedder), fitting.fit(embed).to_bytes())
        self._fitted.clear()

    def forget_fitted(self) -> None:
        self._fitted.clear()

    def _kept(self, embedder: Embedder) -> Classifiers | None:
        version = _version(embedder)
        if version not in self._fitted:
            weights = self._rebuilding.classifiers(version)
            self._fitted[version] = Classifiers.from_bytes(weights) if weights else None
        return self._fitted.get(version)


def _version(embedder: Embedder) -> str:
    return f"{embedder.name}, {embedder.dimension}, {bundle.words_only().version}"
