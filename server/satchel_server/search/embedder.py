"""Sentence embeddings on the CPU. The libraries are slow to import, so they load with the model."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.floating[Any]]

MODEL = "Xenova/all-MiniLM-L6-v2"
_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
_MAX_TOKENS = 256


@dataclass(frozen=True)
class Calibration:
    """How to read a model's cosines. Ranking works on the scale of the default model, whose values these are."""

    unrelated: float = 0.08  # The median cosine of a question with a passage on another subject.
    related: float = 0.50  # The median cosine of a question with a passage that answers it.
    foreign: float = 0.35  # As `unrelated`, when both are in one language other than English, in Latin letters.
    multilingual: bool = False  # Whether it reads other scripts at all.

    def standardise(self, cosines: Vectors, *, english: bool = True) -> Vectors:
        unrelated = self.unrelated if english else self.foreign
        stretch = (Calibration.related - Calibration.unrelated) / (self.related - self.unrelated)
        return Calibration.unrelated + (cosines - unrelated) * stretch


class Embedder(Protocol):
    """Threads share one embedder. Its vectors have length 1."""

    name: str
    dimension: int
    calibration: Calibration

    def embed_query(self, text: str) -> Vectors: ...

    def embed_passages(self, texts: Sequence[str]) -> Vectors: ...


def model_files() -> list[Path]:
    """The tokenizer and the weights: from the local cache if they are there, and otherwise downloaded."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = {name: try_to_load_from_cache(MODEL, name) for name in _FILES}
    return [Path(path if isinstance(path, str) else hf_hub_download(MODEL, name)) for name, path in cached.items()]


class OnnxEmbedder:
    name = MODEL
    dimension = 384
    calibration = Calibration()

    def __init__(self) -> None:
        tokenizer_file, weights_file = model_files()
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Each call stays on its caller's thread, so an import takes one core and a query never queues behind it.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(weights_file), options, providers=["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(str(tokenizer_file))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()

    def embed_query(self, text: str) -> Vectors:
        tokens = self._tokenizer.encode(text).ids
        if len(tokens) > _MAX_TOKENS:
            tokens = [*tokens[: _MAX_TOKENS // 2], *tokens[-_MAX_TOKENS // 2 :]]
        ids = np.array([tokens], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector: Vectors = self._session.run(None, inputs)[0][0].sum(axis=0)
        vector /= np.linalg.norm(vector)
        return vector

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        # One at a time: in a batch, 8-bit arithmetic would make each vector depend a little on the others.
        return np.stack([self.embed_query(text) for text in texts])
