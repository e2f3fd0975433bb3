"""A logistic regression over a text's words and its vector."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise

import numpy as np
from numpy.typing import NDArray

from satchel.text import is_unspaced, pieces
from satchel_server.embedding.embedder import Vectors

Chances = dict[str, float]

# How much words count beside a vector of length 1. Chosen on held-out examples.
WORD_SCALE = 1.3

_END_CHARS = 400  # Of a long text, the two ends say what kind it is.
_SPELLING = str.maketrans("123456789", "000000000", "'’")


def word_features(text: str) -> set[int]:
    """Checksums of the text's words, of each pair of them, and of the beginnings and endings of long ones."""
    if len(text) > 2 * _END_CHARS:
        text = f"{text[:_END_CHARS]} {text[-_END_CHARS:]}"
    words = pieces(text.translate(_SPELLING))
    end = "?" if text.rstrip().endswith(("?", "？", "؟")) else "."
    found = {*words, end, *(f"{first} {second}" for first, second in pairwise(["^", *words, end]))}
    for word in words:
        if is_unspaced(word):
            found.update(word)
        elif len(word) > 4:
            found.update((f"{word[:4]}-", f"-{word[-3:]}"))
    return {zlib.crc32(feature.encode()) for feature in found}


@dataclass(frozen=True)
class Classifier:
    """Each class is one or more labels, such as "rule always". The weights have a column for each class."""

    classes: list[str]
    features: NDArray[np.uint32]  # Sorted.
    word_weights: Vectors  # A row for each feature.
    vector_weights: Vectors  # A row for each dimension, or none if it goes by words alone.
    bias: Vectors

    def chances(self, text: str, vector: Vectors | None) -> Chances:
        """The chance of each label."""
        rows = self.rows(text)
        odds = self.bias + self.word_weights[rows].sum(axis=0, dtype=np.float32) * word_value(len(rows))
        if vector is not None and len(self.vector_weights):
            odds = odds + vector @ self.vector_weights
        shares = np.exp(odds - odds.max())
        return dict(zip(self.labels, (shares / shares.sum() @ self.membership).tolist(), strict=True))

    def rows(self, text: str) -> NDArray[np.intp]:
        """Where the text's features stand among the known ones."""
        wanted = np.fromiter(word_features(text), dtype=np.uint32)
        places = np.minimum(self.features.searchsorted(wanted), len(self.features) - 1)
        known: NDArray[np.intp] = places[self.features[places] == wanted]
        return known

    def unknown(self, words: list[str]) -> list[str]:
        """Those of these folded words that stand in no two examples."""
        wanted = np.array([zlib.crc32(word.encode()) for word in words], dtype=np.uint32)
        return list(compress(words, self.features.take(self.features.searchsorted(wanted), mode="clip") != wanted))

    def word_odds(self, word: str, label: str) -> float:
        """How much one folded word speaks for a label, in log odds."""
        wanted = zlib.crc32(word.encode())
        place = min(int(self.features.searchsorted(wanted)), len(self.features) - 1)
        return float(self.word_weights[place, self.classes.index(label)]) if self.features[place] == wanted else 0

    @cached_property
    def labels(self) -> list[str]:
        return sorted({label for name in self.classes for label in name.split()})

    @cached_property
    def membership(self) -> Vectors:
        """A row for each class, with a 1 under each of its labels."""
        return np.array([[label in name.split() for label in self.labels] for name in self.classes], dtype=np.float32)


def word_value(count: int) -> float:
    """The value of each of a text's `count` features, such that long and short texts weigh the same."""
    return float(WORD_SCALE / max(count, 1) ** 0.5)
