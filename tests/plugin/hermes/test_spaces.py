"""People, groups and profiles are kept apart."""

import threading
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from support import faults
from support.profile import dm, group

LOCKER = "My locker is 47"
QUESTION = "Which locker is mine?"


def sees_locker(chat):
    results = [chat.ask(QUESTION), chat.tool("recall", query="locker"), chat.tool("knowledge", topic="locker")]
    results += [chat.tool("profile"), chat.tool("forget", query="locker")]
    return "locker is 47" in str(results)


@pytest.mark.parametrize(
    "stranger",
    [
        dm("202"),
        dm("101", "discord"),
        group("-5", "101"),
        group("101", "101"),
        {"platform": "cli"},
        {"platform": "telegram"},
        {"platform": "telegram", "user_id": ""},
        {"platform": "api_server"},
        {"platform": "api_server", "gateway_session_key": "../telegram:101"},
        {"platform": "webhook", "user_id": "101"},
        {"platform": "cron"},
    ],
    ids=str,
)
def test_nobody_else_reaches_what_one_person_said(profile, stranger):
    person = profile.chat(**dm("101"))
    person.turn(LOCKER)
    saved = person.tool("store", text=f"{LOCKER}, top row", pinned=True)["id"]
    person.builtin("user", action="add", content=f"{LOCKER}, by the door")
    person.tool("forget", query="locker")
    before = profile.texts()

    other = profile.chat(person.session, **stranger)

    assert not sees_locker(other)
    assert "error" in other.tool("update", id=saved, text="My locker is 1")
    assert "error" in other.tool("forget", query="locker", ids=[saved])
    assert profile.texts() == before
    assert sees_locker(profile.chat(**dm("101")))


def test_the_queue_keeps_people_apart_too(profile, network):
    network.mode = faults.DOWN
    profile.chat(**dm("101")).finish(LOCKER)

    assert "47" not in profile.chat(**dm("202")).ask(QUESTION)
    assert "47" in profile.chat(**dm("101")).ask(QUESTION)


def test_nobody_deletes_another_persons_copy_through_the_built_in_memory(profile):
    profile.chat(**dm("101")).builtin(action="add", content=LOCKER)

    profile.chat(**dm("202")).builtin(action="remove", old_text="locker")

    assert profile.texts() == [LOCKER]


def test_what_the_owner_said_in_private_stays_out_of_groups(new_profile):
    profile = new_profile(owners=["telegram:101"])
    profile.chat(**dm("101")).turn("The surprise gift is a kite")
    profile.ok("sync")

    assert "kite" not in profile.chat(**group("-5", "101")).ask("Any gift ideas?")
    assert "kite" in profile.chat(**dm("101")).ask("Any gift ideas?")
    assert "kite" in profile.chat().ask("Any gift ideas?")


def test_a_group_remembers_who_said_what(profile):
    profile.chat(**group("-5", "101"), user_name="Ines").turn(LOCKER)
    profile.ok("sync")

    assert "Ines" in profile.chat(**group("-5", "202")).ask("Who has locker 47?")
    assert not sees_locker(profile.chat(**group("-6", "101")))


def test_status_shows_how_to_link_an_identity_and_linking_moves_nothing(profile):
    profile.chat(**dm("101"), user_name="Ines").turn(LOCKER)
    profile.ok("sync")
    shown = profile.ok("status").out
    assert "telegram:101 (Ines)" in shown
    assert "satchel config owners" in shown
    assert LOCKER in profile.ok("list", "--space", "telegram:101").out

    profile.ok("config", "owners", "telegram:101")
    assert sees_locker(profile.chat())

    profile.ok("config", "owners", "--unset")
    assert not sees_locker(profile.chat())


def test_profiles_on_one_account_in_one_process_share_only_when_told_to(new_profile):
    work, home = new_profile("work"), new_profile("home")
    at_work, at_home = work.chat(user_id=""), home.chat(user_id="")
    at_work.turn(LOCKER)
    at_work.tool("store", text=LOCKER, pinned=True)
    work.ok("sync")
    assert not sees_locker(at_home)
    assert home.texts() == []

    work.configure(write_scope="workspace")
    at_work.tool("store", text="Stand-up is 09:20")
    at_work.turn("Lunch is at 12:40")
    work.ok("sync")

    assert home.texts() == ["Stand-up is 09:20"]
    assert "09:20" not in str(home.chat(**dm("101")).tool("recall", query="stand-up"))


def test_everyone_reads_the_shared_space_but_only_the_owner_changes_it(new_profile):
    profile = new_profile(write_scope="shared")
    saved = profile.chat().tool("store", text="The studio opens at nine")["id"]
    guest = profile.chat(**dm("101"))
    guest.tool("store", text=LOCKER)

    assert "nine" in str(guest.tool("recall", query="studio"))
    assert guest.tool("forget", query="studio")["would_forget"] == []
    assert "error" in guest.tool("update", id=saved, text="The studio is closed")
    assert not sees_locker(profile.chat(**dm("202")))


def test_the_session_scope_ends_with_the_session(new_profile):
    profile = new_profile(write_scope="session")
    profile.chat("first").tool("store", text=LOCKER)

    assert sees_locker(profile.chat("first"))
    assert not sees_locker(profile.chat("second"))


def test_the_api_server_has_memory_per_key_and_none_without_one(profile):
    profile.chat(platform="api_server", gateway_session_key="a").turn(LOCKER)
    profile.chat(platform="api_server").turn("My bike is red")

    assert profile.texts() == [LOCKER]
    assert sees_locker(profile.chat(platform="api_server", gateway_session_key="a"))
    assert not sees_locker(profile.chat(platform="api_server", gateway_session_key="b"))

    profile.configure(owners=["api_server"])
    profile.chat(platform="api_server").turn("My bike is red")
    profile.ok("sync")
    assert "bike" in profile.ok("list").out


def test_a_scheduled_job_uses_the_owners_memory_until_someone_else_uses_the_profile(profile):
    profile.ok("store", "The watering plan is ferns on Friday")
    job = profile.chat(platform="cron")
    job.turn("Check the watering plan")

    assert "ferns" in str(job.tool("recall", query="watering plan"))
    job.tool("store", text="The ferns were watered")
    listed = profile.ok("list", "--json").json()
    assert [(memory["text"], memory["tags"]) for memory in listed[:-1]] == [("The ferns were watered", ["cron"])]

    profile.chat(**dm("101"))
    assert "Friday" not in str(profile.chat(platform="cron").tool("recall", query="watering plan"))


def test_an_entry_whose_file_was_read_before_its_hook_fired_ends_up_with_its_author(new_profile):
    profile = new_profile(review="off")
    person = profile.chat(**dm("101"))
    person.builtin(action="add", content=LOCKER, hook=False)
    profile.ok("sync")

    person.manager.on_memory_write("add", "memory", LOCKER)

    assert profile.texts() == [LOCKER]
    assert profile.ok("list", "--json").json() == []


def test_a_slack_group_message_is_a_group_although_hermes_calls_it_a_dm(new_profile):
    profile = new_profile(owners=["slack:U1"])
    alone, together = ({**dm("U1", "slack"), "chat_id": chat} for chat in ("D024BE91L", "C024BE91L"))
    profile.chat(**alone).turn("The surprise gift is a kite")

    assert "kite" not in profile.chat(**together).ask("What is the surprise gift?")
    assert "kite" in profile.chat(**alone).ask("What is the surprise gift?")


def test_a_newcomer_is_recorded_even_while_the_outbox_is_busy(profile, monkeypatch):
    profile.ok("store", "My locker is 47")
    assert "47" in str(profile.chat(platform="cron").tool("recall", query="locker")), "Alone, cron reads as the owner."
    state = profile.memory.state
    transaction, waits_for_the_outbox = state.transaction, threading.Event()

    def announced(**options):
        waits_for_the_outbox.set()
        return transaction(**options)

    with ThreadPoolExecutor() as pool, transaction():
        monkeypatch.setattr(profile.memory.access, "_state", mock.Mock(wraps=state, transaction=announced))
        opening = pool.submit(profile.chat, **dm("101"))
        assert waits_for_the_outbox.wait(30)
        assert not opening.done()

    assert "47" not in str(profile.chat(platform="cron").tool("recall", query="locker"))


@pytest.mark.parametrize("name", ["shared", "Workspace"])
def test_the_owner_space_cannot_be_one_that_others_read(profile, name):
    ran = profile.run("config", "space", name)

    assert (ran.status, "write_scope" in ran.err) == (1, True)
    assert profile.memory.config().settings.space == profile.space
