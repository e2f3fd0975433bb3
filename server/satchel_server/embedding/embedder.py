"""Sentence embeddings on the CPU. The libraries are slow to import, so they load with the model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from satchel_server.embedding import foreground
from satchel_server.embedding.model_files import DEFAULT_MODEL, ModelFiles, model_files
from satchel_server.embedding.runtime import cached_model_session, onnx_session

Vectors = NDArray[np.floating[Any]]
Tokens = NDArray[np.int64]

MAX_TOKENS = 256


@dataclass(frozen=True)
class Calibration:
    """How to read a model's cosines. Ranking works on the scale of the default model, whose values these are."""

    unrelated: float = 0.08  # The median cosine of a question with a passage on another subject.
    related: float = 0.50  # The median cosine of a question with a passage that answers it.
    foreign: float = 0.35  # As `unrelated`, when both are in one language other than English, in Latin letters.
    multilingual: bool = False  # Whether it reads other scripts at all.

    def standardise(self, cosines: Vectors, *, english: bool = True) -> Vectors:
        unrelated = self.unrelated if english else self.foreign
        return Calibration.unrelated + (cosines - unrelated) * self.stretch

    @property
    def stretch(self) -> float:
        return (Calibration.related - Calibration.unrelated) / (self.related - self.unrelated)


class Embedder(Protocol):
    """Threads share one embedder. Its vectors have length 1."""

    name: str
    dimension: int
    calibration: Calibration

    def embed_query(self, text: str) -> Vectors: ...

    def embed_passages(self, texts: Sequence[str]) -> Vectors: ...


def clipped(tokens: list[int]) -> Tokens:
    """The start and the end of a text that is too long for a model."""
    if len(tokens) > MAX_TOKENS:
        tokens = [*tokens[: MAX_TOKENS // 2], *tokens[-MAX_TOKENS // 2 :]]
    return np.array(tokens, dtype=np.int64)


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


class LocalEmbedder(ABC):
    def __init__(self, files: ModelFiles) -> None:
        from tokenizers import Tokenizer

        self._pooled_token = files.pooled_token()
        tokenizer = Tokenizer.from_file(str(files.tokenizer))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()

    @abstractmethod
    def _states(self, ids: Tokens) -> Vectors:
        """A row for each token, or one for the whole text."""

    def embed_query(self, text: str) -> Vectors:
        states = self._states(clipped(self._tokenizer.encode(text).ids))
        vector: Vectors = states.sum(axis=0) if self._pooled_token is None else states[self._pooled_token]
        vector /= np.linalg.norm(vector)
        return vector

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        # One at a time: in a batch, 8-bit arithmetic would make each vector depend a little on the others.
        return np.stack([self.embed_query(text) for text in foreground.giving_way(texts)])


class OnnxEmbedder(LocalEmbedder):
    """These attributes are the default model's. `choice` measures those of any other."""

    name = DEFAULT_MODEL
    dimension = 384
    calibration = Calibration()

    def __init__(self, files: ModelFiles | None = None) -> None:
        open_session = onnx_session if files else cached_model_session
        files = files or model_files()
        self._session = open_session(files.weights)
        self._inputs = [needed.name for needed in self._session.get_inputs()]
        super().__init__(files)

    def _states(self, ids: Tokens) -> Vectors:
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Vectors = self._session.run(None, {name: inputs[name][None] for name in self._inputs})[0][0]
        return np.atleast_2d(states)
