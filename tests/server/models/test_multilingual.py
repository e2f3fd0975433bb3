import numpy as np
import pytest

from satchel_server.embedding import multilingual, probes
from satchel_server.embedding.choice import ModelChoice
from satchel_server.embedding.model_files import MULTILINGUAL_DOWNLOAD_MB, MULTILINGUAL_MODEL, model_files
from satchel_server.index.loaded_model import identify

FACTS = [
    "My grandmother keeps bees behind her house.",
    "Der Zug nach Hamburg fährt um sieben Uhr ab.",
    "У меня аллергия на арахис.",
    "我每天早上去游泳。",
    "Mi portátil tiene la pantalla rota.",
]
QUESTIONS = [
    "¿Quién tiene abejas?",
    "電車は何時に出ますか？",
    "我对什么过敏？",
    "Каким спортом я занимаюсь?",
    "노트북에 무슨 문제가 있지?",
]


@pytest.fixture(scope="module")
def embedder():
    return ModelChoice({"SATCHEL_EMBEDDING_MODEL": MULTILINGUAL_MODEL}).load()


def test_what_was_said_in_one_language_is_nearest_to_a_question_in_another(embedder):
    cosines = embedder.embed_passages(QUESTIONS) @ embedder.embed_passages(FACTS).T

    assert cosines.argmax(axis=1).tolist() == list(range(len(FACTS)))


def test_its_cosines_are_brought_to_the_scale_of_the_default(embedder):
    cosines = embedder.embed_passages(probes.QUESTIONS) @ embedder.embed_passages(probes.PASSAGES).T
    standard, answers = embedder.calibration.standardise(cosines), np.eye(len(cosines), dtype=bool)

    assert np.median(standard[answers]) > 0.3 and abs(np.median(standard[~answers])) < 0.1


@pytest.mark.parametrize(
    "text",
    ["", " ", "".join(map(chr, range(0x3000))), "\ud83d", "<|return|>", "あ" * 1_000_000],
    ids=lambda text: ascii(text[:9]),
)
def test_any_text_has_a_vector(embedder, text):
    assert np.linalg.norm(embedder.embed_query(text)) == pytest.approx(1, abs=1e-4)


def test_without_onnxruntime_its_vectors_fit_the_same_store(embedder, monkeypatch):
    monkeypatch.setattr(multilingual, "has_onnxruntime", lambda: False)
    on_numpy, texts = multilingual.MultilingualEmbedder(), [*FACTS, " ".join(probes.PASSAGES)]

    assert identify(on_numpy).fits(identify(embedder))
    assert 0.97 < np.vecdot(on_numpy.embed_passages(texts), embedder.embed_passages(texts)).min() < 0.9999


def test_the_stated_download_is_the_real_one():
    files = model_files(MULTILINGUAL_MODEL)

    assert round((files.weights.stat().st_size + files.tokenizer.stat().st_size) / 1e6) == MULTILINGUAL_DOWNLOAD_MB
