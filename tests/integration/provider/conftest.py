import os
import subprocess
import sys

import pytest

from support.environments import ROOT
from support.faults import FaultProxy
from support.profile import Profile
from support.service import ServiceProcess, wait_until_indexed


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    with ServiceProcess(tmp_path_factory.mktemp("service")) as running:
        wait_until_indexed(running.client())
        yield running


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


@pytest.fixture
def agent_process():
    started = []

    def start(profile, ending, *messages):
        command = [sys.executable, "-P", ROOT / "tests" / "support" / "agent_process.py", ending, *messages]
        environment = os.environ | {"HERMES_HOME": str(profile.home.path)}
        started.append(subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()
