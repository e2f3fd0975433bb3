"""Embeddings from an OpenAI-compatible endpoint."""

from collections.abc import Mapping, Sequence

import numpy as np

from satchel_server.embedding.embedder import Vectors
from satchel_server.remote import Remote

_QUERY_SECONDS = 1.5  # Half of a recall's default deadline, so that there is time left to answer by keyword.
_BATCH_SECONDS = 60
_QUERY_CHARS = 1000


class RemoteEmbedder:
    def __init__(self, settings: Mapping[str, str]) -> None:
        self._remote = Remote(settings, "SATCHEL_EMBEDDING", "/embeddings")
        self.name, self.host = self._remote.model, self._remote.host
        self._dimension = 0

    def embed_query(self, text: str) -> Vectors:
        if len(text) > _QUERY_CHARS:
            text = f"{text[: _QUERY_CHARS // 2]} {text[-_QUERY_CHARS // 2 :]}"
        vector: Vectors = self._embed([text], _QUERY_SECONDS)[0]
        return vector

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return self._embed(texts, _BATCH_SECONDS)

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
