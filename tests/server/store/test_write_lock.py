"""Splitting a large text into passages is slow, so no other writer may have to wait for it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from satchel import Client
from satchel_server import keys, serve
from satchel_server.index import passages
from satchel_server.operations.service import Service
from satchel_server.store import open_store

SLOW = "The almanac is very long"


@pytest.fixture
def url(database):
    """A service in this process, where a test can hold up its work. Ines and Omar each have an account."""
    done = threading.Event()
    with closing(Service(open_store(database()), {})) as service, serve.listen("127.0.0.1", 0) as listener:
        for name in ("ines", "omar"):
            service.store.accounts.add_key(name, keys.digest(f"key-of-{name}"))
        with ThreadPoolExecutor() as pool:
            pool.submit(serve.run, service, listener, grace_seconds=1, should_stop=done.is_set)
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            done.set()


def test_others_write_while_a_text_is_being_split(url, monkeypatch):
    splitting, may_finish = threading.Semaphore(0), threading.Semaphore(0)
    stored_terms = passages.stored_terms

    def held_up(text):
        if text.startswith(SLOW):
            splitting.release()
            assert may_finish.acquire(timeout=30)
        return stored_terms(text)

    monkeypatch.setattr(passages, "stored_terms", held_up)
    with (
        Client(url=url, api_key="key-of-ines", retries=0) as ines,
        Client(url=url, api_key="key-of-omar", retries=0) as omar,
        ThreadPoolExecutor() as pool,
    ):
        slow_writes = [
            lambda: ines.store(SLOW, id="almanac"),
            lambda: ines.update("almanac", text=f"{SLOW}, and has tide tables"),
        ]
        for number, write in enumerate(slow_writes):
            slow = pool.submit(write)
            assert splitting.acquire(timeout=30)
            omar.store(f"Note {number} of another account")
            ines.store(f"Note {number} of another space", space="work")
            assert not slow.done()
            may_finish.release()
            slow.result()

        assert [match.id for match in ines.search("tide tables")] == ["almanac"]
        assert not splitting.acquire(blocking=False), "A text was split twice"
