import pytest

from support.installing import lived_in_home
from support.service import ServiceProcess, wait_until_indexed, without_model


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with ServiceProcess(tmp_path_factory.mktemp("server")) as running:
        wait_until_indexed(running.client())
        yield running


@pytest.fixture
def key(server):
    return server.new_key()


@pytest.fixture
def remote(server, key):
    """The options that install against the shared server, in an account of this test's own."""
    return "--api-key", key, "--url", server.url


@pytest.fixture
def home(tmp_path):
    return lived_in_home(tmp_path / "Café Test")


@pytest.fixture
def no_model(tmp_path, monkeypatch):
    for name, value in without_model(tmp_path).items():
        monkeypatch.setenv(name, value)
