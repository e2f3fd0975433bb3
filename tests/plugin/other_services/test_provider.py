"""The provider's promises on each of the other services."""

import json

import pytest

from satchel import SatchelError
from satchel_hermes.chat import OUTAGE_NOTICE, Chat
from satchel_hermes.home import settings
from satchel_hermes.home.paths import Home
from satchel_hermes.report import report
from satchel_hermes.runtime import Runtime
from satchel_hermes.spaces import Caller
from satchel_hermes.tool_schemas import schemas_for
from satchel_hermes.tools import Tools
from support import faults, host
from support.installing import satchel

TRAIN = "Ines takes the night train to Porto"
QUESTION = "Which train does Ines take?"
OWNER = Caller.of({"platform": "cli"}, kanban=False)
GUEST = Caller.of({"platform": "telegram", "user_id": "101", "chat_type": "dm"}, kanban=False)


@pytest.fixture
def peer(other):
    return other


@pytest.fixture
def network(peer):
    with faults.FaultProxy(peer.url) as proxy:
        yield proxy


@pytest.fixture
def runtime(tmp_path, peer, network):
    """Its worker never starts, so each test says when to deliver."""
    home, options = Home(tmp_path), {name: value for name, value in peer.options.items() if value}
    ids = {name: options.pop(name) for name in list(options) if name.endswith("_id")}
    settings.save_values(home.settings, {"service": peer.service, "url": network.url, "space": "default", **ids})
    home.env.write_text(
        "".join(f"SATCHEL_{name.upper()}={value}\n" for name, value in options.items()), encoding="utf-8"
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("satchel_hermes.worker.Worker.wake", lambda self: None)
        patch.setattr("satchel_hermes.runtime.Runtime.probe", lambda self: None)
        patch.setattr("satchel_hermes.worker.Worker.flush", lambda self, seconds: runtime.courier.deliver())
        runtime = Runtime(home)
        runtime.account()
        yield runtime
        runtime.connection.release()


@pytest.fixture
def stored(connect, peer):
    """The texts that the service itself holds on a subject."""
    return lambda subject: [memory.text for memory in connect(peer).preview_forget(subject)]


def chat(runtime, session, caller=OWNER):
    return Chat(runtime, caller, session, keeps_blocks=True)


def say(runtime, message, caller=OWNER):
    chat(runtime, "first", caller).finish_turn(message, "Noted.", "first", None)


def tool(runtime, name, **arguments):
    return json.loads(Tools(runtime, runtime.reach(OWNER, "s"), "s").call(f"satchel_{name}", arguments))


def test_a_turn_is_redacted_delivered_and_recalled_in_another_chat(runtime, network):
    secret = "ghp_" + "a1B2" * 9
    say(runtime, f"{TRAIN} {secret}")
    runtime.courier.deliver()

    assert runtime.outbox.backlog(runtime.config()).pending == 0
    assert TRAIN in chat(runtime, "second").prefetch(QUESTION)
    assert chat(runtime, "third").prefetch("Explain quicksort complexity") == ""
    assert not [request for request in network.requests if secret.encode() in request.body]


def test_a_turn_outlasts_an_outage_and_a_lost_reply(runtime, peer, network, stored):
    say(runtime, TRAIN)
    for network.mode in (faults.DOWN, faults.LOSE_REPLY):
        with pytest.raises(SatchelError):
            runtime.courier.deliver()
    network.mode = faults.DOWN
    shown = chat(runtime, "second").prefetch(QUESTION)
    assert OUTAGE_NOTICE in shown and TRAIN in shown
    assert not report(runtime).reachable

    network.mode = faults.PASS
    runtime.courier.deliver()

    assert len(stored("Ines")) == (2 if peer.service == "vity" else 1)  # Vity's queue cannot be looked into.


def test_the_mirror_follows_an_entry_as_it_is_added_replaced_and_removed(runtime, stored, connect, peer):
    for old, new in (("", TRAIN), ("night train", "Ines takes the morning bus"), ("morning bus", "")):
        chat(runtime, "first").mirror("user", old, new)
        runtime.courier.deliver()

        assert stored("Ines") == [memory.text for memory in connect(peer).profile()] == ([new] if new else [])
    assert report(runtime).refused == 0


def test_an_entry_removed_after_its_reply_was_lost_leaves_no_copy(runtime, network, stored, monkeypatch):
    forward = network._forward

    def lose_the_reply_to_the_write(request):
        reply = forward(request)
        if TRAIN.encode() in request.body and b'"query"' not in request.body:
            raise ConnectionAbortedError
        return reply

    chat(runtime, "first").mirror("user", "", TRAIN)
    with monkeypatch.context() as patch, pytest.raises(SatchelError):
        patch.setattr(network, "_forward", lose_the_reply_to_the_write)
        runtime.courier.deliver()
    assert stored("Ines") == [TRAIN]

    chat(runtime, "first").mirror("user", "night train", "")
    runtime.courier.deliver()

    assert stored("Ines") == []


def test_the_forget_tool_erases_only_after_a_preview(runtime, stored):
    say(runtime, TRAIN)
    assert tool(runtime, "store", text="Ines is allergic to walnuts")["state"] == "delivered"
    tool(runtime, "store", text="The cat is called Biscuit")

    ids = [memory["id"] for memory in tool(runtime, "forget", query="Ines")["would_forget"]]
    assert len(stored("Ines")) == 2

    assert sorted(tool(runtime, "forget", query="Ines", ids=ids)["forgotten"]) == sorted(ids)
    assert (stored("Ines"), stored("cat")) == ([], ["The cat is called Biscuit"])


def test_the_update_tool_works_wherever_it_is_offered(runtime, peer, stored):
    saved = tool(runtime, "store", text=TRAIN)

    result = tool(runtime, "update", id=saved["id"], text="Ines takes the morning bus")

    if peer.service == "vity":
        assert (result, stored("Ines")) == ({"error": "There is no tool satchel_update for Vity."}, [TRAIN])
    else:
        assert (result["state"], stored("Ines")) == ("delivered", ["Ines takes the morning bus"])


def test_a_guest_has_a_memory_of_their_own_or_none_and_status_says_which(runtime, peer):
    say(runtime, TRAIN)
    say(runtime, "Ines takes the steam train", GUEST)
    runtime.courier.deliver()
    apart = peer.service != "vity"

    mine, theirs = (chat(runtime, "second" + who.platform, who).prefetch(QUESTION) for who in (OWNER, GUEST))

    assert ("night" in mine, "steam" in mine, "night" in theirs, "steam" in theirs) == (True, False, False, apart)
    assert any("only the owner has memory" in note for note in report(runtime).notes) != apart


@pytest.mark.parametrize("other", ["vity"], indirect=True)
def test_the_meeting_tool_appears_once_the_account_has_meetings(runtime, peer):
    assert "satchel_meeting_recall" not in [schema["name"] for schema in schemas_for(runtime)]
    peer.server.meetings = True
    runtime.account()

    assert "moved to May" in tool(runtime, "meeting_recall", question="When is the launch?")["answer"]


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
