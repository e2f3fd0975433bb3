"""The private service's model is slow to load, or has much to do. Memory goes on meanwhile."""

import sys
import threading

import pytest

from satchel import Memory
from satchel_hermes.memory import Deadline
from satchel_hermes.service.private_service import PrivateService
from satchel_server.classifiers import data
from satchel_server.ranking.classifying import WORTH_FITTING
from support import faults
from support.embedding import ASKED, CAR, endpoint, knows_cars
from support.models import PRIVATE_KEY, ScriptedModel
from support.profile import wishes


@pytest.fixture
def private(new_profile):
    return new_profile(service="local", url=None, key=PRIVATE_KEY, install={"python": sys.executable})


def test_the_brief_and_keyword_matches_arrive_while_the_model_is_still_loading(private, network, tmp_path, monkeypatch):
    earlier = private.chat()
    earlier.turn("Always answer me in French.")
    earlier.turn("I picked the celadon glaze for the teapot")
    private.ok("sync")
    PrivateService(private.home).stop()
    # The model has to be downloaded again, from a hub that sends one byte a second.
    network.mode = faults.DRIP
    monkeypatch.setenv("HF_ENDPOINT", network.url)
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    private.configure(recall_deadline=6, install={"python": sys.executable, "model_cache": str(tmp_path / "empty")})

    block = private.chat().ask("Which glaze did I pick for the teapot?")

    assert "celadon" in block
    assert "French" in str(wishes(block))
    assert private.memory.connection.account().semantic_search == "loading"


def test_new_memories_are_indexed_while_the_classifiers_are_fitted(private):
    examples = {example.text for example in data.labelled("sentences")[:32]}
    is_fitting, may_go_on = threading.Event(), threading.Event()

    def hold_up_the_examples(texts):
        if len(examples.intersection(texts)) > 10:
            is_fitting.set()
            may_go_on.wait(120)

    with ScriptedModel() as model:
        model.embed, model.admit = knows_cars(48), hold_up_the_examples
        private.set_key(PRIVATE_KEY, "".join(f"{name}={value}\n" for name, value in endpoint(model).items()))
        crates = [Memory(text=f"Crate {number} is packed", space=private.space) for number in range(WORTH_FITTING)]
        private.memory.connection.client(Deadline(60)).store_many(crates)
        assert is_fitting.wait(60)

        private.ok("store", CAR)
        synced = private.run("sync")

        assert synced.status == 0 and "Fitting the classifiers" in synced.err
        assert CAR in private.run("search", ASKED).out
        status = private.status()
        assert any("Fitting the classifiers" in note for note in status["notes"])
        assert status["indexing"] == 0
        may_go_on.set()
