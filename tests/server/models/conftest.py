import sys
from contextlib import closing

import pytest

from satchel import Memory
from satchel_server.ranking.engine import SearchEngine
from satchel_server.store import open_store
from support.models import PRIVATE_KEY, ScriptedModel
from support.paraphrases import PAIRS
from support.profile import Profile
from support.service import ServiceProcess, wait_until, without_model


@pytest.fixture(scope="session")
def shared_model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def model(shared_model):
    shared_model.reset()
    return shared_model


@pytest.fixture(scope="session")
def distilling(database, shared_model, tmp_path_factory):
    """A service whose sessions soon count as quiet, and whose proxy is one that it must not use for loopback."""
    folder = tmp_path_factory.mktemp("distilling")
    env = without_model(folder) | shared_model.settings(SATCHEL_LLM_QUIET_SECONDS="0.2")
    proxy = {"http_proxy": f"http://{shared_model.host}", "no_proxy": "", "NO_PROXY": ""}
    with ServiceProcess(folder, database=database(), env=env | proxy) as running:
        yield running


@pytest.fixture
def client(distilling, model):
    return distilling.client(retries=0)


@pytest.fixture
def private(tmp_path, monkeypatch):
    """A home whose private service has not started yet."""
    for name, value in (without_model(tmp_path) | {"HERMES_HOME": str(tmp_path / "home")}).items():
        monkeypatch.setenv(name, value)
    profile = Profile(tmp_path / "home", None, PRIVATE_KEY, service="local", install={"python": sys.executable})
    yield profile
    profile.close()


@pytest.fixture
def store(database):
    with closing(open_store(database())) as opened:
        opened.accounts.add_key("ines", b"")
        with opened.transaction(1) as transaction:
            for fact, _ in PAIRS:
                transaction.insert(Memory(text=fact, type="episode"))
        yield opened


@pytest.fixture
def start(store):
    """Starts the search side of a service, and waits until it has done what it can."""
    engines = []

    def start(settings):
        engines.append(engine := SearchEngine(store, settings))
        engine.start()
        wait_until(lambda: engine.problem or (engine.state == "ready" and not engine.backlog(1)))
        return engine

    yield start
    for engine in engines:
        engine.close()
