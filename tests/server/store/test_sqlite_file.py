"""Promises about the bytes of the SQLite store."""

import os
import random
import re
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from satchel import Memory, SatchelError, Turn
from satchel.models import Changes, Listing
from satchel.wire import ForgetRequest, StoreRequest
from satchel_server.store import open_store, transaction, writes
from satchel_server.store.sqlite import database as connections
from satchel_server.store.sqlite import schema
from support.service import ServiceProcess, wait_until, wait_until_indexed, without_model

ACCOUNT = 1


@pytest.fixture
def path(tmp_path):
    return tmp_path / "memory.db"


@pytest.fixture
def store(path):
    with with_account(path) as opened:
        yield opened


def with_account(path):
    store = open_store(str(path))
    store.accounts.add_key("ines", b"digest")
    return closing(store)


def all_bytes(folder):
    # Closing a file drops this process's locks on it, which is harmless while no other process writes.
    return b"".join(file.read_bytes() for file in Path(folder).iterdir() if file.suffix != ".db-shm")


def put(store, *memories, digest=None):
    with store.transaction(ACCOUNT) as writing:
        return writes.store(writing, StoreRequest(memories=list(memories)), digest).receipts


def forget(store, *ids):
    with store.transaction(ACCOUNT) as writing:
        writes.forget(writing, ForgetRequest(ids=list(ids), spaces=["default"]), b"forget" + ids[0].encode())


def listed(store):
    return store.page(ACCOUNT, Listing(), None, 100)


def test_erased_text_and_keys_are_in_no_file_of_a_running_service(tmp_path):
    with ServiceProcess(tmp_path) as service:
        key = service.new_key()
        client = service.client(key)
        long_answer = "Filler words. " * 1000 + "You said zqturn6031."
        client.capture([Turn(user="The shed code is zqturn6031", assistant=long_answer, session="s")])
        patched = client.store("The safe code is zqpatch6031")
        client.store("The gate code is zqlabel6031", label="gate")
        erasures = {
            b"zqturn6031": lambda: client.forget([memory.id for memory in client.preview_forget("zqturn6031")]),
            b"zqpatch6031": lambda: client.update(patched.id, text="The safe is open"),
            b"zqlabel6031": lambda: client.store("The gate is open", label="gate"),
        }
        wait_until_indexed(client)

        for word, erase in erasures.items():
            assert client.search(word.decode())
            assert word in all_bytes(tmp_path)
            erase()
            assert word[2:] not in all_bytes(tmp_path)
        assert key.encode() not in all_bytes(tmp_path)
        if sys.platform != "win32":
            assert {file.stat().st_mode & 0o777 for file in tmp_path.glob("memory.db*")} == {0o600}


def test_no_copy_of_erased_text_is_left_when_rows_move_between_pages(store, tmp_path):
    chance = random.Random(2)
    markers = (f"ZQ{n:06}X" for n in range(10**6))
    live, left = {}, set()

    def text_for(memory_id):
        live[memory_id] = next(markers)
        return f"{live[memory_id]} {'lorem ipsum ' * chance.choice([1, 3, 10, 30, 100])}{live[memory_id]}"

    for step in range(150):
        put(store, *(Memory(id=f"m{step}-{n}", text=text_for(f"m{step}-{n}")) for n in range(20)))
        doomed = chance.sample(sorted(live), 15)
        with store.transaction(ACCOUNT) as writing:
            writes.forget(writing, ForgetRequest(ids=doomed[:10], spaces=["default"]), None)
            for memory_id in doomed[:10]:
                del live[memory_id]
            for memory_id in doomed[10:]:
                writes.update(writing, memory_id, ["default"], Changes(text=text_for(memory_id)), None)
        if step % 5 == 0:
            left |= set(re.findall(r"ZQ\d{6}X", all_bytes(tmp_path).decode("latin-1"))) - set(live.values())

    assert left == set()


def test_erasing_is_not_acknowledged_while_a_reader_keeps_the_text_in_the_log(path, tmp_path, monkeypatch):
    monkeypatch.setattr(connections, "_BUSY_SECONDS", 0.05)
    with with_account(path) as store:
        put(store, Memory(id="m", text="zqsecret"))
        with closing(sqlite3.connect(path)) as backup:
            backup.execute("BEGIN")
            backup.execute("SELECT * FROM memories").fetchall()
            for _attempt in range(2):
                with pytest.raises(SatchelError) as refusal:
                    forget(store, "m")
                assert refusal.value.status == 503
            assert put(store, Memory(text="Other writes go on"))[0].outcome == "stored"

        forget(store, "m")

        assert b"zqsecret" not in all_bytes(tmp_path)


def test_erasing_waits_while_another_process_empties_the_log(store, path, tmp_path, monkeypatch):
    def connect():
        return closing(sqlite3.connect(path, timeout=60, check_same_thread=False))

    def empty_the_log():
        while other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            pass

    put(store, Memory(id="m", text="zqsecret"))
    with monkeypatch.context() as postponed:
        postponed.setattr(store._database, "finish_erasure", lambda insist: None)
        forget(store, "m")
    with connect() as other, connect() as probe, ThreadPoolExecutor() as pool, connect() as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM memories").fetchall()
        pool.submit(empty_the_log)  # It cannot finish until the reader has.
        wait_until(lambda: probe.execute("PRAGMA wal_checkpoint").fetchone()[0], what="the other process to begin")
        monkeypatch.setattr(connections, "sleep", lambda seconds: reader.rollback())

        store._database.finish_erasure(insist=True)

    assert b"zqsecret" not in all_bytes(tmp_path)


def test_an_erasure_cut_short_after_its_commit_is_finished_at_the_next_start(store, path, tmp_path, monkeypatch):
    put(store, Memory(id="m", text="zqsecret"))
    monkeypatch.setattr(store._database, "finish_erasure", lambda insist: None)
    forget(store, "m")
    assert b"zqsecret" in all_bytes(tmp_path)

    with closing(open_store(str(path))):
        assert b"zqsecret" not in all_bytes(tmp_path)


def test_an_unforeseen_failure_is_logged_under_its_request_id_without_the_text(tmp_path):
    with ServiceProcess(tmp_path, env=without_model(tmp_path)) as service:
        client = service.client(retries=0)
        with closing(sqlite3.connect(service.database)) as db:
            db.execute("CREATE TRIGGER fail BEFORE INSERT ON memories BEGIN SELECT raise(ABORT, 'zqsecret'); END")

        with pytest.raises(SatchelError) as failure:
            client.store("zqsecret")

        log = service.log.read_text(encoding="utf-8")
        assert failure.value.status == 500
        assert f"Request {failure.value.request_id} failed with IntegrityError" in log
        assert "zqsecret" not in log + str(failure.value)


def test_a_name_that_sqlite_treats_specially_is_an_ordinary_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = ":memory:" if sys.platform != "win32" else "memory"
    with with_account(name) as store:
        put(store, Memory(text="Kept"))

    assert b"Kept" in (tmp_path / name).read_bytes()


def test_a_full_disk_is_a_507_that_stores_no_part_of_the_batch(store):
    with store._database.write() as db:
        db.execute(f"PRAGMA max_page_count = {db.execute('PRAGMA page_count').fetchone()[0] + 5}")

    with pytest.raises(SatchelError) as refusal:
        put(store, Memory(text="Small"), Memory(text="Large " * 10_000))

    assert refusal.value.status == 507
    assert listed(store) == []
    assert put(store, Memory(text="Small"))[0].outcome == "stored"


def test_only_the_latest_replies_are_kept(store, monkeypatch):
    monkeypatch.setattr(transaction, "REPLIES_KEPT", 2)
    memories = {digest: Memory(text=digest.decode()) for digest in (b"one", b"two", b"three")}
    for digest, memory in memories.items():
        put(store, memory, digest=digest)

    replayed = [put(store, memories[digest], digest=digest)[0].outcome for digest in (b"three", b"two", b"one")]

    assert replayed == ["stored", "stored", "unchanged"]


def newer(path):
    open_store(str(path)).close()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("INSERT INTO migrations VALUES ('from-the-future', '')")


def foreign(path):
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE recipes (name)")


def garbage(path):
    path.write_bytes(b"not a database " * 100)


@pytest.mark.parametrize(
    ("make", "cause"), [(newer, "newer Satchel"), (foreign, "another program"), (garbage, "backup")]
)
def test_a_database_that_is_not_ours_to_change_is_refused_untouched(path, make, cause):
    make(path)
    before = path.read_bytes()

    with pytest.raises(SatchelError, match=cause) as refusal:
        open_store(str(path))

    assert str(path) in str(refusal.value)
    assert path.read_bytes() == before
    assert list(path.parent.glob("memory.db*")) == [path]


def test_a_migration_that_fails_leaves_no_trace_and_runs_again(path, monkeypatch):
    open_store(str(path)).close()
    monkeypatch.setitem(schema.MIGRATIONS, "next", ("CREATE TABLE extra (x)", "NOT SQL"))
    with pytest.raises(SatchelError):
        open_store(str(path))

    monkeypatch.setitem(schema.MIGRATIONS, "next", ("CREATE TABLE extra (x)",))
    for _ in range(2):
        open_store(str(path)).close()

    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT count(*) FROM migrations, sqlite_master s WHERE s.name = 'extra'").fetchone() == (
            len(schema.MIGRATIONS),
        )


def test_a_new_database_can_be_opened_by_several_at_once(tmp_path):
    def add_key(path):
        with closing(open_store(str(path))) as store:
            store.accounts.add_key("ines", os.urandom(32))

    for path in (tmp_path / f"{n}.db" for n in range(5)):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(add_key, [path] * 4))
        with closing(open_store(str(path))) as store:
            assert len(store.accounts.keys()) == 4


def test_a_mistyped_path_creates_nothing_when_the_database_should_exist(path):
    with pytest.raises(SatchelError, match="no database"):
        open_store(str(path), create=False)

    assert not path.exists()
