import sys

import pytest

from support.models import PRIVATE_KEY, ScriptedModel
from support.profile import Profile
from support.service import ServiceProcess, without_model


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
