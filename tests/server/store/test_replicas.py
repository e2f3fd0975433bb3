"""Two replicas on one PostgreSQL, through the failure of either."""

import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest

from satchel import AuthenticationError, DeadlineError, Memory, Turn, UnavailableError
from satchel_server.store import open_store
from support.postgres import PASSWORD, Postgres
from support.service import ServiceProcess, wait_until, without_model

ACCOUNTS, SPACES, CLIENTS_A_SPACE = 8, 2, 2


class Writer:
    """One install behind a load balancer: a call that fails goes to the other replica, unchanged."""

    def __init__(self, replicas, key, account, space, name):
        self.clients = [replica.client(key, retries=0, deadline=30) for replica in replicas]
        self.place, self.space, self.name = f"{account}{space}", space, name
        self.acknowledged, self.failures = {}, 0
        self._turns = itertools.cycle(self.clients)

    def run(self, stop):
        for n in itertools.count():
            # Every account uses the same ids, space names and idempotency keys.
            turn_id = f"{self.name}-{n}"
            self._tell(Turn(id=turn_id, user=f"kiln {self.place}", assistant=self.place, session="s", space=self.space))
            if stop.wait(0.2):
                return

    def _tell(self, turn):
        receipts = self._call(lambda client: client.with_options(idempotency_key=turn.id).capture([turn]))
        assert [receipt.outcome for receipt in receipts] == ["stored", "stored"]
        self.acknowledged |= {memory.id: memory.text for memory in turn.memories()}
        matches = self._call(lambda client: client.search("kiln", spaces=[self.space], wait=0))
        assert matches
        assert {(match.space, match.text.split()[-1]) for match in matches} == {(self.space, self.place)}

    def _call(self, call):
        for _ in range(600):
            try:
                return call(next(self._turns))
            except (UnavailableError, DeadlineError) as error:
                assert error.status in (None, 503), error
                self.failures += 1
                time.sleep(0.1)
        pytest.fail("the service did not come back")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A server of its own, to crash. Commits are left lazy, so that only Satchel's own setting makes them durable."""
    folder = tmp_path_factory.mktemp("replicas")
    with Postgres(fsync="off", synchronous_commit="off", wal_writer_delay="10s") as server:
        url = server.new_database()
        with (
            ServiceProcess(folder / "doomed", database=url, env=without_model(folder)) as doomed,
            ServiceProcess(folder / "survivor", database=url) as survivor,
        ):
            yield server, doomed, survivor


def status(replica, path):
    return httpx.get(replica.url + path, trust_env=False, verify=False, timeout=30).status_code


def test_32_clients_lose_nothing_and_see_only_their_own_while_a_replica_dies_and_the_database_crashes(cluster):
    server, doomed, survivor = cluster
    keys = {f"account{n}": survivor.new_key() for n in range(ACCOUNTS)}
    writers = [
        Writer([doomed, survivor], key, account, f"space{space}", f"client{n}")
        for (account, key), space, n in itertools.product(keys.items(), range(SPACES), range(CLIENTS_A_SPACE))
    ]
    stop = threading.Event()

    def let_every_client_write():
        before = [len(writer.acknowledged) for writer in writers]

        def all_wrote():
            assert not any(future.done() and future.result() is None for future in running)
            return all(len(writer.acknowledged) >= count + 4 for writer, count in zip(writers, before, strict=True))

        wait_until(all_wrote, 120)

    with ThreadPoolExecutor(len(writers)) as pool:
        running = [pool.submit(writer.run, stop) for writer in writers]
        try:
            let_every_client_write()
            doomed.kill()
            let_every_client_write()
            server.crash()
            assert (status(survivor, "/health"), status(survivor, "/ready")) == (200, 503)
            server.start()
            doomed.start()
            let_every_client_write()
        finally:
            stop.set()
    for future in running:
        future.result()

    assert len(writers) == 32
    assert all(writer.failures for writer in writers)
    for writer in writers:
        expected = sorted(
            item for other in writers if other.place == writer.place for item in other.acknowledged.items()
        )
        for client in writer.clients:
            assert sorted((memory.id, memory.text) for memory in client.list(spaces=[writer.space])) == expected
    for replica in (doomed, survivor):
        assert status(replica, "/ready") == 200
        log = replica.log.read_text(encoding="utf-8")
        assert [word for word in ("Traceback", "status=500", "kiln", PASSWORD) if word in log] == []


def test_what_one_replica_does_holds_at_once_on_the_other(cluster):
    _, one, other = cluster
    key = one.new_key()
    here, there = one.client(key), other.client(key)
    memory = Memory(text="My dog is called Biscuit")

    for client in (here, there):
        assert client.with_options(idempotency_key="once").store_many([memory])[0].outcome == "stored"
    here.store("The kiln fires on Thursdays")
    # The first replica has no model, and the second was not told of that write.
    wait_until(lambda: not there.check().indexing)
    assert [match.id for match in there.search("What name does the puppy have?", purpose="recall")] == [memory.id]

    here.forget([memory.id])
    assert there.search("Biscuit") == []

    with closing(open_store(one.database)) as store:
        store.accounts.revoke(store.accounts.keys()[-1].id)
    for client in (here, there):
        with pytest.raises(AuthenticationError):
            client.check()


def test_writers_on_different_replicas_take_turns_within_an_account(cluster):
    _, *replicas = cluster
    key = replicas[0].new_key()
    clients = [replica.client(key, retries=0) for replica in replicas]

    def write(client):
        return [client.store(f"Bins go out on day {n}").id for n in range(20)]

    with ThreadPoolExecutor(2) as pool:
        here, there = pool.map(write, clients)

    assert here == there
