"""Changing the model: by `reindex`, and by itself for other languages."""

import itertools
import json
import os
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from satchel import Memory
from satchel.models import Origin
from satchel_hermes.service.private_service import PrivateService
from satchel_server.embedding.choice import ModelChoice
from satchel_server.embedding.model_files import DEFAULT_MODEL, MULTILINGUAL_MODEL, hub_cache, model_files
from satchel_server.errors import ModelError
from satchel_server.index import indexer, which_model
from satchel_server.index.base import VectorModel
from satchel_server.reindex import Reindexing
from satchel_server.store import open_store
from support.embedding import ASKED, CAR, endpoint, found, knows_cars
from support.models import PRIVATE_KEY, hashed_words
from support.profile import files_content
from support.service import wait_until

MIXED = [
    "Meine Schwester wohnt seit März in Hamburg.",
    "У меня аллергия на арахис.",
    "我每天早上都去游泳。",
    "Mi portátil tiene la pantalla rota.",
    "来月、京都に引っ越します。",
]
on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def add(store, *texts):
    memories = [Memory(text=text, type="episode", origin=Origin(kind="turn", role="user")) for text in texts]
    with store.transaction(1) as transaction:
        for memory in memories:
            transaction.insert(memory)
    return memories


def notes(count):
    return [f"The shelf with the number {number} has been dusted" for number in range(count)]


def settled(engine):
    engine.review()
    return engine.state == "ready" and not engine.backlog(1)


@pytest.fixture(scope="module")
def default_model_folder():
    """Found before any test's own fixtures have hidden the cache."""
    return next(folder for folder in model_files().weights.parents if folder.parent == hub_cache())


@pytest.fixture
def only_the_default_model(tmp_path, monkeypatch, default_model_folder):
    """A cache that has nothing else, and no way to download."""
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / default_model_folder.name).symlink_to(default_model_folder)
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")


def test_the_old_vectors_serve_until_the_new_are_whole(store, start, model):
    add(store, *notes(40))
    model.embed = knows_cars(48)
    old = start(endpoint(model, "old"))
    reindexing = Reindexing(store, endpoint(model, "new"))
    next(reindexing.embed())
    left = reindexing.remaining()
    model.admit = lambda texts: 402

    with pytest.raises(ModelError, match=r"402.*credit"):
        list(reindexing.embed())

    model.admit = lambda texts: None
    assert found(old, ASKED)[0] == CAR and store.index.model().name == "old"
    assert Reindexing(store, endpoint(model, "new")).remaining() == left > 0
    new = start(endpoint(model, "new"))  # A service with the new model finishes the work.
    assert (new.problem, store.index.model().name, store.staging.model()) == (None, "new", None)
    assert found(new, ASKED)[0] == CAR


@on_sqlite
def test_a_service_whose_new_endpoint_fails_searches_with_the_model_it_had(store, start, model):
    start({}).close()
    Reindexing(store, endpoint(model))
    model.admit = lambda texts: 402

    engine = start(endpoint(model))

    assert "402" in engine.problem and engine.state == "ready"
    assert found(engine, ASKED)[0] == CAR


def test_what_is_written_erased_or_archived_during_a_change_is_so_after_it(store, start, model):
    model.embed = knows_cars(64)
    gone, archived = add(store, "The zither is in the attic", "The loom has eight shafts")
    reindexing, embedder = Reindexing(store, endpoint(model)), ModelChoice(endpoint(model)).load()
    while texts := store.staging.take(100):
        store.staging.save(list(texts), embedder.embed_passages(list(texts.values())), reindexing.model)
    with store.transaction(1) as transaction:
        transaction.erase([gone.id], [gone.space])
        transaction.overwrite(archived.model_copy(update={"status": "archived"}))
    add(store, "The kiln is cold")

    store.staging.swap(reindexing.model)

    assert store.index.backlog(1) == 1
    engine = start(endpoint(model))
    assert found(engine, "kiln")[0] == "The kiln is cold"
    assert all(memory.text not in found(engine, memory.text, "recall") for memory in (gone, archived))


def test_a_store_can_change_again_and_again(store, start, model):
    for dimension in (48, 64, 32):
        model.embed = knows_cars(dimension)
        list(Reindexing(store, endpoint(model)).embed())

    assert found(start(endpoint(model)), ASKED)[0] == CAR


@pytest.mark.parametrize("ending", ["erased", "erased after the swap", "given up"])
def test_a_staged_vector_leaves_the_file(tmp_path, ending):
    old, new = (VectorModel(name, np.eye(1, 48, dtype="<f2").tobytes()) for name in ("old", "new"))
    vectors = np.random.default_rng(1).normal(size=(2, 1, 48)).astype("<f2")
    with closing(open_store(str(tmp_path / "memory.db"))) as store:
        store.accounts.add_key("ines", b"")
        (memory,) = add(store, CAR)
        store.index.adopt(old)
        store.index.save_vectors(list(store.index.unembedded(1)), vectors[0])
        store.staging.begin(new)
        store.staging.save(list(store.staging.take(1)), vectors[1], new)
        assert all(vector.tobytes() in files_content(tmp_path) for vector in vectors)
        if ending == "given up":
            store.staging.discard()
        elif ending == "erased after the swap":
            store.staging.swap(new)

        with store.transaction(1) as transaction:
            transaction.erase([memory.id], [memory.space])

        assert not any(vector.tobytes() in files_content(tmp_path) for vector in vectors)


@on_sqlite
@pytest.mark.parametrize("noticed_by", ["a write", "a search", "status"])
def test_an_endpoint_that_changes_its_vectors_is_noticed(store, start, model, monkeypatch, noticed_by):
    monkeypatch.setattr(indexer, "_VERIFIED_SECONDS", 0)
    model.embed = knows_cars(48)
    engine = start(endpoint(model))
    model.embed = lambda text: knows_cars(48)(text)[::-1]
    if noticed_by == "a write":
        add(store, "The kiln is cold")
    prod = {"a write": engine.wake, "a search": lambda: found(engine, "Skoda"), "status": engine.review}[noticed_by]

    def reported():
        prod()
        return "another version of small" in (engine.problem or "")

    wait_until(reported)

    assert "`satchel reindex`" in engine.problem
    assert store.index.backlog(1) == (noticed_by == "a write") and found(engine, "Skoda") == [CAR]
    list(Reindexing(store, endpoint(model)).embed())
    wait_until(lambda: settled(engine))
    assert engine.problem is None and found(engine, ASKED)[0] == CAR


def test_reindex_gives_the_cause_at_once_and_goes_on_later(private, model):
    def choose(name):
        private.set_key(PRIVATE_KEY, "".join(f"{key}={value}\n" for key, value in endpoint(model, name).items()))

    choose("old")
    private.ok("store", CAR)
    private.ok("sync")
    choose("new")
    model.embed = lambda text: 402 if text == CAR else hashed_words(text)

    failed = private.run("reindex")

    assert failed.status == 1 and "402" in failed.err
    wait_until(lambda: "402" in private.run("status").out)
    model.embed = hashed_words
    private.ok("reindex")
    assert private.status()["healthy"]


@pytest.mark.parametrize(
    ("settings", "recorded", "staged", "expected"),
    [
        ({}, DEFAULT_MODEL, None, DEFAULT_MODEL),
        ({}, DEFAULT_MODEL, MULTILINGUAL_MODEL, MULTILINGUAL_MODEL),
        ({}, MULTILINGUAL_MODEL, None, MULTILINGUAL_MODEL),
        ({"SATCHEL_LANGUAGES": " Many"}, None, None, MULTILINGUAL_MODEL),
        ({"SATCHEL_LANGUAGES": "english"}, MULTILINGUAL_MODEL, None, DEFAULT_MODEL),
        ({"SATCHEL_LANGUAGES": "many", "SATCHEL_EMBEDDING_MODEL": "mine/own"}, None, None, "mine/own"),
        ({"SATCHEL_EMBEDDING_MODEL": DEFAULT_MODEL}, MULTILINGUAL_MODEL, None, DEFAULT_MODEL),
    ],
)
def test_the_model_that_a_store_should_have(settings, recorded, staged, expected):
    models = (name and VectorModel(name, b"") for name in (recorded, staged))

    assert which_model.wanted(ModelChoice(settings), *models).name == expected


@on_sqlite
@pytest.mark.parametrize("settings", [{"SATCHEL_LANGUAGES": "english"}, {"SATCHEL_EMBEDDING_MODEL": DEFAULT_MODEL}])
def test_no_download_is_tried_against_the_settings(store, start, only_the_default_model, settings):
    add(store, *MIXED)

    engine = start(settings)

    assert (engine.problem, engine.model_change, store.index.model().name) == (None, None, DEFAULT_MODEL)


@on_sqlite
@pytest.mark.parametrize("languages", ["auto", "many"])
def test_when_the_download_fails_search_goes_on_and_the_cure_is_given(store, start, only_the_default_model, languages):
    add(store, *MIXED)

    engine = start({"SATCHEL_LANGUAGES": languages})

    wait_until(lambda: settled(engine))
    assert "huggingface.co" in engine.problem and "220 MB" in engine.problem and not engine.model_change
    assert found(engine, ASKED)[0] == CAR


def test_a_change_of_the_setting_reaches_a_running_service(private, only_the_default_model):
    private.ok("sync")
    private.ok("config", "languages", "many")

    assert "220 MB" in private.ok("sync").err and not private.status()["healthy"]

    private.ok("config", "languages", "english")
    assert private.status()["healthy"]


def test_a_home_goes_from_english_to_mixed_use_through_a_kill(private, monkeypatch):
    def staged():
        with closing(sqlite3.connect(private.home.state / "memory.db")) as database:
            return database.execute("SELECT count(*) FROM staged_vectors").fetchone()[0]

    def best(question):
        return private.ok("search", question, "--json").json()[0]["text"]

    monkeypatch.undo()  # Which gives the service its models back.
    chat, english = private.chat(), [CAR, "What does the word Schadenfreude mean?", *notes(75)]
    for message in english:
        chat.finish(message, f"{message}, I see.")
    private.ok("sync")
    assert not staged() and "multilingual" not in private.ok("status").out

    for message in MIXED:
        chat.finish(message)
    wait_until(staged, seconds=240)
    service = PrivateService(private.home)
    with closing(sqlite3.connect(private.home.state / "memory.db")) as database:
        database.execute("BEGIN IMMEDIATE")  # Holds the change where it is.
        status = private.status()
        assert best(ASKED).startswith(CAR)
        os.kill(json.loads((private.home.state / "service.json").read_bytes())["pid"], signal.SIGKILL)
        wait_until(lambda: not service.url())
    assert status["problems"] == [] and status["indexing"]
    assert any(MULTILINGUAL_MODEL in note for note in status["notes"])
    assert staged()

    assert best(ASKED).startswith(CAR)
    assert set(private.texts()) >= {*english, *MIXED}  # This runs `sync`, which waits for the change.
    assert not staged() and private.status()["healthy"]
    assert best("Which sport do I do in the morning?") == MIXED[2]
    assert best("Я вожу красную Шкоду?").startswith(CAR)

    for message in MIXED:  # With nothing left that called for it, the model stays.
        private.ok("forget", message, "--yes")
    private.ok("store", "The kiln is cold")
    service.stop()
    private.ok("sync")
    assert best("窑是冷的吗？") == "The kiln is cold"


def test_searches_and_writes_go_on_while_a_service_swaps_its_vectors(store, start, model):
    def write(number):
        (memory,) = add(store, f"The kiln was fired {number} times")
        with store.transaction(1) as transaction:
            transaction.erase([memory.id], [memory.space])

    add(store, *notes(100))
    model.embed = knows_cars(48)
    old = start(endpoint(model, "old"))

    with ThreadPoolExecutor() as threads:
        changing = threads.submit(lambda: list(Reindexing(store, endpoint(model, "new")).embed()))
        for number in itertools.count():
            writing = threads.submit(write, number)
            assert found(old, "Skoda")[0] == CAR
            writing.result()
            if changing.done():
                break

    changing.result()
    assert found(start(endpoint(model, "new")), ASKED)[0] == CAR


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_the_vectors_keep_their_indexes_through_a_swap(store, model):
    def indexes():
        with store._database.read() as db:
            return sorted(db.run("SELECT indexdef FROM pg_indexes WHERE tablename LIKE '%vectors'"))

    before = indexes()

    list(Reindexing(store, endpoint(model)).embed())

    assert indexes() == before and sum("bits" in definition for (definition,) in before) >= 2
