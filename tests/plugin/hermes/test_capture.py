"""What is kept of a turn, and what is not."""

import logging
import socket

import pytest
from agent.skill_commands import _build_skill_message

from support import faults

SECRET = "FAKE-0000-not-a-real-key"


def test_both_sides_are_kept_with_their_session_and_nothing_of_tools_or_recall(profile):
    chat = profile.chat("pottery")
    messages = [{"role": "tool", "content": "tool output"}, {"role": "user", "api_content": "recalled text"}]
    user = "I fire at cone six\n\n<memory-context>\nrecalled text\n</memory-context>"
    chat.manager.sync_all(user, "Then use stoneware.", session_id="pottery", messages=messages)
    chat.manager.flush_pending()
    profile.ok("sync")

    stored = profile.ok("list", "--json").json()

    assert [(m["text"], m["type"], m["origin"]["role"], m["origin"]["session"]) for m in stored] == [
        ("Then use stoneware.", "episode", "assistant", "pottery"),
        ("I fire at cone six", "episode", "user", "pottery"),
    ]


@pytest.mark.parametrize(
    "caller", [{"platform": "cron"}, {"agent_context": "cron"}, {"agent_context": "subagent"}, {"platform": "webhook"}]
)
def test_unattended_runs_are_not_captured(profile, caller):
    profile.chat(**caller).turn("Disk check passed", "Scanned 14 files")
    profile.chat().turn("My tent is green")

    assert profile.texts() == ["My tent is green"]
    later = profile.chat()
    assert "green" in later.ask("What colour is my tent?")
    assert "green" in str(later.tool("recall", query="tent"))
    assert "green" in profile.ok("search", "tent").out


def test_kanban_workers_bots_and_machine_notices_are_not_captured(profile, monkeypatch):
    profile.chat().turn("[IMPORTANT: Background process 12 completed]", "The build has finished.")
    profile.chat().provider.sync_turn("Build 7 passed", "Good news.", turn_author={"id": "9", "is_bot": True})
    monkeypatch.setenv("HERMES_KANBAN_TASK", "7")
    profile.chat().turn("Work on card 7", "The card is finished.")

    assert profile.texts() == []


@pytest.mark.parametrize("recalls", [True, False])
def test_echoes_filler_and_repeats_add_nothing(new_profile, recalls):
    profile = new_profile(auto_recall=recalls)
    profile.ok("store", "The boat is called Wren")
    replies = ["The boat is called Wren.", "Your boat is called Wren!", "It's called Wren."]
    for number in range(20):
        chat = profile.chat()
        chat.turn("What is the boat called?", replies[number % 3])
        chat.turn("ok", "Great!")
        chat.turn("I moor at pier nine")

    assert profile.texts() == ["The boat is called Wren", "I moor at pier nine"]


def test_a_reply_that_adds_to_a_note_or_chooses_is_kept(profile):
    profile.ok("store", "The boat is called Wren")
    chat = profile.chat()
    chat.turn("What is the boat called?", "The boat is called Wren, after a small brown bird.")
    chat.turn("Should I take the tram or the bus?", "The tram.")

    assert len(profile.texts()) == 5


def test_of_a_skill_only_the_request_is_stored_and_searched(profile, network):
    note = '[IMPORTANT: The user has invoked the "poet" skill, indicating they want you to follow its instructions. '
    skill = {"content": "You must always rhyme. " * 260}
    message = _build_skill_message(skill, None, f"{note}The full skill content is loaded below.]", "plan my picnic")

    profile.chat().turn(message)

    assert profile.texts() == ["plan my picnic"]
    assert not any(b"rhyme" in request.body for request in network.requests)


def test_secrets_reach_no_queue_query_service_or_log(profile, network, key, caplog):
    caplog.set_level(logging.DEBUG)
    profile.set_key(key, "WEATHER_TOKEN=plain-looking-words-9\n")
    said = f'Use "api_key": "{SECRET}" or plain-looking-words-9 and deploy on Friday'
    network.mode = faults.status(503)
    chat = profile.chat()
    chat.turn(said, f"I will use {key}.")
    chat.tool("store", text=said, tags=["plain-looking-words-9"])
    chat.tool("recall", query=said)
    chat.tool("forget", query=said)
    chat.builtin(action="add", content="The forecast needs plain-looking-words-9")
    queued = profile.state_bytes()
    network.mode = faults.PASS

    stored = " ".join(profile.texts())

    assert b"deploy on Friday" in queued
    assert "deploy on Friday" in stored
    everywhere = queued + b"".join(request.body for request in network.requests) + (stored + caplog.text).encode()
    for secret in (SECRET, "plain-looking-words-9", key):
        assert secret.encode() not in everywhere


def test_only_the_configured_address_is_contacted(profile, network, monkeypatch):
    contacted = set()
    connect = socket.create_connection
    monkeypatch.setattr(socket, "create_connection", lambda to, *a, **k: contacted.add(to) or connect(to, *a, **k))
    chat = profile.chat()
    chat.turn("My tent is green")
    chat.tool("store", text="My bike is red")
    chat.builtin(action="add", content="My boat is blue")
    for command in (["sync"], ["status"], ["list"], ["search", "tent"], ["forget", "tent", "--yes"]):
        profile.ok(*command)

    assert contacted == {network.server_address, (network.upstream.hostname, network.upstream.port)}


def test_a_pause_reaches_a_running_chat_and_leaves_no_trace(profile, network):
    profile.ok("store", "My tent is green")
    chat = profile.chat()

    profile.ok("pause")
    assert chat.turn("Testing with the word quince, and my tent") == ""
    assert "paused" in chat.tool("store", text="quince")["error"]
    chat.builtin(action="add", content="Likes quince")
    chat.builtin("user", action="add", content="Grows quince", hook=False)
    assert profile.status()["paused"]
    chat.ask("More about quince")
    profile.ok("resume")
    chat.finish("More about quince")

    assert "green" in chat.turn("What colour is my tent, again?", "I have no idea.")
    assert "quince" not in str(profile.texts())
    assert b"quince" not in profile.state_bytes() + b"".join(request.body for request in network.requests)


def test_capture_and_recall_can_be_switched_off(new_profile, network):
    profile = new_profile(auto_capture=False, auto_recall=False, mirror=False, profile_warmup=False)
    chat = profile.chat()
    chat.turn("My tent is green")
    chat.builtin(action="add", content="My tent is green")

    assert profile.texts() == []
    assert not any(b"tent" in request.body for request in network.requests)


def test_news_said_along_with_a_question_about_a_note_is_kept(profile):
    profile.ok("store", "The boat is called Wren")
    said = ["I'm pregnant. What is the boat called?", "I sold the boat, what was it called?"]
    for message in said:
        profile.chat().turn(message, "The boat is called Wren.")

    assert profile.texts()[1:] == said


def test_a_pause_holds_when_the_outbox_cannot_be_read(profile, network):
    profile.ok("pause")
    profile.memory.state.database.close_idle()
    profile.memory.state.database.path.unlink()
    profile.memory.state.database.path.mkdir()
    chat = profile.chat()

    chat.turn("Testing with the word quince")
    chat.provider.shutdown()

    assert not any(b"quince" in request.body for request in network.requests)


def test_changing_back_to_an_earlier_value_is_no_repeat(profile):
    said = ["The meeting is in room 3", "The meeting is in room 4", "The meeting is in room 3"]
    for message in [*said, "My tent is green", said[-1]]:
        profile.chat().finish(message)

    assert profile.texts() == [*said, "My tent is green"]


def test_a_fact_saved_again_is_the_newest(profile):
    for text in ("Desk is on floor 2", "Desk is on floor 5", "Desk is on floor 2"):
        profile.ok("store", text)

    assert profile.texts() == ["Desk is on floor 5", "Desk is on floor 2"]


def test_a_pause_works_while_the_settings_are_broken(profile):
    chat = profile.chat()
    profile.configure(recall_deadline="soon")

    profile.ok("pause")
    chat.turn("Testing with the word quince")

    profile.configure(recall_deadline=3)
    assert profile.texts() == []


def test_a_message_is_no_repeat_once_its_first_telling_was_edited(profile):
    profile.chat().turn("My locker is number 47")
    profile.ok("sync")
    (message,) = profile.ok("list", "--json").json()
    profile.ok("edit", message["id"], "My locker is number 48")

    profile.chat().turn("My locker is number 47")

    assert profile.texts() == ["My locker is number 48", "My locker is number 47"]
