"""What another version made of the memories is made again in the background."""

import hashlib
from contextlib import closing
from itertools import islice
from unittest import mock

import pytest

from satchel import Memory, Turn
from satchel.models import Query
from satchel_server.classifiers import data
from satchel_server.embedding.choice import ModelChoice
from satchel_server.highlights import marker, marking
from satchel_server.index import passages, terms
from satchel_server.operations.service import Service
from satchel_server.ranking import classifying
from satchel_server.store import open_store
from support.embedding import endpoint
from support.models import KEY, ScriptedModel
from support.service import wait_until

RULE = "Always answer me in French."


@pytest.fixture
def place(database):
    made = database()
    with closing(open_store(made)) as store:
        store.accounts.add_key("ines", b"")
    return made


def store_in(place, *texts):
    with closing(open_store(place)) as store, store.transaction(1) as transaction:
        for text in texts:
            transaction.insert(Memory(text=text))


def caught_up(place, settings=None):
    service = Service(open_store(place), settings or {})
    service.start()
    wait_until(lambda: service.search.state == "ready" and service.idle_seconds and not service.backlog(1))
    return closing(service)


def test_a_change_to_the_terms_comes_with_a_new_version():
    texts = [example.text for example in islice(data.labelled("replies"), 0, 600, 3)]
    made = [(cut.terms, cut.traits & 0xFFFF) for text in texts for cut in passages.passages(Memory(text=text))]

    digest = hashlib.sha256(repr(made).encode()).hexdigest()[:12]

    assert (terms.VERSION.partition(",")[0], digest) == ("2", "01da9650d688")


def test_terms_of_another_version_are_renewed(place):
    with mock.patch.object(passages, "stored_terms", lambda text: ["outdated"]):
        store_in(place, "The zither needs new strings")
    with closing(open_store(place)) as store:
        store.rebuilding.require_terms("an earlier one")
        store.rebuilding.reach_in_terms(None)

    with caught_up(place) as service:

        def holding(word):
            return service.search.search(1, Query(text=word, min_score=0))

        wait_until(lambda: not holding("outdated"), what="the old terms to go")
        assert [match.text for match in holding("zither")] == ["The zither needs new strings"]


def test_highlights_of_another_version_are_made_again(place):
    store_in(place, RULE)
    marking_nothing = mock.patch.object(marker.Marker, "highlights", lambda *_: [])
    with marking_nothing, mock.patch.object(marker, "VERSION", 0), caught_up(place) as service:
        assert len(service.store.highlights.around(1, ["default"], [1])) == 0

    with caught_up(place) as service:
        assert wait_until(lambda: service.store.highlights.around(1, ["default"], [1])).kind(0) == "rule"


def test_what_is_said_during_an_import_elsewhere_is_marked_before_that_ends(place, monkeypatch):
    monkeypatch.setattr(marker.Marker, "highlights", lambda *_: [])
    monkeypatch.setattr(marking, "_BATCH", 2)
    with closing(open_store(place)) as store:
        store.accounts.add_key("omar", b"omar")
        for account, space, count in [(1, "chat", 1), (1, "import", 20), (2, "chat", 1), (1, "import", 20)]:
            with store.transaction(account) as transaction:
                for number in range(count):
                    transaction.insert(Memory(text=f"Crate {number} is packed", space=space))
        marks = marking.Marking(store, classifying.ClassifierSource(store.rebuilding, on_fitted=lambda: None))
        embedder = mock.Mock(dimension=8)
        embedder.name = "unused"

        for _ in range(6):
            marks.mark_batch(embedder)

        assert (store.rebuilding.backlog(1), store.rebuilding.backlog(2)) == (32, 0)


def test_what_is_said_during_an_import_is_embedded_before_the_rest_of_it(place):
    crates = [Memory(text=f"Crate {number} is packed") for number in range(40)]
    elsewhere = Memory(text="The gate is locked", space="other")
    of_another_account = Memory(text="The ferry is late")
    turn = Turn(user="The kiln is hot", assistant="Mind your hands", session="chat").memories()
    writes = [(1, crates[:20]), (1, [elsewhere, *turn]), (2, [of_another_account]), (1, crates[20:])]
    with closing(open_store(place)) as store:
        store.accounts.add_key("omar", b"omar")
        for account, memories in writes:
            with store.transaction(account) as transaction:
                for memory in memories:
                    transaction.insert(memory)

        first_batch = store.index.unembedded(8)

    expected = [elsewhere, of_another_account, *turn, *crates[-4:]]
    assert set(first_batch.values()) == {memory.text for memory in expected}


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_another_model_gets_classifiers_of_its_own_once(place, monkeypatch):
    labelled, pairs = data.labelled, data.pairs()
    monkeypatch.setattr(data, "labelled", lambda name: labelled(name)[::25])
    monkeypatch.setattr(data, "pairs", lambda: pairs[:20])
    monkeypatch.setattr(classifying, "WORTH_FITTING", 1)
    store_in(place, RULE)

    with ScriptedModel() as model:
        settings = {
            "SATCHEL_EMBEDDING_URL": model.url,
            "SATCHEL_EMBEDDING_MODEL": "small",
            "SATCHEL_EMBEDDING_KEY": KEY,
        }
        with caught_up(place, settings):
            first_start = len(model.shown("embed"))
        with caught_up(place, settings) as service:
            assert service.search.classifiers.of(ModelChoice(settings).load()).use_vectors
            assert len(model.shown("embed")) - first_start < first_start / 3


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_fitting_says_why_it_is_held_up_and_goes_on_where_it_was(place, monkeypatch):
    labelled, pairs = data.labelled, data.pairs()
    monkeypatch.setattr(data, "labelled", lambda name: labelled(name)[::50])
    monkeypatch.setattr(data, "pairs", lambda: pairs[:20])
    monkeypatch.setattr(classifying, "WORTH_FITTING", 1)
    store_in(place, RULE)
    first_pair = pairs[0][0]  # It is embedded after every other example.

    with ScriptedModel() as model:
        model.admit = lambda texts: 402 if first_pair in texts else None
        with caught_up(place, endpoint(model)) as service:
            assert "Fitting the classifiers for small is held up" in wait_until(lambda: service.problem(1))
            paid_for = len(model.shown("embed"))
            model.admit = lambda texts: None

            wait_until(lambda: service.search.classifiers.of(service.search._indexer.embedder).use_vectors)
            wait_until(lambda: not (service.problem(1) or service.search.model_change))
            assert len(model.shown("embed")) < 1.5 * paid_for
