"""The provider's promises on each of the other services."""

import json

import pytest

from satchel_hermes.engine import worker
from satchel_hermes.hermes.chat import OUTAGE_NOTICE, Chat
from satchel_hermes.hermes.identities import caller_of
from satchel_hermes.hermes.tool_schemas import schemas_for
from satchel_hermes.hermes.tools import Tools
from satchel_hermes.home import settings
from satchel_hermes.home.paths import Home
from satchel_hermes.memory import HomeMemory
from satchel_hermes.setup import plugin_folder
from support import faults, host
from support.installing import satchel
from support.service import wait_until

TRAIN = "Ines takes the night train to Porto"
QUESTION = "Which train does Ines take?"
OWNER = caller_of({"platform": "cli"}, kanban=False)
GUEST = caller_of({"platform": "telegram", "user_id": "101", "chat_type": "dm"}, kanban=False)


@pytest.fixture
def memory(tmp_path, peer, network):
    home, options = Home(tmp_path), {name: value for name, value in peer.options.items() if value}
    ids = {name: options.pop(name) for name in list(options) if name.endswith("_id")}
    settings.save_values(home.settings, {"service": peer.service, "url": network.url, "space": "default", **ids})
    home.env.write_text(
        "".join(f"SATCHEL_{name.upper()}={value}\n" for name, value in options.items()), encoding="utf-8"
    )
    memory = HomeMemory(home)
    memory.connection.account()
    yield memory
    home.settings.unlink()  # Without settings, its background threads stop retrying.
    memory.release()


@pytest.fixture
def stored(connect, peer):
    """The texts that the service itself holds on a subject."""
    return lambda subject: [memory.text for memory in connect(peer).preview_forget(subject)]


def chat(memory, session, caller=OWNER):
    return Chat(memory, caller, session, keeps_blocks=True)


def say(memory, message, caller=OWNER):
    chat(memory, "first", caller).finish_turn(message, "Noted.", "first", None)


def report(memory):
    return memory.status.report(plugin_folder.check(memory.home))


def await_delivery(memory):
    """The worker delivers by itself. Flushing only spares the test its pause after a failure."""

    def is_delivered():
        memory.worker.flush(30)
        return not memory.delivery.has_queued()

    wait_until(is_delivered, what="the worker to empty the outbox")


def await_failed_delivery(memory):
    memory.worker.flush(30)
    with memory.state.read_only() as tx:
        assert tx.health.standing_failure("write")
        assert tx.outbox.has_queued()


def tool(memory, name, **arguments):
    return json.loads(Tools(memory, memory.access.visible_to(OWNER, "s"), "s").call(f"satchel_{name}", arguments))


@pytest.fixture(autouse=True)
def _retry_only_when_flushed(monkeypatch):
    """Or a slow machine would see more attempts than a test has asked for."""
    monkeypatch.setattr(worker, "_FIRST_BACKOFF", 600)
    monkeypatch.setattr(worker, "_LONGEST_BACKOFF", 600)


def test_a_turn_is_redacted_delivered_and_recalled_in_another_chat(memory, network):
    secret = "ghp_" + "a1B2" * 9
    say(memory, f"{TRAIN} {secret}")
    await_delivery(memory)

    assert memory.delivery.backlog().pending == 0
    assert TRAIN in chat(memory, "second").prefetch(QUESTION)
    assert chat(memory, "third").prefetch("Explain quicksort complexity") == ""
    assert not [request for request in network.requests if secret.encode() in request.body]


def test_a_turn_outlasts_an_outage_and_a_lost_reply(memory, peer, network, stored):
    network.mode = faults.DOWN
    say(memory, TRAIN)
    await_failed_delivery(memory)
    network.mode = faults.LOSE_REPLY
    await_failed_delivery(memory)
    network.mode = faults.DOWN
    shown = chat(memory, "second").prefetch(QUESTION)
    assert OUTAGE_NOTICE in shown and TRAIN in shown
    assert not report(memory).reachable

    network.mode = faults.PASS
    await_delivery(memory)

    assert len(stored("Ines")) == (2 if peer.service == "vity" else 1)  # Vity's queue cannot be looked into.


def test_the_mirror_follows_an_entry_as_it_is_added_replaced_and_removed(memory, stored, connect, peer):
    for old, new in (("", TRAIN), ("night train", "Ines takes the morning bus"), ("morning bus", "")):
        chat(memory, "first").mirror("user", old, new)
        await_delivery(memory)

        assert stored("Ines") == [memory.text for memory in connect(peer).profile()] == ([new] if new else [])
    assert report(memory).refused == 0


def test_an_entry_removed_after_its_reply_was_lost_leaves_no_copy(memory, network, stored, monkeypatch):
    forward = network._forward

    def lose_the_reply_to_the_write(request):
        reply = forward(request)
        if TRAIN.encode() in request.body and b'"query"' not in request.body:
            raise ConnectionAbortedError
        return reply

    with monkeypatch.context() as patch:
        patch.setattr(network, "_forward", lose_the_reply_to_the_write)
        chat(memory, "first").mirror("user", "", TRAIN)
        memory.worker.flush(30)
    assert stored("Ines") == [TRAIN]
    assert memory.delivery.has_queued()

    chat(memory, "first").mirror("user", "night train", "")
    await_delivery(memory)

    assert stored("Ines") == []


def test_the_forget_tool_erases_only_after_a_preview(memory, stored):
    say(memory, TRAIN)
    assert tool(memory, "store", text="Ines is allergic to walnuts")["state"] == "delivered"
    tool(memory, "store", text="The cat is called Biscuit")

    ids = [memory["id"] for memory in tool(memory, "forget", query="Ines")["would_forget"]]
    assert len(stored("Ines")) == 2

    assert sorted(tool(memory, "forget", query="Ines", ids=ids)["forgotten"]) == sorted(ids)
    assert (stored("Ines"), stored("cat")) == ([], ["The cat is called Biscuit"])


def test_the_update_tool_works_wherever_it_is_offered(memory, peer, stored):
    saved = tool(memory, "store", text=TRAIN)

    result = tool(memory, "update", id=saved["id"], text="Ines takes the morning bus")

    if peer.service == "vity":
        assert (result, stored("Ines")) == ({"error": "There is no tool satchel_update for Vity."}, [TRAIN])
    else:
        assert (result["state"], stored("Ines")) == ("delivered", ["Ines takes the morning bus"])


def test_a_guest_has_a_memory_of_their_own_or_none_and_status_says_which(memory, peer):
    say(memory, TRAIN)
    say(memory, "Ines takes the steam train", GUEST)
    await_delivery(memory)
    apart = peer.service != "vity"

    mine, theirs = (chat(memory, "second" + who.platform, who).prefetch(QUESTION) for who in (OWNER, GUEST))

    assert ("night" in mine, "steam" in mine, "night" in theirs, "steam" in theirs) == (True, False, False, apart)
    assert any("only the owner has memory" in note for note in report(memory).notes) != apart


@pytest.mark.parametrize("other", ["vity"], indirect=True)
def test_the_meeting_tool_appears_once_the_account_has_meetings(memory, peer):
    assert "satchel_meeting_recall" not in [
        schema["name"] for schema in schemas_for(memory.config(), has_meetings=memory.reader.has_meetings())
    ]
    peer.server.meetings = True
    memory.connection.account()

    assert "moved to May" in tool(memory, "meeting_recall", question="When is the launch?")["answer"]


def test_a_marker_crosses_two_real_hermes_chats_through_the_real_hy_memory(tmp_path, hermes_exe, start, connect):
    peer = start("hy-memory")
    with host.ScriptedModel(lambda request: "Noted.") as model:
        variables = f"HY_MEMORY_USER_ID={peer.options['user_id']}\nHY_MEMORY_SERVER_URL={peer.url}\n"
        home = host.make_home(tmp_path / "home", model.url, config={"memory": {"provider": "hy-memory"}})
        (home / ".env").write_text(variables, encoding="utf-8")
        satchel(home, "install", "--adopt")

        host.chat(hermes_exe, home, "Remember that my test marker is satchel-001", model=model)
        satchel(home, "sync")
        second = host.chat(hermes_exe, home, "What is my test marker?", model=model)

    assert "satchel-001" in second.requests[0].user_text
    assert "satchel-001" in connect(peer, agent_id=None).search("satchel-001")[0].text


def test_an_undone_turn_that_is_not_yet_delivered_is_withdrawn(memory, network, stored):
    network.mode = faults.status(503)
    say(memory, TRAIN)
    await_failed_delivery(memory)

    chat(memory, "first").undo()
    network.mode = faults.PASS
    await_delivery(memory)

    assert stored("night train") == []
