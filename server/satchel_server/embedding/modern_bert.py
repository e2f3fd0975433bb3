"""The multilingual model's encoder, a ModernBERT, in NumPy. `modern_bert_graph` is the same for ONNX Runtime."""

import math
from collections.abc import Mapping

import numpy as np

from satchel_server.embedding.embedder import MAX_TOKENS, Vectors

LAYERS = 12
HEADS = 12
HEAD_WIDTH = 32
WIDTH = HEADS * HEAD_WIDTH
EPSILON = 1e-5
ROTATION_BASES = {"global": 150_000.0, "local": 160_000.0}
_LOCAL_REACH = 64


def scope_of(layer: int) -> str:
    """In every third layer a token attends to all others. In the rest, only to those near it."""
    return "local" if layer % 3 else "global"


def local_mask(length: int) -> Vectors:
    """What a local layer adds to its attention scores."""
    places = np.arange(length)
    return np.where(abs(places[:, None] - places) > _LOCAL_REACH, -1e9, 0).astype(np.float32)


def angles(scope: str) -> Vectors:
    """How far each pair of a head's dimensions is rotated, at each place in a text."""
    speeds = ROTATION_BASES[scope] ** -(np.arange(0, HEAD_WIDTH, 2) / HEAD_WIDTH)
    return np.outer(np.arange(MAX_TOKENS), speeds).astype(np.float32)


class ModernBert:
    def __init__(self, weights: Mapping[str, Vectors]) -> None:
        self._weights = weights
        self._rotations = {scope: (np.cos(angles(scope)), np.sin(angles(scope))) for scope in ROTATION_BASES}

    def __call__(self, words: Vectors) -> Vectors:
        """The last state of each token, from its row of the vocabulary."""
        states = self._normalise("embeddings.norm", words)
        for number in range(LAYERS):
            layer = f"layers.{number}"
            normal = self._normalise(f"{layer}.attn_norm", states) if number else states
            attended = self._attend(self._dense(f"{layer}.attn.Wqkv", normal), scope_of(number))
            states = states + self._dense(f"{layer}.attn.Wo", attended)
            normal = self._normalise(f"{layer}.mlp_norm", states)
            inner, gate = np.split(self._dense(f"{layer}.mlp.Wi", normal), 2, axis=-1)
            states = states + self._dense(f"{layer}.mlp.Wo", _silu(inner) * gate)
        return self._normalise("final_norm", states)

    def _attend(self, projected: Vectors, scope: str) -> Vectors:
        length = len(projected)
        queries, keys, values = projected.reshape(length, 3, HEADS, HEAD_WIDTH).transpose(1, 2, 0, 3)
        scores = self._rotate(queries, scope) @ self._rotate(keys, scope).swapaxes(1, 2) / math.sqrt(HEAD_WIDTH)
        if scope == "local":
            scores += local_mask(length)
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Vectors = shares / shares.sum(axis=-1, keepdims=True) @ values
        return mixed.swapaxes(0, 1).reshape(length, WIDTH)

    def _rotate(self, heads: Vectors, scope: str) -> Vectors:
        cos, sin = (table[: heads.shape[1]] for table in self._rotations[scope])
        first, second = np.split(heads, 2, axis=-1)
        return np.concatenate([first * cos - second * sin, second * cos + first * sin], axis=-1)

    def _dense(self, name: str, states: Vectors) -> Vectors:
        return states @ self._weights[f"{name}.weight"].T

    def _normalise(self, name: str, states: Vectors) -> Vectors:
        centred = states - states.mean(axis=-1, keepdims=True)
        scaled: Vectors = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + EPSILON)
        return scaled * self._weights[f"{name}.weight"]


def _silu(x: Vectors) -> Vectors:
    gated: Vectors = 0.5 * x * (1 + np.tanh(0.5 * x))  # x times its sigmoid, in a form that cannot overflow.
    return gated
