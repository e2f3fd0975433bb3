"""The classifiers that belong to one embedding model, and how they are kept."""

import io
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from satchel_server.classifiers.linear import Classifier
from satchel_server.embedding.embedder import Vectors

SHIPPED = Path(__file__).with_name("weights")
WORDS_ONLY = "words"  # In place of a model's name: classifiers that need no vectors.
NAMES = ("sentences", "messages", "replies")


@dataclass(frozen=True)
class Classifiers:
    version: str  # A digest of the examples that they were fitted from.
    sentences: Classifier  # Of the user's: is it lasting, of what kind, and does it amend something?
    messages: Classifier  # To be answered: does it depend on who asks, and what does it ask for?
    replies: Classifier  # Of the assistant's: does it only deny knowing?
    # Turns a request's vector towards the statements that bear on it. Their product is the matrix.
    bridge_in: Vectors
    bridge_out: Vectors

    @property
    def use_vectors(self) -> bool:
        return bool(len(self.bridge_in))

    @cached_property
    def lasting_direction(self) -> Vectors:
        """A text's vector times this says how much more it sounds like a fact than like small talk."""
        weights, classes = self.sentences.vector_weights, self.sentences.classes
        direction: Vectors = weights[:, classes.index("fact")] - weights[:, classes.index("chatter")]
        return direction

    def bridged(self, vector: Vectors) -> Vectors:
        return vector + vector @ self.bridge_in @ self.bridge_out if self.use_vectors else vector

    def to_bytes(self) -> bytes:
        arrays: dict[str, Any] = {"version": self.version}
        arrays |= {"bridge_in": self.bridge_in.astype("<f2"), "bridge_out": self.bridge_out.astype("<f2")}
        for name in NAMES:
            classifier: Classifier = getattr(self, name)
            arrays[f"{name}.classes"] = classifier.classes
            arrays[f"{name}.features"] = classifier.features
            for part in ("word_weights", "vector_weights", "bias"):
                arrays[f"{name}.{part}"] = getattr(classifier, part).astype("<f2")
        file = io.BytesIO()
        np.savez(file, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Classifiers":
        arrays = np.load(io.BytesIO(content))
        classifiers = {
            name: Classifier(
                classes=arrays[f"{name}.classes"].tolist(),
                features=arrays[f"{name}.features"],
                word_weights=arrays[f"{name}.word_weights"],
                vector_weights=arrays[f"{name}.vector_weights"].astype(np.float32),
                bias=arrays[f"{name}.bias"].astype(np.float32),
            )
            for name in NAMES
        }
        return cls(
            version=str(arrays["version"]),
            bridge_in=arrays["bridge_in"].astype(np.float32),
            bridge_out=arrays["bridge_out"].astype(np.float32),
            **classifiers,
        )


def shipped_file(model: str) -> Path:
    return SHIPPED / f"{model.replace('/', '--').replace(':', '-')}.npz"


@cache
def shipped(model: str) -> Classifiers | None:
    """The classifiers that come with Satchel for a model, if any do."""
    path = shipped_file(model)
    return Classifiers.from_bytes(path.read_bytes()) if path in SHIPPED.iterdir() else None


def words_only() -> Classifiers:
    found = shipped(WORDS_ONLY)
    assert found, "the package is incomplete"
    return found
