"""The multilingual model. What it derives from the download to start quickly is made once, and kept beside it."""

import json
import os
import uuid
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from satchel_server.embedding.byte_pairs import BytePairs, compact_vocabulary
from satchel_server.embedding.embedder import Calibration, Vectors, clipped, unit
from satchel_server.embedding.model_files import MULTILINGUAL_MODEL, model_files
from satchel_server.embedding.modern_bert import WIDTH, ModernBert, local_mask
from satchel_server.embedding.runtime import has_onnxruntime, onnx_session
from satchel_server.embedding.tensors import Table, floats, map_tensors

# The mean vector of varied text, from `scripts/measure/centre.py`. Changing it obliges everyone to reindex.
CENTRE = Path(__file__).with_name("multilingual_centre.json")

_VOCABULARY = "embeddings.tok_embeddings.weight"
_MAX_CHARS = 4000  # More than the model reads.


class MultilingualEmbedder:
    name = MULTILINGUAL_MODEL
    dimension = WIDTH
    calibration = Calibration(unrelated=0.07, related=0.53, foreign=0.08, multilingual=True)

    def __init__(self) -> None:
        files = model_files(MULTILINGUAL_MODEL)
        vocabulary = _derived(files.weights, "vocabulary-1.json", lambda: compact_vocabulary(files.tokenizer))
        self._tokenizer = BytePairs(vocabulary)
        self._encode = _encoder(files.weights)
        self._words = Table(files.weights, _VOCABULARY)
        self._centre = np.array(json.loads(CENTRE.read_bytes()), dtype=np.float32)

    def embed_query(self, text: str) -> Vectors:
        # The model gives any two texts a high cosine. Subtracting their mean undoes that.
        return unit(self.uncentred(text) - self._centre)

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return np.stack([self.embed_query(text) for text in texts])

    def uncentred(self, text: str) -> Vectors:
        if len(text) > _MAX_CHARS:
            text = f"{text[: _MAX_CHARS // 2]} {text[-_MAX_CHARS // 2 :]}"
        words = self._words.rows(clipped(self._tokenizer.encode(text)))
        return unit(self._encode(words)[0])


def _encoder(weights: Path) -> Callable[[Vectors], Vectors]:
    if not (has_onnxruntime() and find_spec("onnx")):
        return ModernBert(_layers(weights))
    session = onnx_session(_derived(weights, "encoder-1.onnx", lambda: _graph(weights)))
    return lambda words: session.run(None, {"words": words, "local_mask": local_mask(len(words))})[0]


def _graph(weights: Path) -> bytes:
    from satchel_server.embedding.modern_bert_graph import quantized_graph  # Slow to import, and needed once.

    return quantized_graph(_layers(weights))


def _layers(weights: Path) -> dict[str, Vectors]:
    return {name: floats(tensor) for name, tensor in map_tensors(weights).items() if name != _VOCABULARY}


def _derived(weights: Path, name: str, make: Callable[[], bytes]) -> Path:
    """A file in the model's folder of the cache, made if it is not there. It appears whole or not at all."""
    snapshot = weights.parent
    path = snapshot.parents[1] / "satchel" / snapshot.name / name
    if not path.exists():
        content = make()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{uuid.uuid4().hex}.draft")
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return path
