"""Embeddings from an OpenAI-compatible endpoint."""

from collections.abc import Mapping, Sequence

import numpy as np

from satchel_server.embedding.embedder import Vectors
from satchel_server.errors import ModelError
from satchel_server.remote import Remote

_QUERY_SECONDS = 1.5  # Half of a recall's default deadline, so that there is time left to answer by keyword.
_BATCH_SECONDS = 60
_QUERY_CHARS = 1000
_TOO_MANY = (400, 413, 422, 500)  # What endpoints answer to more texts than they take at once.


class RemoteEmbedder:
    def __init__(self, settings: Mapping[str, str]) -> None:
        self._remote = Remote(settings, "SATCHEL_EMBEDDING", "/embeddings")
        self.name, self.host = self._remote.model, self._remote.host
        self._dimension = 0
        self._batch = 64

    def embed_query(self, text: str) -> Vectors:
        if len(text) > _QUERY_CHARS:
            text = f"{text[: _QUERY_CHARS // 2]} {text[-_QUERY_CHARS // 2 :]}"
        vector: Vectors = self._embed([text], _QUERY_SECONDS)[0]
        return vector

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        """Some endpoints take only a few texts in a request. A size that is refused is halved until one is taken."""
        size, refused = min(self._batch, len(texts)), None
        parts = []
        while texts:
            try:
                parts.append(self._embed(texts[:size], _BATCH_SECONDS))
            except ModelError as error:
                if error.status not in _TOO_MANY or size == 1:
                    raise
                refused, size = error.status, (size + 1) // 2
            else:
                texts = texts[size:]
        # The same texts went through in smaller requests, so it was their number. A 500 may have been chance.
        if refused not in (None, 500):
            self._batch = size
        return np.concatenate(parts)

    def _embed(self, texts: Sequence[str], seconds: float) -> Vectors:
        reply = self._remote.post({"input": list(texts)}, seconds)
        try:
            items = sorted(reply["data"], key=lambda item: item.get("index", 0))
            vectors = np.array([item["embedding"] for item in items], dtype=np.float64)
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
            raise self._remote.foreign_reply() from None
        expected = (len(texts), self._dimension or vectors.shape[1])
        if vectors.shape != expected or not (np.isfinite(lengths).all() and lengths.all()):
            raise self._remote.foreign_reply()
        self._dimension = expected[1]
        unit: Vectors = (vectors / lengths).astype(np.float32)
        return unit
