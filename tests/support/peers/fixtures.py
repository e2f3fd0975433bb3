"""Every service behind one fixture.

To add a real server of your own, on which the tests will leave records:

    export SATCHEL_LIVE_METRONIX_URL=http://127.0.0.1:8000
    export SATCHEL_LIVE_METRONIX_EMAIL=… SATCHEL_LIVE_METRONIX_PASSWORD=…   # or _API_KEY; also _WORKSPACE_ID
    export SATCHEL_LIVE_MEM0_SERVER_URL=http://127.0.0.1:8888 SATCHEL_LIVE_MEM0_SERVER_API_KEY=…
    scripts/test tests/sdk/protocols tests/plugin/other_services -k live
"""

import asyncio
import os
from contextlib import ExitStack
from dataclasses import dataclass, field
from uuid import uuid4

import pytest

from satchel import AsyncClient, Client
from support.awaited import Awaited
from support.peers import hy_memory
from support.peers.mem0 import Mem0Double, Mem0ServerDouble
from support.peers.metronix import LaterMetronixDouble, MetronixDouble
from support.peers.vity import VityDouble
from support.service import ServiceProcess, without_model

DOUBLES = {"vity": VityDouble, "metronix": MetronixDouble, "mem0": Mem0Double, "mem0-server": Mem0ServerDouble}
DOUBLES["later-metronix"] = LaterMetronixDouble


def live(name, setting):
    return os.environ.get(f"SATCHEL_LIVE_{name.upper().replace('-', '_')}_{setting}")


LIVE = [f"live-{name}" for name in ("metronix", "mem0-server") if live(name, "URL")]


@dataclass
class Peer:
    """A service, and what opens an empty account on it."""

    service: str
    url: str
    options: dict = field(default_factory=dict)
    server: object = None


@pytest.fixture(scope="session")
def satchel_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("satchel")
    with ServiceProcess(folder, env=without_model(folder)) as server:
        yield server


@pytest.fixture(scope="session")
def hy_lite(tmp_path_factory):
    with hy_memory.running(tmp_path_factory.mktemp("hy-lite")) as server:
        yield server


@pytest.fixture(scope="session")
def hy_pro(tmp_path_factory):
    with hy_memory.running(tmp_path_factory.mktemp("hy-pro"), "pro") as server:
        yield server


@pytest.fixture
def start(request):
    """Gives the `Peer` of this name."""

    def start(name):
        ids = {"user_id": f"user-{uuid4().hex[:8]}", "agent_id": f"agent-{uuid4().hex[:8]}"}
        if name == "satchel":
            server = request.getfixturevalue("satchel_server")
            return Peer(name, server.url, {"api_key": server.new_key()}, server)
        if name.startswith("hy-memory"):
            server = request.getfixturevalue("hy_pro" if name.endswith("pro") else "hy_lite")
            return Peer("hy-memory", server.url, ids, server)
        if name in DOUBLES:
            server = stack.enter_context(DOUBLES[name]())
            return Peer(name.removeprefix("later-"), server.url, {"api_key": server.key, **ids}, server)
        name = name.removeprefix("live-")
        access = {option: live(name, option.upper()) for option in ("api_key", "email", "password", "workspace_id")}
        return Peer(name, live(name, "URL"), access | ids)

    with ExitStack() as stack:
        yield start


@pytest.fixture(params=["satchel", *DOUBLES, "hy-memory", *LIVE])
def peer(request, start):
    return start(request.param)


@pytest.fixture(params=[*DOUBLES, "hy-memory", *LIVE])
def other(request, start):
    """Each service but Satchel's own."""
    return start(request.param)


@pytest.fixture
def flavour():
    return Client


@pytest.fixture
def connect(flavour, start):
    """Connects to a `Peer`, always at its own URL or a proxy's, and never at a service's default."""
    with asyncio.Runner() as runner, ExitStack() as stack:

        def connect(peer, url=None, **options):
            client = flavour(url=url or peer.url, service=peer.service, **{"retries": 0, **peer.options, **options})
            client = Awaited(client, runner) if flavour is AsyncClient else client
            stack.callback(client.close)
            return client

        yield connect


@pytest.fixture
def meet(start, connect):
    """Gives the server of this name and a client of it."""

    def meet(name, **options):
        peer = start(name)
        return peer.server, connect(peer, **options)

    return meet
