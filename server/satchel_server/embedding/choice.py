"""The embedding model that the settings choose. Any but Satchel's own two is measured as it loads."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from satchel.model_settings import LANGUAGES, LANGUAGES_VARIABLE
from satchel_server.embedding import probes
from satchel_server.embedding.bert import BertEmbedder, DefaultOnNumpy
from satchel_server.embedding.embedder import Calibration, Embedder, OnnxEmbedder, Vectors, unit
from satchel_server.embedding.model_files import DEFAULT_MODEL, MULTILINGUAL_MODEL, folder_of, model_files
from satchel_server.embedding.multilingual import MultilingualEmbedder
from satchel_server.embedding.runtime import has_onnxruntime
from satchel_server.errors import ModelError

# The median cosine of a probe with its answer, less that with other passages, for the default model once centred.
_DEFAULT_MARGIN = 0.40
_LEAST_MARGIN = 0.2  # Below this a model is not stretched further, which would only magnify its noise.


class _Encoder(Protocol):
    def embed_query(self, text: str) -> Vectors: ...

    def embed_passages(self, texts: Sequence[str]) -> Vectors: ...


class ModelChoice:
    """Checks the settings at once, and loads the model on request."""

    def __init__(self, settings: Mapping[str, str]) -> None:
        url = settings.get("SATCHEL_EMBEDDING_URL", "").strip()
        named = settings.get("SATCHEL_EMBEDDING_MODEL", "").strip()
        languages = settings.get(LANGUAGES_VARIABLE, "").strip().lower() or "auto"
        if languages not in LANGUAGES:
            raise ModelError(f"{LANGUAGES_VARIABLE} must be one of {', '.join(LANGUAGES)}.")
        self.is_named = bool(named)
        self.is_automatic = not named and languages == "auto"
        self._model = named or (MULTILINGUAL_MODEL if languages == "many" else DEFAULT_MODEL)
        self._query_prefix = _prefix(settings, "SATCHEL_EMBEDDING_QUERY_PREFIX")
        self._passage_prefix = _prefix(settings, "SATCHEL_EMBEDDING_PASSAGE_PREFIX")
        self._remote = None
        if url:
            from satchel_server.embedding.remote_embedder import RemoteEmbedder  # A service without it starts sooner.

            self._remote = RemoteEmbedder(settings)
        self.host = self._remote.host if self._remote else None
        # A folder may move, or lie elsewhere on another replica.
        folder = None if url else folder_of(self._model)
        self.name = folder.name if folder else self._model

    @classmethod
    def of(cls, model: str) -> "ModelChoice":
        """A model that runs on this machine."""
        return cls({"SATCHEL_EMBEDDING_MODEL": model})

    def load(self) -> Embedder:
        try:
            if self._model == DEFAULT_MODEL and not self._remote:
                return _default()
            if self._model == MULTILINGUAL_MODEL and not self._remote:
                return MultilingualEmbedder()
            return _Measured(self.name, self._remote or _local(self._model), self._query_prefix, self._passage_prefix)
        except ModelError:
            raise
        except Exception as error:  # The hub's and the runtime's failures share no base class.
            cure = "Check that the service can reach huggingface.co"
            if self._model not in (DEFAULT_MODEL, MULTILINGUAL_MODEL):
                cure += ", and that SATCHEL_EMBEDDING_MODEL is the name or the full path of a model"
            raise ModelError(f"The model {self.name} could not be loaded ({type(error).__name__}). {cure}.") from error


class _Measured:
    """An embedder whose vectors are centred and calibrated on the probes.

    Many models give any two texts a high cosine. Subtracting the mean of the probes undoes that.
    """

    def __init__(self, name: str, encoder: _Encoder, query_prefix: str, passage_prefix: str) -> None:
        self.name = name
        self._encoder = encoder
        self._query_prefix, self._passage_prefix = query_prefix, passage_prefix
        questions = self._raw(query_prefix, probes.QUESTIONS)
        passages = self._raw(passage_prefix, probes.PASSAGES)
        self._query_centre, self._passage_centre = questions.mean(axis=0), passages.mean(axis=0)
        self.dimension = passages.shape[1]

        related, unrelated = _medians(unit(questions - self._query_centre), unit(passages - self._passage_centre))
        margin = max(related - unrelated, _LEAST_MARGIN)
        # The centre is nearer to the probes than to other texts, by about the same amount either way.
        unrelated = -unrelated
        foreign = [self._in_language(pairs) for pairs in (*probes.LATIN, *probes.OTHER_SCRIPTS)]
        multilingual = all(high - low > margin / 3 for high, low in foreign[len(probes.LATIN) :])
        readable = foreign if multilingual else foreign[: len(probes.LATIN)]
        self.calibration = Calibration(
            unrelated=unrelated,
            related=unrelated + (Calibration.related - Calibration.unrelated) * margin / _DEFAULT_MARGIN,
            foreign=max(unrelated, *(low for _, low in readable)),
            multilingual=multilingual,
        )

    def embed_query(self, text: str) -> Vectors:
        return unit(self._encoder.embed_query(self._query_prefix + text) - self._query_centre)

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return unit(self._raw(self._passage_prefix, texts) - self._passage_centre)

    def _raw(self, prefix: str, texts: Sequence[str]) -> Vectors:
        return self._encoder.embed_passages([prefix + text for text in texts])

    def _in_language(self, pairs: Sequence[tuple[str, str]]) -> tuple[float, float]:
        questions, passages = zip(*pairs, strict=True)
        asked = unit(self._raw(self._query_prefix, questions) - self._query_centre)
        return _medians(asked, self.embed_passages(passages))


def _prefix(settings: Mapping[str, str], name: str) -> str:
    prefix = settings.get(name, "").strip()
    return f"{prefix} " if prefix else ""


def _default() -> Embedder:
    return OnnxEmbedder() if has_onnxruntime() else DefaultOnNumpy(model_files())


def _local(model: str) -> _Encoder:
    files = model_files(model)
    return OnnxEmbedder(files) if files.weights.suffix == ".onnx" else BertEmbedder(files)


def _medians(questions: Vectors, passages: Vectors) -> tuple[float, float]:
    """The median cosine of a question with its answer, and with the other passages."""
    cosines = questions @ passages.T
    answers = np.eye(len(questions), dtype=bool)
    return float(np.median(cosines[answers])), float(np.median(cosines[~answers]))
