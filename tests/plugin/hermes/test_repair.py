import shutil
import sys
from contextlib import contextmanager

import pytest

from satchel import Memory
from satchel_hermes.service.connection import Deadline
from satchel_hermes.service.private_service import PrivateService
from satchel_server.daily_check import DailyCheck
from satchel_server.state_folder import StateFolder
from support.damage import PAGE, cut_tail, enlarge, pages_holding, root_page, zero_page
from support.models import PRIVATE_KEY, ScriptedModel
from support.profile import Profile
from support.service import wait_until

FACTS = [f"Shelf {number} holds " + "wool and linen, " * 12 for number in range(200)]
LATE = "My bicycle is a green Brompton"


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as scripted:
        yield scripted


@contextmanager
def private_home(path, model):
    home = Profile(path, None, PRIVATE_KEY, service="local", space="ines", install={"python": sys.executable})
    home.set_key(PRIVATE_KEY, f"SATCHEL_EMBEDDING_URL={model.url}\nSATCHEL_EMBEDDING_MODEL=small\n")
    home.database = home.home.state / "memory.db"
    try:
        yield home
    finally:
        home.close()
        PrivateService(home.home).stop()
        home.memory.release()


@pytest.fixture(scope="module")
def lived_in_state(tmp_path_factory, model):
    """The folder of a private service that has stored `FACTS`, forgotten one more, and stopped."""
    with private_home(tmp_path_factory.mktemp("home"), model) as home:
        home.ok("store", "The spare key is under the quokka")
        home.ok("forget", "quokka", "--yes")
        home.memory.connection.client(Deadline(60)).store_many([Memory(text=text, space="ines") for text in FACTS])
        home.ok("sync")
    return home.home.state


@pytest.fixture
def home(tmp_path, model, lived_in_state):
    shutil.copytree(lived_in_state, tmp_path / "home" / "satchel")
    with private_home(tmp_path / "home", model) as home:
        yield home


def delete_in_a_released_home(path):
    path.unlink()
    path.with_name("account.json").unlink()


@pytest.mark.parametrize(
    ("damage", "fault", "share"),
    [
        (lambda path: path.unlink(), "missing", 0),
        (delete_in_a_released_home, "missing", 0),
        (lambda path: path.write_bytes(b""), "empty", 0),
        (lambda path: zero_page(path, 1), "damaged", 1),
        (lambda path: zero_page(path, root_page(path, "keys")), "damaged", 1),
        (lambda path: zero_page(path, pages_holding(path, "Shelf 60 ")[0]), "damaged", 0.9),
        (cut_tail, "damaged", 0.9),
    ],
    ids=["deleted", "deleted from 0.1.0", "emptied", "first page", "keys", "a page of text", "cut"],
)
def test_damage_is_reported_turns_wait_and_repair_mends_it(home, damage, fault, share):
    damage(home.database)

    status = home.run("status")
    assert status.status == 1 and f"memory.db is {fault}" in status.out and "`satchel repair`" in status.out
    home.chat().finish(LATE)
    assert home.run("sync").status == 1 and home.status()["pending"]
    assert "repair --yes" in home.run("repair").err

    said = home.ok("repair", "--yes").out

    texts = home.texts()
    salvaged = sum(text in FACTS for text in texts)
    assert LATE in texts and salvaged >= share * len(FACTS) and f"Salvaged {salvaged} memories" in said
    assert ("No memory was lost" in said) == (salvaged == len(FACTS))
    assert b"quokka" not in home.state_bytes()
    kept = list(home.home.state.glob("memory.damaged-*"))
    assert len(kept) == (fault == "damaged")
    for path in kept:
        assert str(path) in home.ok("status").out
        path.unlink()
    assert "is sound" in home.ok("repair").out


def test_an_export_outlives_the_loss_of_the_database_and_brings_it_back(home, tmp_path):
    home.chat().builtin(action="add", content="Ines weaves")
    home.ok("export", tmp_path / "export")
    PrivateService(home.home).stop()
    home.database.unlink()
    home.ok("repair", "--yes")
    assert home.texts() == ["Ines weaves"]

    assert home.run("export", tmp_path / "export").status == 1
    home.ok("import", tmp_path / "export")

    assert sorted(text.strip() for text in home.texts()) == sorted([*map(str.strip, FACTS), "Ines weaves"])


def test_restoring_a_backup_is_a_cure_too(home, tmp_path):
    backup = shutil.copy(home.database, tmp_path)
    zero_page(home.database, 1)
    assert not home.status()["healthy"]

    shutil.copy(backup, home.database)

    home.ok("store", LATE)
    assert len(home.texts()) == len(FACTS) + 1


@pytest.mark.parametrize("page", ["first", "writes", "routes", "recalls"])
def test_a_damaged_outbox_keeps_its_queue_in_order(profile, page, tmp_path):
    outbox = profile.home.state / "outbox.db"
    profile.ok("sync")
    with profile.memory.state.transaction() as tx:
        profile.memory.writer.stage(tx, [Memory(text=text, space=profile.space) for text in FACTS], "person")
    profile.memory.release()
    assert outbox.stat().st_size > 20 * PAGE
    zero_page(outbox, 1 if page == "first" else root_page(outbox, page))

    assert "outbox.damaged-" in profile.ok("repair").out

    assert profile.texts() == FACTS


@pytest.fixture
def large_home(home):
    enlarge(home.database)
    return home


def test_status_samples_a_large_database_and_says_when_it_was_last_read_in_full(large_home):
    assert "has yet to be read in full" in large_home.ok("status").out

    large_home.ok("repair")

    assert "was whole when last read in full" in large_home.ok("status").out


def test_status_reports_what_the_daily_check_found_in_a_large_database(large_home):
    zero_page(large_home.database, root_page(large_home.database, "memories_by_checksum"))
    assert "only a sample" in large_home.ok("status").out

    check = DailyCheck(StateFolder(large_home.home.state), first_after=0)
    check.start_if_due()
    wait_until(lambda: not check.is_running, 60)

    status = large_home.run("status")
    assert status.status == 1 and "memory.db is damaged" in status.out
