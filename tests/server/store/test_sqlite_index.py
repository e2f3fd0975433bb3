"""The index files of an SQLite store: they follow the database, forget with it, and can always be made again."""

import os
import random
import shutil
import struct
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from satchel import SatchelError
from satchel.models import Changes, Memory, Origin, Query
from satchel.subject import Subject
from satchel.visibility import Visibility
from satchel.wire import ForgetRequest, StoreRequest
from satchel_server import keys
from satchel_server.index.base import VectorModel, Wanted
from satchel_server.index.passages import checksum
from satchel_server.operations.preview import preview_forget
from satchel_server.ranking.question import read
from satchel_server.store import open_store, writes
from satchel_server.store.highlights import HighlightRow
from satchel_server.store.sqlite import database
from satchel_server.store.sqlite.segments import files, flushing, nearest, ranges, reading, vectors, wiping

ACCOUNT = 1
WORDS = ["kiln", "loom", "boat", "tent", "piano", "router", "glaze", "shed"]
START = datetime(2025, 1, 1, tzinfo=UTC)
DIMENSION = 64
MODEL = VectorModel("test", bytes(2 * DIMENSION))


@pytest.fixture(autouse=True)
def small_segments(monkeypatch):
    monkeypatch.setattr(flushing, "MOST_PENDING", 4)
    monkeypatch.setattr(flushing, "MOST_ROWS", 60)


def opened(folder):
    store = open_store(str(folder / "memory.db"))
    store.accounts.add_key("first", keys.digest(keys.mint()))
    store.index.adopt(MODEL)
    return closing(store)


def put(store, *memories):
    with store.transaction(ACCOUNT) as transaction:
        for memory in memories:
            transaction.insert(memory)


def erase(store, *memories, spaces=("a", "b")):
    with store.transaction(ACCOUNT) as transaction:
        transaction.erase([memory.id for memory in memories], spaces)


def edit(store, memory, **changes):
    with store.transaction(ACCOUNT) as transaction:
        transaction.overwrite(memory.model_copy(update=changes))


def vector_of(text):
    vector = np.random.default_rng(checksum(text)).standard_normal(DIMENSION)
    return (vector / np.linalg.norm(vector)).astype("<f2")


def embed(store, limit=10_000):
    if texts := store.index.unembedded(limit):
        store.index.save_vectors(list(texts), np.array([vector_of(text) for text in texts.values()]))


def mark(store, limit=10_000):
    """Give each waiting memory one highlight."""
    with store.transaction(ACCOUNT) as transaction:
        for waiting in store.rebuilding.unmarked(limit):
            vector = vector_of(f"highlight of {waiting.memory.text}").tobytes()
            found = HighlightRow(waiting.number, 0, 1, 0, None, "fact", confidence=1, model=MODEL.name, vector=vector)
            transaction.mark(waiting, [found])


def flush(store):
    for _ in range(2):  # The first look finds that the space has changed, and the second that it has stopped.
        list(store.index.upkeep())


def index_files(folder):
    return sorted(path for path in folder.glob("memory.db-index-*") if path.suffix != ".lock")


def read_at_a_start(folder, monkeypatch):
    """The passages that a first search takes from the database, for want of a file."""
    asked_for, real = [], reading.read

    def noting(db, numbers, *arguments, **options):
        asked_for.extend(numbers)
        return real(db, numbers, *arguments, **options)

    with monkeypatch.context() as watched, opened(folder) as store:
        watched.setattr(reading, "read", noting)
        assert gathered(store, "kiln")
    return asked_for


def gathered(store, text, spaces=("a", "b"), **within):
    query = Query(text=text, purpose="recall", spaces=list(spaces), **within)
    vector = vector_of(text).astype(np.float32)
    pool = store.index.gather(ACCOUNT, Visibility.of(query), read(text, START + timedelta(days=9)), vector)
    if pool is None:
        return None
    columns, order = dict(vars(pool)), pool.numbers.argsort()
    found = {"total": columns.pop("total"), "frequencies": columns.pop("frequencies").tolist()}
    found["highlights"] = store.index.nearest_highlights(ACCOUNT, spaces, vector, [Wanted(("fact",), 5)])
    return found | {name: values[order].tolist() for name, values in columns.items()}


def without_files(folder, other):
    """A copy of the database alone."""
    other.mkdir()
    for path in folder.glob("memory.db*"):
        if "index" not in path.name and "shm" not in path.name:
            shutil.copy(path, other)
    return opened(other)


def fill(store, count=150):
    memories = [Memory(text=f"{WORDS[number % 8]} {number}", space="a") for number in range(count)]
    put(store, *memories)
    embed(store)
    mark(store)
    flush(store)
    return memories


@pytest.mark.parametrize("seed", range(3))
def test_an_index_that_followed_every_change_equals_one_read_from_the_database(tmp_path, seed):
    chance, stored = random.Random(seed), []
    with opened(tmp_path) as store:
        for minute in chance.sample(range(5000), 150):
            step = chance.random()
            if step < 0.7 or not stored:
                memory = Memory(
                    text=" ".join([str(minute), *chance.choices(WORDS, k=chance.choice([2, 3, 200]))]),
                    type=chance.choice(["episode", "episode", "fact"]),
                    space=chance.choice("aab"),
                    origin=Origin(kind="turn", session=chance.choice(["one", "two", None])),
                    said_at=START + timedelta(minutes=minute),
                )
                put(store, memory)
                stored.append(memory)
            elif step < 0.85:
                change = chance.choice([{"status": "archived"}, {"text": f"{chance.choice(WORDS)} {minute}"}])
                edit(store, chance.choice(stored), **change)
            else:
                erase(store, stored.pop(chance.randrange(len(stored))))
            embed(store, chance.randrange(4))
            mark(store, chance.randrange(3))
            chance.choice([flush, lambda store: gathered(store, "kiln"), lambda store: None])(store)
        embed(store)

        assert len(index_files(tmp_path)) > 2
        with opened(tmp_path) as restarted, without_files(tmp_path, tmp_path / "copy") as rebuilt:
            for text in ("kiln", "loom boat", "the tent on 2 January 2025"):
                for within in ({}, {"skip_session": "one"}, {"types": ["fact"], "since": START + timedelta(days=1)}):
                    expected = gathered(rebuilt, text, **within)
                    assert expected["total"] > 10
                    assert gathered(store, text, **within) == expected
                    assert gathered(restarted, text, **within) == expected


def test_a_start_reads_only_what_changed_since_the_last_flush(tmp_path, monkeypatch):
    with opened(tmp_path) as store:
        fill(store)
        put(store, Memory(text="kiln", space="a"))

    assert read_at_a_start(tmp_path, monkeypatch) == [151]


def traces_of(text):
    """The bytes of its term, its word, its vector and its highlight's, as the database and the files hold them."""
    found = [struct.pack("<I", checksum(word)) for word in (text, *read(text, START).terms)]
    for vector in (vector_of(text), vector_of(f"highlight of {text}")):
        found += [vector.tobytes(), vectors.Vectors.of_packed([vector.tobytes()]).values.tobytes()]
    return found


def held(folder, traces):
    content = b"".join(path.read_bytes() for path in folder.iterdir() if path.suffix != ".db-shm")
    return [trace in content for trace in traces]


@pytest.fixture
def secret(tmp_path, monkeypatch):
    """A memory that is in the database and in an index file, among others."""
    monkeypatch.setattr(vectors, "SCANNED_EXACTLY", 10)
    memory = Memory(text="zebrafrosting", space="a")
    with opened(tmp_path) as store:
        put(store, memory)
        fill(store)
    assert all(held(tmp_path, traces_of(memory.text)))
    return memory


def test_forgetting_takes_the_words_and_vectors_out_of_every_file(tmp_path, secret):
    with opened(tmp_path) as store, opened(tmp_path) as other_process:
        assert gathered(other_process, secret.text)["frequencies"] == [1]
        before = index_files(tmp_path)

        erase(store, secret)

        assert not any(held(tmp_path, traces_of(secret.text)))
        assert gathered(store, secret.text)["frequencies"] == gathered(other_process, secret.text)["frequencies"] == [0]
    with opened(tmp_path) as store:
        flush(store)
        assert index_files(tmp_path) == before  # They were wiped in place, and are still whole.
        assert gathered(store, "kiln")["frequencies"] == [19]


def test_editing_takes_the_old_words_and_vectors_out_of_every_file(tmp_path, secret):
    with opened(tmp_path) as store:
        edit(store, secret, text="kiln")

        assert not any(held(tmp_path, traces_of(secret.text)))


def test_forgetting_reaches_the_file_that_is_being_written(tmp_path, secret, monkeypatch):
    real_write, real_wipe, erasures = files.Files.write, wiping.wipe, []
    is_committed = threading.Event()

    def erase_and_write(*arguments):
        erasures.append(pool.submit(erase, other_process, secret))
        assert is_committed.wait(60)
        return real_write(*arguments)

    with opened(tmp_path) as store, opened(tmp_path) as other_process, ThreadPoolExecutor() as pool:
        edit(store, secret, status="archived")
        monkeypatch.setattr(files.Files, "write", erase_and_write)
        monkeypatch.setattr(wiping, "wipe", lambda *given, **named: is_committed.set() or real_wipe(*given, **named))
        next(store.index._flushing.flush(1))
        erasures[0].result()

        assert not any(held(tmp_path, traces_of(secret.text)))


def test_forgetting_reaches_the_files_of_the_model_before(tmp_path, secret):
    following = VectorModel("following", bytes(2 * DIMENSION))
    with opened(tmp_path) as store:
        store.staging.begin(following)
        store.staging.swap(following)
        assert store.index.model() == following

        erase(store, secret)

        assert not any(held(tmp_path, traces_of(secret.text)))


def test_forgetting_clears_the_bits_of_the_vector_too(tmp_path, secret):
    def bits_in_first_row():
        mapped = [files.Files(tmp_path / "memory.db").map(p.name.split("-index-")[1]) for p in index_files(tmp_path)]
        first = next(segment for segment in mapped if segment.fields[0, 0] == 1)
        return [bool(table.bits[:, 0].any()) for table in (first.vectors, first.highlight_vectors)]

    assert bits_in_first_row() == [True, True]
    with opened(tmp_path) as store:
        erase(store, secret)
    assert bits_in_first_row() == [False, False]


def test_an_erasure_that_was_killed_before_the_files_is_finished_at_the_next_start(tmp_path, secret, monkeypatch):
    with opened(tmp_path) as store, monkeypatch.context() as killed:
        killed.setattr(wiping, "wipe", lambda *_, **__: None)
        erase(store, secret)
    assert any(held(tmp_path, traces_of(secret.text)))

    with opened(tmp_path):
        assert not any(held(tmp_path, traces_of(secret.text)))


def test_an_erasure_is_not_acknowledged_while_another_process_has_the_files(tmp_path, secret, monkeypatch):
    monkeypatch.setattr(wiping, "_WAIT_SECONDS", 0)
    lock = files.Files(tmp_path / "memory.db").lock(1)
    with opened(tmp_path) as store:
        assert lock.acquire()
        with pytest.raises(SatchelError, match="Try again"):
            erase(store, secret)
        lock.release()

        erase(store, secret)

        assert not any(held(tmp_path, traces_of(secret.text)))


def test_a_second_attempt_finishes_the_first_though_it_erases_more_elsewhere(tmp_path, secret, monkeypatch):
    other = Memory(text="kiln", space="b")
    with opened(tmp_path) as store:
        put(store, other)
        with monkeypatch.context() as cut_short:
            cut_short.setattr(wiping, "wipe", lambda *_, **__: None)
            erase(store, secret)

        erase(store, secret, other)

        assert not any(held(tmp_path, traces_of(secret.text)))


def test_a_second_attempt_finishes_the_first_in_another_process(tmp_path, secret, monkeypatch):
    with opened(tmp_path) as store, opened(tmp_path) as other_process:
        monkeypatch.setattr(store._database, "finish_erasure", lambda insist: None)
        erase(store, secret)
        assert any(held(tmp_path, traces_of(secret.text)))

        erase(other_process, secret)

        assert not any(held(tmp_path, traces_of(secret.text)))


REQUESTS = {
    "forget": lambda tx, old: writes.forget(tx, ForgetRequest(ids=[old.id], spaces=["b", "a"]), b"key"),
    "update": lambda tx, old: writes.update(tx, old.id, ["b", "a"], Changes(text="kiln"), b"key"),
    "replace": lambda tx, old: writes.store(
        tx, StoreRequest(memories=[Memory(id=old.id, text="kiln", space="a")], replace=True), b"key"
    ),
}


@pytest.mark.parametrize("kind", REQUESTS)
def test_a_request_that_is_sent_again_finishes_its_erasure(tmp_path, secret, monkeypatch, kind):
    with opened(tmp_path) as store, opened(tmp_path) as other_process:
        with monkeypatch.context() as cut_short:
            cut_short.setattr(wiping, "wipe", lambda *_, **__: None)
            cut_short.setattr(store._database, "finish_erasure", lambda insist: None)
            with store.transaction(ACCOUNT) as transaction:
                REQUESTS[kind](transaction, secret)
        assert all(held(tmp_path, traces_of(secret.text)))

        with other_process.transaction(ACCOUNT) as transaction:
            REQUESTS[kind](transaction, secret)

        assert not any(held(tmp_path, traces_of(secret.text)))


def test_forgetting_does_not_wait_for_the_files_of_another_space(tmp_path, secret, monkeypatch):
    monkeypatch.setattr(wiping, "_WAIT_SECONDS", 0)
    lock, other = files.Files(tmp_path / "memory.db").lock(1), Memory(text="quillon", space="b")
    with opened(tmp_path) as store:
        put(store, other)
        assert lock.acquire()
        for _ in range(2):  # The second finds nothing to erase.
            erase(store, other, spaces=["b"])
        lock.release()

        assert gathered(store, other.text)["frequencies"] == [0]


def test_forgetting_works_after_a_flush_that_could_not_tidy_up(tmp_path, secret, monkeypatch):
    def read_only(*_):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr(wiping, "_WAIT_SECONDS", 0)
    with opened(tmp_path) as store:
        with monkeypatch.context() as failing, pytest.raises(OSError, match="Read-only"):
            failing.setattr(files.Files, "delete", read_only)
            fill(store, 10)

        erase(store, secret)

        assert not any(held(tmp_path, traces_of(secret.text)))


def test_a_file_that_a_killed_flush_left_behind_is_deleted(tmp_path, secret):
    stray = tmp_path / "memory.db-index-1-abcdef"
    with opened(tmp_path) as store:
        stray.write_bytes(b"".join(path.read_bytes() for path in index_files(tmp_path)))
        erase(store, secret)
        assert not stray.exists()


def test_erasing_an_account_deletes_its_files(tmp_path, secret):
    with opened(tmp_path) as store:
        store.erase_account(ACCOUNT)
    assert index_files(tmp_path) == []


DAMAGE = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:-4096]),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "one page zeroed": lambda path: path.write_bytes((old := path.read_bytes())[:4096] + bytes(4096) + old[8192:]),
    "of another version": lambda path: path.write_bytes(path.read_bytes().replace(b'"version": "2', b'"version": "1')),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_made_again_from_the_database(tmp_path, damage):
    with opened(tmp_path) as store:
        fill(store)
        expected = gathered(store, "kiln")
    damaged = max(index_files(tmp_path), key=lambda path: path.stat().st_size)
    DAMAGE[damage](damaged)

    with opened(tmp_path) as store:
        assert gathered(store, "kiln") == expected
        flush(store)
        assert gathered(store, "kiln") == expected
        with store._database.read() as db:
            assert ranges.count_pending(db, 1, 100) == 0
    assert not damaged.exists()


@pytest.mark.parametrize("damage", ["deleted", "one page zeroed"])
def test_a_file_that_is_damaged_under_a_running_service_is_made_again(tmp_path, monkeypatch, damage):
    with opened(tmp_path) as store:
        fill(store)
        damaged = max(index_files(tmp_path), key=lambda path: path.stat().st_size)
        DAMAGE[damage](damaged)
        if damaged.exists():
            os.utime(damaged, (0, 0))  # The file system's clock may not have ticked since it was written.
        put(store, Memory(text="kiln", space="a"))
        flush(store)

    assert read_at_a_start(tmp_path, monkeypatch) == []


def test_a_file_that_may_not_be_read_is_made_again(tmp_path, secret, monkeypatch):
    forbidden, real = index_files(tmp_path)[0], Path.open

    def refusing(path, *arguments, **options):  # A file's mode would not stop root.
        if path == forbidden:
            raise PermissionError(13, "Permission denied")
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", refusing)
    with opened(tmp_path) as store:
        assert gathered(store, "kiln")["total"] == 151
        flush(store)
    assert not forbidden.exists()


def test_a_store_that_takes_no_writes_opens_though_its_files_are_damaged(tmp_path, secret):
    with opened(tmp_path) as store:
        edit(store, secret, status="archived")
    for path in index_files(tmp_path):
        DAMAGE["cut"](path)
    database.damage_marker(tmp_path / "memory.db").touch()

    with closing(open_store(str(tmp_path / "memory.db"))) as store:
        assert gathered(store, "kiln")["frequencies"] == [19]


@pytest.mark.parametrize("wiped", ["a passage", "a highlight"])
def test_a_database_restored_from_a_backup_finds_what_was_wiped_since(tmp_path, secret, monkeypatch, wiped):
    with opened(tmp_path) as store:
        expected = gathered(store, f"highlight of {secret.text}"), gathered(store, secret.text)
    backup = (tmp_path / "memory.db").read_bytes()
    with opened(tmp_path) as store:
        if wiped == "a passage":
            erase(store, secret)
        else:  # Archiving removes the highlight, and the next erasure wipes it.
            edit(store, secret, status="archived")
            put(store, other := Memory(text="kiln", space="a"))
            erase(store, other)
    (tmp_path / "memory.db").write_bytes(backup)

    with opened(tmp_path) as store:
        assert (gathered(store, f"highlight of {secret.text}"), gathered(store, secret.text)) == expected
        flush(store)
    assert read_at_a_start(tmp_path, monkeypatch) == []


def test_a_flush_that_cannot_write_leaves_search_as_it_was(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(files.os, "fsync", full)
    with opened(tmp_path) as store:
        with pytest.raises(OSError, match="No space"):
            fill(store)

        assert gathered(store, "kiln")["total"] == 150
        assert index_files(tmp_path) == []


def test_a_space_that_is_slow_to_load_holds_up_no_other(tmp_path, monkeypatch):
    entered, released, real = threading.Event(), threading.Event(), reading.read

    def slow_at_first(*arguments, **options):
        if not entered.is_set():
            entered.set()
            released.wait()
        return real(*arguments, **options)

    monkeypatch.setattr(reading, "read", slow_at_first)
    with opened(tmp_path) as store, ThreadPoolExecutor() as pool:
        put(store, Memory(text="kiln", space="a"), Memory(text="kiln", space="b"))
        slow = pool.submit(gathered, store, "kiln", ["a"])
        assert entered.wait(60)
        try:
            assert pool.submit(gathered, store, "kiln", ["b"]).result(timeout=60)["total"] == 1
        finally:
            released.set()
        assert slow.result()["total"] == 1


@pytest.mark.parametrize("work", [flush, lambda store: gathered(store, "kiln")], ids=["flushed", "loaded"])
def test_a_large_space_is_not_read_in_one_transaction_for_which_erasures_would_wait(tmp_path, monkeypatch, work):
    memories = [Memory(text=f"kiln {number}", space="a") for number in range(30)]
    real, steps = reading.read, []

    def edit_after_the_first_step(db, *arguments, **options):
        found = real(db, *arguments, **options)
        steps.append(db.run("SELECT count(*) FROM memories WHERE status = 'archived'")[0][0])
        if len(steps) == 1:
            for memory in (memories[0], memories[-1]):
                edit(store, memory, status="archived")
        return found

    monkeypatch.setattr(reading, "ROWS_AT_ONCE", 10)
    monkeypatch.setattr(reading, "read", edit_after_the_first_step)
    with opened(tmp_path) as store:
        put(store, *memories)

        work(store)

        assert steps[:3] == [0, 2, 2]
        with without_files(tmp_path, tmp_path / "copy") as rebuilt:
            assert gathered(store, "kiln") == gathered(rebuilt, "kiln")


def test_the_bits_find_the_nearest_vectors():
    chance = np.random.default_rng(0)
    topics = chance.standard_normal((50, 384)) + 1  # Real vectors gather in topics, and share a direction.
    points = topics[chance.integers(50, size=6050)] + chance.standard_normal((6050, 384))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    table, found = vectors.Vectors.of_packed(list(map(bytes, points[50:].astype("<f2")))), 0

    for query in points[:50]:
        search = nearest.Nearest(depth=20, total=6000)
        search.add(table, nearest.Scan(table, query), np.ones(6000, dtype=bool))
        ((_, rows, cosines),) = search.scored()
        assert len(rows) <= 120
        assert np.allclose(cosines, points[50:][rows] @ query, atol=1e-3)
        found += np.isin(np.argsort(points[50:] @ query)[-10:], rows).sum()

    assert found >= 0.97 * 500


def test_the_files_hide_nothing_from_a_preview(tmp_path):
    texts = [
        "Bjørn's cars were parked", "The car is parking", "Mum's care home", "Will is home", "мы купили машину",
        "我的猫叫小白", "東京タワーへ行く", "고양이가 귀엽다", "ＦＵＬＬ width", "key Kx9(aQ2!mz", "मोती और माता",
        "filler " * 200 + "quillon at the very end",
    ]  # fmt: skip
    subjects = "bjorn, car, park, Will home, машина, 小白, 猫, タワー, 고양이, full, Kx9(aQ2!mz, माता, quillon end"
    with opened(tmp_path) as store:
        put(store, *(Memory(text=text, space="a") for text in texts))
        flush(store)
        assert index_files(tmp_path)
        put(store, Memory(text="A car that is still pending", space="a"))

        for subject in subjects.split(", "):
            expected = set(filter(Subject(subject).stands_in, [*texts, "A car that is still pending"]))
            found = preview_forget(store, ACCOUNT, Query(text=subject, spaces=["a"], limit=50))
            assert expected, subject
            assert {memory.text for memory in found} == expected
