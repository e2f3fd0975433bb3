"""Fits the classifiers for an embedding model, or for words alone."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from satchel_server.classifiers import data
from satchel_server.classifiers.bundle import NAMES, Classifiers
from satchel_server.classifiers.data import Example
from satchel_server.classifiers.linear import Classifier, word_features, word_value
from satchel_server.embedding.embedder import Vectors

Embed = Callable[[list[str]], Vectors]

_PENALTY = 0.4  # On the squared weights, against the summed loss of the examples.
_STEPS = 120
_BRIDGE_PENALTY = 0.004
_BRIDGE_STEPS = 60
_BRIDGE_RANK = 96
_BRIDGE_SHARPNESS = 12


def fit(embed: Embed | None) -> Classifiers:
    classifiers = {}
    for name in NAMES:
        examples = [example for example in data.labelled(name) if not example.held_out]
        classifiers[name] = _fit_classifier(examples, embed)
    bridge_in, bridge_out = _fit_bridge(embed) if embed else (np.zeros((0, 0)), np.zeros((0, 0)))
    return Classifiers(version=data.version(), bridge_in=bridge_in, bridge_out=bridge_out, **classifiers)


def _fit_classifier(examples: list[Example], embed: Embed | None) -> Classifier:
    """Softmax regression. A class's weights are the sum of its labels', so "rule always" learns from every rule."""
    texts = [example.text for example in examples]
    counts = Counter(feature for text in texts for feature in word_features(text))
    features = np.array(sorted(feature for feature, count in counts.items() if count > 1), dtype=np.uint32)
    classes = sorted({example.labels for example in examples})
    blank = Classifier(classes, features, np.zeros(0), np.zeros(0), np.zeros(0))
    words = _WordMatrix([blank.rows(text) for text in texts])
    vectors = embed(texts) if embed else np.zeros((len(texts), 0))
    dense = np.hstack([vectors, np.ones((len(texts), 1))]).astype(np.float32)
    targets = np.eye(len(classes), dtype=np.float32)[[classes.index(example.labels) for example in examples]]

    def gradient(label_weights: Vectors) -> Vectors:
        weights = label_weights @ blank.membership.T
        errors = _softmax(words.times(weights[: len(features)]) + dense @ weights[len(features) :]) - targets
        slope: Vectors = np.vstack([words.transposed_times(errors), dense.T @ errors]) @ blank.membership
        return slope + _PENALTY * label_weights

    start = np.zeros((len(features) + dense.shape[1], len(blank.labels)), dtype=np.float32)
    fitted = _descend(gradient, start, rate=0.3, steps=_STEPS) @ blank.membership.T
    word_weights, vector_weights, (bias,) = np.split(fitted, [len(features), len(fitted) - 1])
    return replace(blank, word_weights=word_weights, vector_weights=vector_weights, bias=bias)


def _fit_bridge(embed: Embed) -> tuple[Vectors, Vectors]:
    """Learn the matrix under which each message is nearest to the statement that bears on it, as two thin factors."""
    pairs = data.pairs()
    statements = embed([statement for statement, _ in pairs])
    messages = embed([message for _, later in pairs for message in later])
    owners = np.repeat(np.arange(len(pairs)), [len(later) for _, later in pairs])

    def gradient(matrix: Vectors) -> Vectors:
        errors = _softmax(_BRIDGE_SHARPNESS * (messages + messages @ matrix) @ statements.T)
        errors[np.arange(len(owners)), owners] -= 1
        slope: Vectors = _BRIDGE_SHARPNESS * messages.T @ (errors @ statements) / len(messages)
        return slope + _BRIDGE_PENALTY * matrix

    start = np.zeros((statements.shape[1], statements.shape[1]), dtype=np.float32)
    left, sizes, right = np.linalg.svd(_descend(gradient, start, rate=0.01, steps=_BRIDGE_STEPS))
    return left[:, :_BRIDGE_RANK] * sizes[:_BRIDGE_RANK], right[:_BRIDGE_RANK]


class _WordMatrix:
    """A sparse matrix with a row for each text and a column for each feature. No row or column is empty."""

    def __init__(self, rows: list[np.typing.NDArray[np.intp]]) -> None:
        lengths = np.array([len(row) for row in rows])
        self._values = np.array([[word_value(length)] for length in lengths], dtype=np.float32)
        self._columns = np.concatenate(rows)
        self._row_starts = lengths.cumsum() - lengths
        by_column = self._columns.argsort()
        self._rows = np.repeat(np.arange(len(rows)), lengths)[by_column]
        self._column_starts = np.flatnonzero(np.diff(self._columns[by_column], prepend=-1))

    def times(self, weights: Vectors) -> Vectors:
        product: Vectors = np.add.reduceat(weights[self._columns], self._row_starts) * self._values
        return product

    def transposed_times(self, errors: Vectors) -> Vectors:
        return np.add.reduceat((errors * self._values)[self._rows], self._column_starts)


def _softmax(odds: Vectors) -> Vectors:
    shares = np.exp(odds - odds.max(axis=1, keepdims=True))
    chances: Vectors = shares / shares.sum(axis=1, keepdims=True)
    return chances


def _descend(gradient: Callable[[Vectors], Vectors], weights: Vectors, *, rate: float, steps: int) -> Vectors:
    """Adam, with a rate that falls to nothing."""
    mean, square = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(1, steps + 1):
        slope = gradient(weights)
        mean += 0.1 * (slope - mean)
        square += 0.01 * (slope * slope - square)
        direction = mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
        weights = weights - rate * (1 - step / steps) * direction
    return weights
