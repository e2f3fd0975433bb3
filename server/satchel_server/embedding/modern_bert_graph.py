"""Writes `modern_bert` as an ONNX graph with 8-bit weights, which is faster and takes less memory."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from satchel_server.embedding.embedder import Vectors
from satchel_server.embedding.modern_bert import (
    EPSILON,
    HEAD_WIDTH,
    HEADS,
    LAYERS,
    ROTATION_BASES,
    WIDTH,
    angles,
    scope_of,
)

_LARGEST_WEIGHT = 63  # With 127, sums of products overflow on x86 processors that lack VNNI.
_CONTRIBUTED = ("DynamicQuantizeMatMul", "FusedMatMul", "RotaryEmbedding")  # ONNX Runtime's own operators.


def quantized_graph(weights: Mapping[str, Vectors]) -> bytes:
    """A graph from `words` and `local_mask` to the last state of each token."""
    graph = _Graph(weights)
    states = graph.normalise("embeddings.norm", "words")
    for number in range(LAYERS):
        layer = f"layers.{number}"
        normal = graph.normalise(f"{layer}.attn_norm", states) if number else states
        attended = graph.attend(graph.dense(f"{layer}.attn.Wqkv", normal), scope_of(number))
        states = graph.node("Add", states, graph.dense(f"{layer}.attn.Wo", attended))
        normal = graph.normalise(f"{layer}.mlp_norm", states)
        inner, gate = graph.split(graph.dense(f"{layer}.mlp.Wi", normal), 2, axis=1)
        silu = graph.node("Mul", inner, graph.node("Sigmoid", inner))
        states = graph.node("Add", states, graph.dense(f"{layer}.mlp.Wo", graph.node("Mul", silu, gate)))
    return graph.serialise(graph.normalise("final_norm", states))


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Mapping[str, Vectors]) -> None:
        self._weights = weights
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._rotations = {
            scope: [self._constant(table) for table in (np.array([0]), np.cos(angles(scope)), np.sin(angles(scope)))]
            for scope in ROTATION_BASES
        }

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"node{len(self._nodes)}"
        domain = "com.microsoft" if operator in _CONTRIBUTED else ""
        self._nodes.append(onnx.helper.make_node(operator, inputs, [name], domain=domain, **attributes))
        return name

    def split(self, whole: str, count: int, axis: int) -> list[str]:
        parts = [f"{whole}.{number}" for number in range(count)]
        self._nodes.append(onnx.helper.make_node("Split", [whole], parts, axis=axis))
        return parts

    def normalise(self, name: str, states: str) -> str:
        return self.node("LayerNormalization", states, self._constant(self._weights[f"{name}.weight"]), epsilon=EPSILON)

    def dense(self, name: str, states: str) -> str:
        weight = self._weights[f"{name}.weight"].T
        steps = abs(weight).max(axis=0) / _LARGEST_WEIGHT
        quantized = self._constant(np.round(weight / steps).astype(np.int8))
        # A few tokens have huge values. Unless each token is scaled by itself, the others round to nothing.
        largest = self.node("ReduceMax", self.node("Abs", states), axes=[-1])
        product = self.node(
            "DynamicQuantizeMatMul", self.node("Div", states, largest), quantized, self._constant(steps)
        )
        return self.node("Mul", product, largest)

    def attend(self, projected: str, scope: str) -> str:
        heads = self.node("Transpose", self._reshape(projected, -1, 3, HEADS, HEAD_WIDTH), perm=[1, 2, 0, 3])
        queries, keys, values = self.split(heads, 3, axis=0)
        queries, keys = (self.node("RotaryEmbedding", part, *self._rotations[scope]) for part in (queries, keys))
        scores = self.node("FusedMatMul", queries, keys, transB=1, alpha=HEAD_WIDTH**-0.5)
        if scope == "local":
            scores = self.node("Add", scores, "local_mask")
        mixed = self.node("MatMul", self.node("Softmax", scores), values)
        return self._reshape(self.node("Transpose", mixed, perm=[0, 2, 1, 3]), -1, WIDTH)

    def serialise(self, output: str) -> bytes:
        def matrix(name: str, columns: int | str) -> onnx.ValueInfoProto:
            return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["tokens", columns])

        inputs = [matrix("words", WIDTH), matrix("local_mask", "tokens")]
        graph = onnx.helper.make_graph(self._nodes, "encoder", inputs, [matrix(output, WIDTH)], self._constants)
        operators = [onnx.helper.make_opsetid("", 17), onnx.helper.make_opsetid("com.microsoft", 1)]
        content: bytes = onnx.helper.make_model(graph, ir_version=8, opset_imports=operators).SerializeToString()
        return content

    def _reshape(self, tensor: str, *shape: int) -> str:
        return self.node("Reshape", tensor, self._constant(np.array(shape)))

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(values, name))
        return name
