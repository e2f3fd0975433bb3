"""Which classifiers go with the embedding model in use."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from satchel_server.classifiers import bundle
from satchel_server.classifiers.bundle import Classifiers
from satchel_server.embedding.embedder import Embedder
from satchel_server.store.rebuilding import Rebuilding

if TYPE_CHECKING:
    from satchel_server.ranking.classifier_fitting import ClassifierFitting

# Fitting embeds every example, which takes minutes and may cost money. A smaller store makes do with words alone.
WORTH_FITTING = 200


class ClassifierSource:
    """Those that come with Satchel; or for another model, those fitted for it once and kept in the database."""

    def __init__(self, rebuilding: Rebuilding, on_fitted: Callable[[], None] = lambda: None) -> None:
        self._on_fitted = on_fitted
        self._fitting: ClassifierFitting | None = None
        self._rebuilding = rebuilding
        self._fitted: dict[str, Classifiers | None] = {}

    @property
    def activity(self) -> str | None:
        """A sentence for the user, while fitting is under way."""
        fitting = self._fitting
        if fitting is None or fitting.is_over or fitting.problem:
            return None
        return (
            f"Fitting the classifiers for {fitting.model}, which happens once and can take minutes. "
            "Indexing and recall go on meanwhile, and lasting sentences are told by their words alone."
        )

    @property
    def problem(self) -> str | None:
        fitting = self._fitting
        return fitting.problem if fitting else None

    def of(self, embedder: Embedder | None) -> Classifiers:
        if embedder is None:
            return bundle.words_only()
        return bundle.shipped(embedder.name) or self._kept(embedder) or bundle.words_only()

    def fit_if_needed(self, embedder: Embedder) -> None:
        """Begin fitting, without waiting for it. Only one thread calls this."""
        if self.of(embedder).use_vectors or self._rebuilding.memories_stored() < WORTH_FITTING:
            return
        self._fitted.clear()  # Another replica may have fitted them meanwhile.
        if self._kept(embedder):
            self.stop_fitting()
            return
        from satchel_server.ranking.classifier_fitting import ClassifierFitting  # Most services never need it.

        def keep(weights: bytes) -> None:
            self._rebuilding.keep_classifiers(_version(embedder), weights)
            self._fitted.clear()
            self._on_fitted()

        if self._fitting is None:
            self._fitting = ClassifierFitting(embedder, keep)

    def forget_fitted(self) -> None:
        """Call when the model has changed."""
        self.stop_fitting()
        self._fitted.clear()

    def stop_fitting(self) -> None:
        fitting, self._fitting = self._fitting, None
        if fitting:
            fitting.abandon()

    def _kept(self, embedder: Embedder) -> Classifiers | None:
        version = _version(embedder)
        if version not in self._fitted:
            weights = self._rebuilding.classifiers(version)
            self._fitted[version] = Classifiers.from_bytes(weights) if weights else None
        return self._fitted.get(version)


def _version(embedder: Embedder) -> str:
    return f"{embedder.name}, {embedder.dimension}, {bundle.words_only().version}"
