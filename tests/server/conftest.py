import warnings

import httpx
import pytest

from satchel_cli.main import main
from support.service import ServiceProcess, without_model


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def database(request, tmp_path_factory):
    """Makes an empty database of each supported kind, and returns its path or URL."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres").new_database
    return lambda: str(tmp_path_factory.mktemp("database") / "memory.db")


@pytest.fixture(scope="session")
def service(database, tmp_path_factory):
    """One process for all the tests that only talk to it. Each has its own account."""
    english = ["--languages", "english"]  # Or else one test's German would change the model for the rest.
    with ServiceProcess(tmp_path_factory.mktemp("service"), database=database(), arguments=english) as running:
        yield running


@pytest.fixture
def own_service(database, tmp_path):
    """A process to stop or kill."""
    with ServiceProcess(tmp_path, database=database(), env=without_model(tmp_path)) as running:
        yield running


@pytest.fixture
def key(service):
    return service.new_key()


@pytest.fixture
def client(service, key):
    return service.client(key, retries=0)


@pytest.fixture
def http(service, key):
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    with httpx.Client(base_url=service.url, headers=headers, trust_env=False, verify=False, timeout=30) as pool:
        yield pool


@pytest.fixture
def satchel(capsys):
    """Runs the command in this process, insists on its exit status, and returns its `out` and `err`."""

    def run(*words, status=0):
        try:
            with warnings.catch_warnings():
                ended = main(words)
        except SystemExit as stop:
            ended = stop.code
        said = capsys.readouterr()
        assert ended == status, said
        return said

    return run
