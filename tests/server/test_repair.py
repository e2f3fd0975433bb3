import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from satchel import Memory, SatchelError
from satchel.models import Listing
from satchel.wire import ForgetRequest
from satchel_server.daily_check import DailyCheck
from satchel_server.index.passages import PreparedPassages
from satchel_server.repair import repair
from satchel_server.state_folder import StateFolder
from satchel_server.store import open_store, writes
from satchel_server.store.sqlite.salvage import Identity, salvage
from satchel_server.store.sqlite.transaction import SqliteTransaction
from support.damage import PAGE, cut_tail, enlarge, pages_holding, root_page, zero_page

SPACES = ["ines", "tom"]
FORGOTTEN = Memory(text="The spare key is under the quokka", space="ines")
RELEASED = Path(__file__).parents[1] / "compatibility" / "formats" / "memory-1.db"


def chat(turns):
    """Turns of two people, and a saved fact after every fifth."""
    words = random.Random(1)
    for turn in range(turns):
        space = SPACES[turn % 2]
        for role, length in (("user", 12), ("assistant", 50)):
            text = " ".join(words.choices(["loom", "wren", "café", "attic", "train"], k=words.randint(3, length)))
            origin = {"kind": "turn", "role": role, "session": f"{space}-chat", "turn": f"turn-{turn}"}
            yield Memory(text=f"{turn} {text}", type="episode", space=space, origin=origin)
        if turn % 5 == 0:
            yield Memory(text=f"Fact {turn}", space=space, pinned=True, label=f"fact-{turn}", tags=["kept"])


def filled(folder, memories):
    folder.mkdir(exist_ok=True)
    state = StateFolder(folder)
    with closing(open_store(str(state.database))) as store:
        store.accounts.add_key("private", b"key")
        state.record_account(store.accounts.authenticate(b"key").account_id, "private")
        for memory in [FORGOTTEN, *memories]:
            with store.transaction(1) as transaction:
                transaction.insert(memory)
            waiting = list(store.index.unembedded(100))
            store.index.save_vectors(waiting, np.ones((len(waiting), 384)))
        forget(store, FORGOTTEN)
    return state


def forget(store, memory):
    with store.transaction(1) as transaction:
        writes.forget(transaction, ForgetRequest(ids=[memory.id], spaces=[memory.space]), memory.id.encode())


def held(state):
    with closing(open_store(str(state.database))) as store:
        spaces = [space.name for space in store.spaces(1)] or SPACES
        return {memory.id: memory for memory in store.page(1, Listing(spaces=spaces), None, 10_000)}


def essentials(memory):
    return memory.text, memory.space, memory.said_at, memory.type, memory.pinned, memory.label, memory.origin.role


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return filled(tmp_path_factory.mktemp("original"), chat(45))


@pytest.fixture
def state(original, tmp_path):
    return StateFolder(shutil.copytree(original.path, tmp_path / "Café #1?"))


def test_whichever_page_is_zeroed_only_the_texts_on_it_are_lost(original, state):
    before, content = held(original), original.database.read_bytes()

    for page in range(1, len(content) // PAGE + 1):
        state.database.write_bytes(content)
        zero_page(state.database, page)
        destroyed = content[(page - 1) * PAGE : page * PAGE]

        outcome = repair(state)

        assert outcome["fault"] == ("damaged" if any(destroyed) else None), page
        after = held(state)
        missing = before.keys() - after.keys()
        assert missing == {lost["id"] for lost in outcome.get("lost", [])}, page
        assert all(before[memory_id].text.encode() in destroyed for memory_id in missing), page
        assert len(after) >= 0.9 * len(before), page
        assert all(essentials(memory) == essentials(before[memory.id]) for memory in after.values()), page
        assert sum(memory != before[memory.id] for memory in after.values()) <= outcome.get("without_details", 0)
        assert state.fault() is None and b"quokka" not in state.database.read_bytes()
        with closing(open_store(str(state.database))) as store, store.transaction(1) as transaction:
            assert writes.store_one(transaction, FORGOTTEN).outcome == "forgotten", page
        with closing(sqlite3.connect(state.database)) as db:
            assert db.execute("SELECT id FROM accounts").fetchall() == [(original.account()["id"],)], page


@pytest.mark.parametrize("size", [1, 100, PAGE, PAGE + 1000])
def test_a_file_that_was_cut_short_is_salvaged_and_kept(original, state, size):
    cut_tail(state.database, size)
    damaged = state.database.read_bytes()

    outcome = repair(state)

    assert outcome["salvaged"] == len(held(state)) >= 0.9 * len(held(original))
    assert [Path(kept).read_bytes() for kept in outcome["kept"]] == [damaged]


@pytest.mark.parametrize("table", ["sqlite_master", "memories", "accounts", "keys", "passages"])
def test_a_small_store_of_the_first_release_loses_nothing_with_a_whole_table(tmp_path, table):
    state = StateFolder(tmp_path)
    shutil.copy(RELEASED, state.database)
    before = held(state)
    shutil.copy(RELEASED, state.database)
    zero_page(state.database, 1 if table == "sqlite_master" else root_page(state.database, table))

    assert repair(state)["lost"] == []

    assert {(m.id, m.text, m.space) for m in held(state).values()} == {(m.id, m.text, m.space) for m in before.values()}


def test_a_text_is_given_up_rather_than_put_in_the_wrong_space(tmp_path):
    first, second = (Memory(text=f"{space[0]} was here", type="episode", space=space) for space in SPACES)
    state = filled(tmp_path, [first, second])
    with closing(open_store(str(state.database))) as store, store.transaction(1) as transaction:
        transaction.overwrite(first.model_copy(update={"text": "i was away"}))
    zero_page(state.database, root_page(state.database, "memories"))

    assert len(repair(state)["lost"]) == 2
    assert held(state) == {}


def test_the_loss_of_the_end_of_a_long_text_is_noticed(tmp_path):
    long, short = Memory(text="Once upon a time. " * 900 + "Finis"), Memory(text="The boat is called Wren")
    state = filled(tmp_path, [long, short])
    zero_page(state.database, *pages_holding(state.database, "Finis"))

    assert [lost["id"] for lost in repair(state)["lost"]] == [long.id]
    assert held(state) == {short.id: short}


def test_what_a_killed_service_left_in_its_log_counts(original, state, tmp_path):
    gone, *_ = held(original).values()
    late = Memory(text="Said just before the crash", space="tom")
    with closing(open_store(str(state.database))) as store:
        with store._database.write() as db:  # Committed, and the service is killed before it can empty the log.
            transaction = SqliteTransaction(db, store.index, 1, PreparedPassages())
            transaction.erase([gone.id], [gone.space])
            transaction.insert(late)
        crashed = StateFolder(shutil.copytree(state.path, tmp_path / "crashed"))
    assert gone.text.encode() in crashed.database.read_bytes()
    zero_page(crashed.database, root_page(state.database, "keys"))

    outcome = salvage(crashed.database, tmp_path / "memory.db", Identity("id", "private"))

    assert outcome.lost == []
    assert held(StateFolder(tmp_path)).keys() == held(original).keys() - {gone.id} | {late.id}


def test_a_database_found_damaged_takes_no_writes_until_it_is_whole_again(original, state):
    zero_page(state.database, root_page(state.database, "jobs"))
    assert state.fault() == "damaged"

    with closing(open_store(str(state.database))) as store, pytest.raises(SatchelError, match="satchel repair"):
        store.accounts.add_key("private", b"another")

    shutil.copy(original.database, state.database)
    assert state.fault() is None
    with closing(open_store(str(state.database))) as store:
        store.accounts.add_key("private", b"another")


@pytest.mark.parametrize("damaged", [False, True])
def test_the_file_of_a_newer_release_is_left_alone(state, damaged):
    with closing(sqlite3.connect(state.database)) as db, db:
        db.execute("INSERT INTO migrations VALUES ('99-future', '')")
    if damaged:
        zero_page(state.database, 1)
    before = state.database.read_bytes()

    with pytest.raises(SatchelError, match="newer Satchel"):
        repair(state)

    assert state.database.read_bytes() == before and not list(state.path.glob("memory.damaged-*"))


@pytest.mark.parametrize(
    "damage",
    [
        cut_tail,
        lambda path: cut_tail(path, 100),
        lambda path: zero_page(path, 1),
        lambda path: zero_page(path, root_page(path, "tombstones")),
        lambda path: zero_page(path, pages_holding(path, "Fact 5")[0]),
    ],
    ids=["cut", "cut within a page", "first page", "a table", "a recent text"],
)
def test_the_sample_of_a_large_database_shows_gross_damage(state, damage):
    enlarge(state.database)
    assert state.is_large() and state.fault(quick=True) is None and state.checked_at() is None

    damage(state.database)

    assert state.fault(quick=True) == "damaged"


def test_the_daily_check_runs_only_on_a_large_file_that_was_not_read_today(state, tmp_path):
    def starts():
        check = DailyCheck(state, first_after=0)
        check.start_if_due()
        started = check.is_running
        check.stop()
        assert not check.is_running
        return started

    assert not starts()
    enlarge(state.database)
    assert starts() and state.checked_at() is None
    state.fault()
    assert not starts()
    Path(shutil.copy(state.database, tmp_path / "backup")).replace(state.database)
    assert starts()
