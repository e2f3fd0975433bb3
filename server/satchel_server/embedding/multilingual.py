"""The multilingual model.

It was chosen by plain cosine ranking, with centred vectors, on about 1,100 texts. The figures are mean reciprocal
ranks, and the German, Spanish, Japanese and Russian chats are model-made translations.

    Model                                   Five other languages   Across languages   English   Download
    all-MiniLM-L6-v2                        0.28                   0.08               0.55       24 MB
    granite-embedding-97m-multilingual-r2   0.62                   0.58               0.52      220 MB
    granite-embedding-107m-multilingual     0.60                   0.58               0.44      223 MB
    paraphrase-multilingual-MiniLM-L12-v2   0.52                   0.52               0.50      480 MB
"""

import json
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from satchel_server.embedding import foreground
from satchel_server.embedding.byte_pairs import BytePairs, compact_vocabulary
from satchel_server.embedding.derived_files import derive, derived_path
from satchel_server.embedding.embedder import Calibration, Vectors, clipped, unit
from satchel_server.embedding.model_files import MULTILINGUAL_MODEL, cached_files, model_files
from satchel_server.embedding.modern_bert import WIDTH, ModernBert, local_mask
from satchel_server.embedding.preparing import prepare_in_a_process
from satchel_server.embedding.runtime import has_onnxruntime, onnx_session
from satchel_server.embedding.tensors import Table, floats, map_tensors

# The mean vector of varied text, from `scripts/measure/centre.py`. Changing it obliges everyone to reindex.
CENTRE = Path(__file__).with_name("multilingual_centre.json")

_VOCABULARY = "embeddings.tok_embeddings.weight"
_COMPACT_VOCABULARY, _GRAPH = "vocabulary-1.json", "encoder-1.onnx"  # A change to either needs a new name.
_MAX_CHARS = 4000  # More than the model reads.


class MultilingualEmbedder:
    name = MULTILINGUAL_MODEL
    dimension = WIDTH
    calibration = Calibration(unrelated=0.07, related=0.53, foreign=0.08, multilingual=True)

    def __init__(self) -> None:
        if not is_prepared():
            prepare_in_a_process()
        files = model_files(MULTILINGUAL_MODEL)
        self._tokenizer = BytePairs(derived_path(files.weights, _COMPACT_VOCABULARY))
        self._encode = _encoder(files.weights)
        self._words = Table(files.weights, _VOCABULARY)
        self._centre = np.array(json.loads(CENTRE.read_bytes()), dtype=np.float32)

    def embed_query(self, text: str) -> Vectors:
        # The model gives any two texts a high cosine. Subtracting their mean undoes that.
        return unit(self.uncentred(text) - self._centre)

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return np.stack([self.embed_query(text) for text in foreground.giving_way(texts)])

    def uncentred(self, text: str) -> Vectors:
        if len(text) > _MAX_CHARS:
            text = f"{text[: _MAX_CHARS // 2]} {text[-_MAX_CHARS // 2 :]}"
        words = self._words.rows(clipped(self._tokenizer.encode(text)))
        return unit(self._encode(words)[0])


def is_prepared() -> bool:
    """Whether the model can be loaded at once, with no download."""
    files = cached_files(MULTILINGUAL_MODEL)
    if files is None:
        return False
    needed = (_COMPACT_VOCABULARY, _GRAPH) if _can_use_a_graph() else (_COMPACT_VOCABULARY,)
    return all(derived_path(files.weights, name).exists() for name in needed)


def prepare() -> None:
    """Download the model and derive its files, as far as that is still to do."""
    files = model_files(MULTILINGUAL_MODEL)
    vocabulary, graph = (derived_path(files.weights, name) for name in (_COMPACT_VOCABULARY, _GRAPH))
    derive(vocabulary, lambda path: path.write_bytes(compact_vocabulary(files.tokenizer)))
    if _can_use_a_graph():
        from satchel_server.embedding.modern_bert_graph import quantized_graph  # Slow to import.

        derive(graph, lambda path: path.write_bytes(quantized_graph(_layers(files.weights))))


def _can_use_a_graph() -> bool:
    return has_onnxruntime() and find_spec("onnx") is not None


def _encoder(weights: Path) -> Callable[[Vectors], Vectors]:
    if not _can_use_a_graph():
        return ModernBert(_layers(weights))
    session = onnx_session(derived_path(weights, _GRAPH))
    return lambda words: session.run(None, {"words": words, "local_mask": local_mask(len(words))})[0]


def _layers(weights: Path) -> dict[str, Vectors]:
    return {name: floats(tensor) for name, tensor in map_tensors(weights).items() if name != _VOCABULARY}
