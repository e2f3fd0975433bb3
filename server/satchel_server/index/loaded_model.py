"""An embedding model as the index uses it: known by its signature, and able to get past a text that it refuses."""

import logging

import numpy as np

from satchel_server.embedding.choice import ModelChoice
from satchel_server.embedding.embedder import Embedder, Vectors
from satchel_server.embedding.probes import SIGNATURE
from satchel_server.errors import ModelError
from satchel_server.index.base import VectorModel

logger = logging.getLogger(__name__)

BATCH = 32

ATTEMPTS = 3  # How often a passage must fail, while the model works for another text, before it is set aside.
# What an endpoint may answer because of one text. None stands for no answer, or for one that is not a vector.
REFUSALS = (None, 400, 413, 422, 500)


class DriftError(ModelError):
    """An endpoint has kept its model's name, and changed its vectors."""


def identify(embedder: Embedder) -> VectorModel:
    return VectorModel(embedder.name, embedder.embed_passages([SIGNATURE]).astype("<f2").tobytes())


class LoadedModel:
    def __init__(self, choice: ModelChoice) -> None:
        self.host = choice.host
        self.embedder = choice.load()
        self.identity = identify(self.embedder)

    def embed(self, texts: list[str]) -> Vectors:
        """A vector for each text. One that the model refuses gets zeros, which leaves it to be found by keyword."""
        vectors = _embed(self.embedder, texts)
        self.verify()
        return vectors

    def verify(self) -> None:
        """Raise DriftError if an endpoint no longer gives the vectors that it gave when it was loaded."""
        if self.host and not self.identity.fits(identify(self.embedder)):
            raise DriftError(f"The model at {self.host} has changed its vectors. Run `satchel reindex`.")


def _embed(embedder: Embedder, texts: list[str]) -> Vectors:
    for _ in range(ATTEMPTS if len(texts) == 1 else 1):
        try:
            return embedder.embed_passages(texts)
        except Exception as error:
            if isinstance(error, ModelError) and error.status not in REFUSALS:
                raise
        embedder.embed_passages([SIGNATURE])  # Raises if the fault is the model's, and not that of these texts.
    if len(texts) == 1:
        logger.warning("The embedding model refuses one passage. It is set aside, and is found by keyword only.")
        return np.zeros((1, embedder.dimension), dtype=np.float32)
    half = len(texts) // 2
    return np.concatenate([_embed(embedder, texts[:half]), _embed(embedder, texts[half:])])
