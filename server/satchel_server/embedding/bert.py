"""Runs a BERT encoder from its safetensors file, for the many embedding models that are published without ONNX."""

import json
import math

import numpy as np

from satchel_server.embedding.embedder import LocalEmbedder, OnnxEmbedder, Tokens, Vectors
from satchel_server.embedding.model_files import ModelFiles
from satchel_server.embedding.tensors import floats, map_tensors
from satchel_server.errors import ModelError


class BertEmbedder(LocalEmbedder):
    def __init__(self, files: ModelFiles) -> None:
        config = json.loads(files.config.read_bytes()) if files.config else {}
        kind = config.get("model_type"), config.get("hidden_act"), config.get("position_embedding_type", "absolute")
        if kind != ("bert", "gelu", "absolute"):
            raise ModelError(
                "The embedding model has no ONNX file, and is not a plain BERT, which could do without. "
                "Set SATCHEL_EMBEDDING_MODEL to an ONNX export of it."
            )
        super().__init__(files)
        self._layers, self._heads = config["num_hidden_layers"], config["num_attention_heads"]
        self._epsilon = config["layer_norm_eps"]
        self._weights = {
            name.removeprefix("bert."): floats(tensor) for name, tensor in map_tensors(files.weights).items()
        }

    def _states(self, ids: Tokens) -> Vectors:
        words, places, kinds = (
            self._weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        states = self._normalise("embeddings", words[ids] + places[: len(ids)] + kinds[0])
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            attended = self._dense(f"{layer}.attention.output.dense", self._attend(f"{layer}.attention.self", states))
            states = self._normalise(f"{layer}.attention.output", states + attended)
            inner = _gelu(self._dense(f"{layer}.intermediate.dense", states))
            states = self._normalise(f"{layer}.output", states + self._dense(f"{layer}.output.dense", inner))
        return states

    def _attend(self, name: str, states: Vectors) -> Vectors:
        queries, keys, values = (
            self._dense(f"{name}.{part}", states).reshape(len(states), self._heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = queries @ keys.swapaxes(1, 2) / math.sqrt(keys.shape[-1])
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Vectors = shares / shares.sum(axis=-1, keepdims=True) @ values
        return mixed.swapaxes(0, 1).reshape(states.shape)

    def _dense(self, name: str, states: Vectors) -> Vectors:
        return states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalise(self, name: str, states: Vectors) -> Vectors:
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled: Vectors = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + self._epsilon)
        return scaled * self._weights[f"{name}.LayerNorm.weight"] + self._weights[f"{name}.LayerNorm.bias"]


class DefaultOnNumpy(BertEmbedder):
    """The default model, from the weights that its ONNX file was made of. Their vectors can share a store."""

    name = OnnxEmbedder.name
    dimension = OnnxEmbedder.dimension
    calibration = OnnxEmbedder.calibration


def _gelu(x: Vectors) -> Vectors:
    """The usual approximation, since NumPy has no error function."""
    gated: Vectors = 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))
    return gated
