"""Sentence embeddings on the CPU. The libraries are slow to import, so they load with the model."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

MODEL = "Xenova/all-MiniLM-L6-v2"
_FILES = ("tokenizer.json", "onnx/model.onnx")
_MAX_TOKENS = 256


def model_files() -> list[Path]:
    """The tokenizer and the weights: from the local cache if they are there, and otherwise downloaded."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = {name: try_to_load_from_cache(MODEL, name) for name in _FILES}
    return [Path(path if isinstance(path, str) else hf_hub_download(MODEL, name)) for name, path in cached.items()]


class Embedder:
    def __init__(self) -> None:
        tokenizer, weights = model_files()
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        definition = Tokenizer.from_file(str(tokenizer))
        definition.padding = definition.truncation = None
        self._tokenizer = definition.compile()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A unit vector for each text."""
        return np.stack([self._embed(text) for text in texts])

    def _embed(self, text: str) -> NDArray[np.float32]:
        tokens = self._tokenizer.encode(text).ids
        ids = np.array([tokens[:_MAX_TOKENS]], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        vector /= np.linalg.norm(vector)
        return vector
