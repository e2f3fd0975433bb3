"""Fixtures for every test: isolation from the developer's own Hermes, a shared service, and homes that reach it."""

import os
import signal

import pytest

from satchel_hermes.home.paths import Home
from satchel_hermes.service.private_service import PrivateService
from support import environments
from support.faults import FaultProxy
from support.postgres import Postgres
from support.profile import Profile
from support.service import ServiceProcess, wait_until_indexed


@pytest.fixture(scope="session")
def hermes_exe():
    """The `hermes` command of hermes-agent 0.19.0, in an environment without Satchel."""
    return environments.hermes()


@pytest.fixture(scope="session", autouse=True)
def _isolated_session(tmp_path_factory):
    # A shell starts background jobs with Ctrl-C ignored, and the commands that tests interrupt would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("HERMES_", "SATCHEL_"))]:
            if not name.startswith(("SATCHEL_TEST_", "SATCHEL_LIVE_")):
                patch.delenv(name)
        patch.setenv("HERMES_HOME", str(tmp_path_factory.mktemp("default-home")))
        for name in ("LC_ALL", "LC_MESSAGES", "LANG"):  # An install chooses its model by the locale.
            if name in os.environ:
                patch.setenv(name, "C.UTF-8")
        patch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # Or each process would compile all that it imports.
        yield
    _stop_services(tmp_path_factory.getbasetemp())


@pytest.fixture(autouse=True)
def _no_service_outlives_its_test(request):
    folder = request.getfixturevalue("tmp_path") if "tmp_path" in request.fixturenames else None
    yield
    if folder:
        _stop_services(folder)


def _stop_services(folder):
    for lock in folder.rglob("satchel/start.lock"):
        PrivateService(Home(lock.parent.parent)).stop()


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    # What one test writes must not change the model for the next.
    with ServiceProcess(tmp_path_factory.mktemp("service"), arguments=["--languages", "english"]) as running:
        wait_until_indexed(running.client())
        yield running


@pytest.fixture(scope="session")
def postgres():
    with Postgres(fsync="off", autovacuum="off") as server:
        yield server


@pytest.fixture
def key(service):
    return service.new_key()


@pytest.fixture
def network(service):
    with FaultProxy(service.url) as proxy:
        yield proxy


@pytest.fixture
def new_profile(tmp_path, network, key):
    made = []

    def make(name="home", url=network.url, key=key, **settings):
        made.append(Profile(tmp_path / name, url, key, **settings))
        return made[-1]

    yield make
    for profile in made:
        profile.close()


@pytest.fixture
def profile(new_profile):
    return new_profile()
