"""The queue of memories to mark gets past a text that the embedding model refuses, and past other replicas' writes."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from satchel import Memory, Turn
from satchel.distilling import Mark
from satchel.models import local_now
from satchel_server.embedding.choice import ModelChoice
from satchel_server.errors import ModelError
from satchel_server.highlights.lasting import lasting
from satchel_server.highlights.marking import Marking
from satchel_server.ranking.classifying import ClassifierSource
from satchel_server.store import open_store
from support.embedding import endpoint
from support.models import ScriptedModel, hashed_words
from support.postgres import run_sql
from support.service import wait_until

ALLERGY = "I am allergic to penicillin."
only_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


@pytest.fixture
def place(database):
    return database()


@pytest.fixture
def store(place):
    with closing(open_store(place)) as opened:
        opened.accounts.add_key("ines", b"")
        yield opened


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
def mark(store, model):
    """Marks a batch, and returns the lasting sentences."""
    embedder = ModelChoice(endpoint(model)).load()
    marking = Marking(store, ClassifierSource(store.rebuilding))

    def mark():
        marking.mark_batch(embedder)
        return [highlight.text for highlight in lasting(store, 1, ["default"], local_now(), 10)]

    return mark


def insert(store, *memories):
    with store.transaction(1) as transaction:
        for memory in memories:
            transaction.insert(memory)


@only_sqlite
@pytest.mark.parametrize("refusal", [400, 500, [float("nan")] * 48], ids=["400", "500", "NaN"])
def test_a_text_that_the_model_refuses_holds_up_no_other(store, model, mark, refusal):
    insert(store, Memory(text="The zither is unspeakable"), Memory(text=ALLERGY))
    model.embed = lambda text: refusal if "unspeakable" in text else hashed_words(text)

    assert mark() == [ALLERGY]
    assert store.rebuilding.backlog(1) == 0


@only_sqlite
def test_no_highlight_is_lost_while_the_model_refuses_every_text(store, model, mark):
    insert(store, Memory(text=ALLERGY))
    model.embed = lambda text: 400
    with pytest.raises(ModelError):
        mark()

    model.embed = hashed_words

    assert mark() == [ALLERGY]


@only_sqlite
def test_a_cue_that_the_model_refuses_takes_no_built_in_highlight_away(store, model, mark):
    (message,) = Turn(user=ALLERGY, assistant="", session="chat").memories()
    insert(store, message)
    assert mark() == [ALLERGY]
    marked = Mark(source=message.id, start=0, chars=len(ALLERGY), kind="fact", cues=["something unspeakable"])
    with store.transaction(1) as transaction:
        transaction.add_reading("default", "home", [marked], [message.id], [])
    model.embed = lambda text: 400 if "unspeakable" in text else hashed_words(text)

    assert mark() == [ALLERGY]


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
@pytest.mark.parametrize("change", ["forget", "archive"])
def test_a_memory_that_goes_as_marking_begins_again_is_not_queued(place, store, change):
    insert(store, memory := Memory(text=ALLERGY))
    with store.transaction(1) as transaction:
        transaction.mark(store.rebuilding.unmarked(1)[0], [])

    with ThreadPoolExecutor() as other_replica, store.transaction(1) as transaction:
        if change == "forget":
            transaction.erase([memory.id], ["default"])
        else:
            transaction.overwrite(memory.model_copy(update={"status": "archived"}))
        queueing = other_replica.submit(store.rebuilding.require_highlights, "a new version")
        wait_until(lambda: queueing.done() or run_sql(place, "SELECT 1 FROM pg_locks WHERE NOT granted"))

    queueing.result()
    assert store.rebuilding.backlog(1) == 0
