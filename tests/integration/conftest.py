"""One service with its model, and for each test an account on it and a home that reaches it through a proxy."""

import pytest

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
