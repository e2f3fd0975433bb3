import shutil
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from satchel import Memory
from satchel_server.embedding.bert import BertEmbedder
from satchel_server.embedding.choice import ModelChoice
from satchel_server.embedding.embedder import OnnxEmbedder
from satchel_server.embedding.model_files import DEFAULT_MODEL, model_files
from satchel_server.embedding.runtime import save_optimised
from satchel_server.errors import ModelError
from satchel_server.index.loaded_model import identify
from satchel_server.reindex import Reindexing
from satchel_server.store import open_store
from support import life
from support.embedding import ASKED, CAR, endpoint, found, knows_cars
from support.models import PRIVATE_KEY, hashed_words
from support.paraphrases import PAIRS
from support.service import SATCHEL, ServiceProcess, wait_until, wait_until_indexed

ORIGINAL = "sentence-transformers/all-MiniLM-L6-v2"  # Of which the default model is an 8-bit export.


@pytest.mark.parametrize(
    ("name", "embed"),
    [("other", knows_cars(48)), ("small", knows_cars(64)), ("small", lambda text: knows_cars(48)(text)[::-1])],
    ids=["name", "dimension", "weights"],
)
def test_another_model_mixes_nothing_and_deletes_nothing_until_it_is_told_to(store, start, model, name, embed):
    model.embed = knows_cars(48)
    first = start(endpoint(model))
    assert found(first, ASKED)[0] == CAR
    model.embed = embed

    second = start(endpoint(model, name))

    assert second.state == "unavailable" and "`satchel reindex`" in second.problem and second.backlog(1) == 0
    assert (found(second, "Skoda"), found(second, ASKED)) == ([CAR], [])
    model.embed = knows_cars(48)
    assert found(first, ASKED)[0] == CAR

    model.embed = embed
    for _ in Reindexing(store, endpoint(model, name)).embed():
        assert found(second, "Skoda")[0] == CAR
    wait_until(lambda: second.state == "ready")
    assert found(second, ASKED)[0] == CAR
    model.embed = knows_cars(48)
    assert found(first, ASKED) == [] and "`satchel reindex`" in first.problem


def test_a_batch_of_the_old_model_is_not_saved_after_a_reindex(store, model):
    old = identify(ModelChoice(endpoint(model, "old")).load())
    store.index.adopt(old)
    numbers = list(store.index.unembedded(5))
    store.staging.swap(Reindexing(store, endpoint(model, "new")).model)

    store.index.save_vectors(numbers, np.eye(5, 48), made_by=old)

    assert store.index.backlog(1) == len(PAIRS)


@pytest.mark.parametrize("reply", [500, b"{}", b'{"data": [{"embedding": "x"}]}', [0] * 48, [float("nan")] * 48])
def test_a_model_that_does_not_work_is_refused(model, reply):
    model.embed = lambda text: reply

    with pytest.raises(ModelError, match=model.host):
        ModelChoice(endpoint(model)).load()


@pytest.mark.parametrize("refusal", [400, 413, 500, [float("nan")] * 48], ids=["400", "413", "500", "NaN"])
def test_a_passage_that_the_model_refuses_is_set_aside_and_the_rest_go_on(store, start, model, refusal):
    with store.transaction(1) as transaction:
        transaction.insert(Memory(text=CAR))
        transaction.insert(Memory(text="The zither is unspeakable"))
    model.embed = lambda text: refusal if "unspeakable" in text else knows_cars(48)(text)

    engine = start(endpoint(model))

    assert (engine.problem, engine.backlog(1)) == (None, 0)
    assert found(engine, ASKED)[0] == CAR
    assert found(engine, "zither")[0] == "The zither is unspeakable"


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
@pytest.mark.parametrize("failure", [400, 429, 500])
def test_no_passage_is_set_aside_while_the_model_fails_for_every_text(store, model, failure):
    reindexing = Reindexing(store, endpoint(model))
    model.embed = lambda text: failure

    with pytest.raises(ModelError, match=str(failure)):
        list(reindexing.embed())

    assert store.index.backlog(1) == len(PAIRS)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_stalled_endpoint_leaves_search_to_keywords_and_is_reported(store, start, model):
    engine, answer = start(endpoint(model)), threading.Event()
    model.embed = lambda text: answer.wait(60) and hashed_words(text)
    model.asked.clear()

    assert found(engine, "Skoda") == found(engine, "Skoda estate") == [CAR]

    answer.set()
    assert len(model.asked) == 1 and f"{model.host} did not answer" in engine.problem


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_recall_keeps_its_floor_with_a_model_that_finds_everything_alike(start, model):
    real = OnnxEmbedder()
    model.embed = lambda text: [*real.embed_query(text).tolist(), 2.0]  # Unrelated texts have a cosine of 0.8.

    engine = start(endpoint(model))

    assert sum(fact in found(engine, question, "recall") for fact, question in PAIRS) >= 0.75 * len(PAIRS)
    assert sum(bool(found(engine, prompt, "recall")) for prompt in life.UNRELATED) <= 0.1 * len(life.UNRELATED)


@pytest.mark.parametrize(("most", "status"), [(10, 400), (10, 413), (1, 422), (25, 400), (10, 500)])
def test_an_endpoint_may_take_only_a_few_texts_in_a_request(model, most, status):
    texts = [f"{fact} {question}" for fact, question in PAIRS] * 2
    expected = ModelChoice(endpoint(model)).load().embed_passages(texts)
    model.admit = lambda sent: status if len(sent) > most else None

    assert np.allclose(ModelChoice(endpoint(model)).load().embed_passages(texts), expected)


def test_an_endpoint_is_not_asked_again_for_more_texts_than_it_takes(model):
    sizes = []
    model.admit = lambda sent: sizes.append(len(sent)) or (400 if len(sent) > 10 else None)
    embedder = ModelChoice(endpoint(model)).load()
    sizes.clear()

    embedder.embed_passages([CAR] * 32)

    assert 5 <= max(sizes) <= 10


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_store_made_with_onnxruntime_is_searched_without_it(store, start, monkeypatch):
    questions = [question for _, question in PAIRS]
    with_it = start({})
    expected = [found(with_it, question)[:1] for question in questions]
    monkeypatch.setitem(sys.modules, "onnxruntime", None)  # As where it is not installed.

    engine = start({})

    assert (engine.state, engine.problem) == ("ready", None)
    assert sum(found(engine, asked)[:1] != best for asked, best in zip(questions, expected, strict=True)) <= 2


def test_the_optimised_copy_of_the_default_model_gives_its_vectors():
    save_optimised(model_files().weights)

    assert np.allclose(OnnxEmbedder().embed_query(CAR), OnnxEmbedder(model_files()).embed_query(CAR), atol=1e-3)


def test_a_cached_model_is_found_where_the_hub_put_it_without_importing_the_hub():
    script = (
        "import sys; from satchel_server.embedding.model_files import model_files; "
        "print(model_files().weights); assert 'huggingface_hub' not in sys.modules"
    )
    expected = hf_hub_download(DEFAULT_MODEL, "onnx/model_quantized.onnx")
    model_files()

    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == expected


def test_a_folder_holds_the_same_model_wherever_it_lies(tmp_path):
    files, folder = model_files(), tmp_path / "a" / "mini"
    folder.mkdir(parents=True)
    shutil.copy(files.tokenizer, folder)
    with pytest.raises(ModelError, match=r"onnx/model\.onnx"):
        ModelChoice({"SATCHEL_EMBEDDING_MODEL": str(folder)}).load()
    shutil.copy(files.weights, folder / "model.onnx")
    here = identify(ModelChoice({"SATCHEL_EMBEDDING_MODEL": str(folder)}).load())

    folder.parent.rename(tmp_path / "b")

    assert identify(ModelChoice({"SATCHEL_EMBEDDING_MODEL": str(tmp_path / "b" / "mini")}).load()).fits(here)


def test_a_model_published_without_onnx_gives_the_vectors_of_its_export():
    texts = [fact for fact, _ in PAIRS[:5]] + ["A long story. " * 200]
    original = BertEmbedder(
        replace(model_files(ORIGINAL), weights=Path(hf_hub_download(ORIGINAL, "model.safetensors")))
    )

    assert np.vecdot(original.embed_passages(texts), OnnxEmbedder().embed_passages(texts)).min() > 0.95


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_hosted_service_is_reindexed_while_it_runs(database, model, tmp_path):
    url, flags = database(), ["--embedding-url", model.url, "--embedding-model", "new"]
    with closing(open_store(url)) as store:
        store.accounts.add_key("ines", b"")
        with store.transaction(1) as transaction:
            transaction.insert(Memory(text=CAR))
        list(Reindexing(store, endpoint(model, "old")).embed())
    model.embed = knows_cars(64)

    with ServiceProcess(tmp_path, database=url, arguments=flags) as service:
        client = service.client(service.new_key("ines"))
        assert "`satchel reindex`" in wait_until(lambda: client.check().problem)
        assert client.check().sends_text_to == [model.host]
        subprocess.run([*SATCHEL, "reindex", "--database", url, *flags], check=True, timeout=120)

        wait_until_indexed(client)
        assert client.search(ASKED)[0].text == CAR


def test_a_home_changes_its_model_in_its_env_file(private, model):
    def choose(name):
        private.set_key(PRIVATE_KEY, "".join(f"{key}={value}\n" for key, value in endpoint(model, name).items()))

    choose("old")
    private.ok("store", CAR)
    private.ok("sync")
    choose("new")
    model.embed = lambda text: 401
    assert "SATCHEL_EMBEDDING_KEY" in private.run("reindex").err
    model.embed = knows_cars(64)
    wait_until(lambda: "made by old (48 dimensions)" in private.run("status").out)

    assert "new (64 dimensions)" in private.ok("reindex").out

    assert CAR in private.ok("search", ASKED).out and private.status()["healthy"]
