import asyncio
import json
import os
from contextlib import ExitStack

import httpx
import pytest
import respx

from satchel import AsyncClient, Client, _transport
from support.awaited import Awaited
from support.canned import CannedServer


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def key():
    return "satchel_" + "not-a-real-key"


@pytest.fixture(params=[Client, AsyncClient], ids=["sync", "async"])
def flavour(request):
    return request.param


@pytest.fixture
def connect(flavour, key):
    with asyncio.Runner() as runner, ExitStack() as stack:

        def connect(url, **options):
            client = flavour(key, url, **options)
            client = Awaited(client, runner) if flavour is AsyncClient else client
            stack.callback(client.close)
            return client

        yield connect


@pytest.fixture
def api():
    with respx.mock(base_url="http://localhost", assert_all_called=False) as router:
        yield router


@pytest.fixture
def client(connect, api):
    return connect("http://localhost")


@pytest.fixture
def receipts():
    """Answers a store as the service does."""

    def answer(request):
        sent = json.loads(request.content)["memories"]
        return httpx.Response(200, json={"receipts": [{"id": memory["id"], "outcome": "stored"} for memory in sent]})

    return answer


@pytest.fixture
def no_jitter(monkeypatch):
    monkeypatch.setattr(_transport, "_JITTER", lambda state: 0)


@pytest.fixture
def server():
    with CannedServer() as server:
        yield server
