"""Here `peer`, `network` and `profile` stand for each of the other makers' services in turn."""

from contextlib import closing

import pytest

from support import faults
from support.peers.fixtures import *  # noqa: F403
from support.profile import Profile


@pytest.fixture
def peer(other):
    return other


@pytest.fixture
def network(peer):
    with faults.FaultProxy(peer.url) as proxy:
        yield proxy


@pytest.fixture
def profile(tmp_path, peer, network):
    options = {name: value for name, value in peer.options.items() if value}
    ids = {name: options.pop(name) for name in list(options) if name.endswith("_id")}
    with closing(Profile(tmp_path / "home", network.url, "", service=peer.service, space="default", **ids)) as profile:
        profile.set_key("", "".join(f"SATCHEL_{name.upper()}={value}\n" for name, value in options.items()))
        yield profile
