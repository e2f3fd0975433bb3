"""Hermes's own code writes each `state.db` here, and marks its rows as `/undo` does."""

from contextlib import closing

import pytest
from hermes_state import SessionDB

from satchel_hermes.home import drafts
from support import faults

DENTIST = "My dentist appointment is on the 12th"
TENT = "My tent is green"


class Recorded:
    """A chat whose turns are in `state.db`."""

    def __init__(self, profile, db):
        self.db, self.chat = db, profile.chat("one")
        db.create_session("one", "cli")

    def begin(self, message):
        self.db.append_message("one", "user", message)
        self.chat.ask(message)

    def turn(self, message, reply="Noted."):
        self.begin(message)
        self.db.append_message("one", "assistant", reply)
        self.chat.finish(message, reply)

    def undo(self, turns=1, *, hook=True):
        self.db.rewind_to_message("one", self.db.list_recent_user_messages("one")[turns - 1]["id"])
        if hook:
            rewind(self.chat)


def rewind(chat):
    chat.manager.on_session_switch(chat.session, parent_session_id="", reset=False, rewound=True)


@pytest.fixture
def recorded(profile):
    with closing(SessionDB(profile.home.transcripts)) as db:
        yield Recorded(profile, db)


@pytest.mark.parametrize("delivered", [True, False])
def test_undone_turns_are_gone_with_their_replies(profile, recorded, delivered):
    recorded.turn(TENT)
    recorded.turn(DENTIST, "I will remind you of the dentist.")
    recorded.turn("thanks")
    recorded.turn("The dentist is Dr Quillon")
    if delivered:
        profile.ok("sync")

    recorded.undo(3)

    assert "dentist" not in profile.chat().ask("When is my dentist appointment?")
    assert profile.texts() == [TENT]
    assert b"dentist" not in profile.state_bytes()


def test_an_undo_in_the_gateway_is_followed_before_any_chat_recalls(profile, recorded):
    recorded.turn(DENTIST)
    assert "12th" in profile.chat().ask("When is my dentist appointment?")

    recorded.undo(hook=False)

    assert "12th" not in profile.chat().ask("When is my dentist appointment?")


def test_sync_follows_an_undo_in_the_gateway(profile, recorded):
    recorded.turn(DENTIST)
    recorded.undo(hook=False)

    assert profile.texts() == []


@pytest.mark.parametrize("hook", [True, False])
@pytest.mark.parametrize("is_cut_off", [True, False])
def test_a_message_sent_again_after_undo_is_kept(profile, recorded, hook, is_cut_off):
    (recorded.begin if is_cut_off else recorded.turn)(DENTIST)
    recorded.undo(hook=hook)

    recorded.turn(DENTIST)
    recorded.turn(TENT)

    assert profile.texts() == [DENTIST, TENT]


@pytest.mark.parametrize("is_cut_off", [True, False])
def test_undoing_a_repeat_keeps_the_first_time(profile, recorded, is_cut_off):
    recorded.turn(DENTIST)
    (recorded.begin if is_cut_off else recorded.turn)(DENTIST)

    recorded.undo()

    assert profile.texts() == [DENTIST]


def test_compression_undoes_nothing_and_what_it_copied_can_be_undone(profile, recorded):
    recorded.turn(TENT)
    recorded.turn(DENTIST)
    recorded.db.archive_and_compact("one", [{"role": "user", "content": DENTIST}])
    assert profile.texts() == [TENT, DENTIST]

    recorded.undo()

    assert profile.texts() == [TENT]


def test_what_the_agent_saved_in_the_turn_goes_too_unless_it_was_known(profile, recorded):
    profile.ok("store", TENT)
    recorded.begin(DENTIST)
    recorded.chat.tool("store", text="Sees the dentist on the 12th")
    recorded.chat.tool("store", text=TENT)
    recorded.chat.finish(DENTIST)

    recorded.undo()

    assert profile.texts() == [TENT]


def test_an_undo_during_an_outage_is_delivered_afterwards(profile, recorded, network):
    recorded.turn(DENTIST)
    profile.ok("sync")

    network.mode = faults.status(503)
    recorded.undo()
    assert profile.memory.delivery.backlog().pending == 1
    network.mode = faults.PASS

    assert profile.texts() == []


def test_without_a_transcript_the_last_turn_goes(profile):
    chat = profile.chat()
    for message in (TENT, DENTIST, "Off the record: I am moving"):
        chat.turn(message)

    rewind(chat)
    assert profile.texts() == [TENT, DENTIST]
    rewind(chat)
    assert profile.texts() == [TENT]
    chat.ask("This one is cut off")
    rewind(chat)
    assert profile.texts() == [TENT]


def test_a_turn_with_a_photo_can_be_undone(profile, recorded):
    recorded.turn(TENT)
    caption = f"{DENTIST}\n\n[Image attached at: /tmp/card.png]"
    recorded.db.append_message("one", "user", f"{caption}\n[screenshot]")
    recorded.chat.ask("")
    recorded.chat.finish(f"[1 image] {caption}")

    recorded.undo()

    assert profile.texts() == [TENT]


def test_a_photo_without_a_caption_can_be_undone(profile, recorded):
    recorded.turn(TENT)
    recorded.turn("[IMPORTANT: Background process 7 completed]")
    recorded.turn(
        "[The user sent an image~ Here's what I can see:\nA dentist's card.]\n"
        "[If you need a closer look, use vision_analyze with image_url: /tmp/card.png ~]"
    )
    assert "dentist's card" in str(profile.texts())

    recorded.undo()

    assert profile.texts() == [TENT]


def test_a_message_that_was_cut_off_and_sent_again_can_be_undone(profile, recorded):
    recorded.begin(DENTIST)
    recorded.turn(DENTIST)

    recorded.undo()

    assert profile.texts() == []


def test_a_turn_that_the_gateway_retried_is_undone_with_its_first_attempt(profile, recorded):
    recorded.turn(DENTIST, "I will remind you of the dentist.")
    recorded.db.replace_messages("one", [])
    recorded.turn(DENTIST, "Good luck at the dentist.")

    recorded.undo(hook=False)

    assert profile.texts() == []


@pytest.mark.parametrize("reason", ["cut off", "forgot something", "capture is off"])
def test_what_the_agent_saved_goes_even_if_the_turn_was_not_captured(profile, recorded, reason):
    profile.configure(auto_capture=reason != "capture is off")
    recorded.begin(DENTIST)
    recorded.chat.tool("store", text="Sees the dentist on the 12th")
    if reason == "forgot something":
        recorded.chat.tool("forget", query="old appointment")
    if reason != "cut off":
        recorded.chat.finish(DENTIST)

    recorded.undo()

    assert profile.texts() == []


def test_drafts_and_proposals_go_with_an_undone_turn(profile, recorded):
    recorded.turn(DENTIST)
    profile.ok("sync")
    (message,) = profile.ok("list", "--json").json()
    draft = drafts.new_folder(profile.home, message["id"], profile.space)
    origin = {"kind": "derived", "sources": [message["id"]]}
    profile.memory.review.propose([profile.memory.writer.compose("Has a dentist", space=profile.space, origin=origin)])

    recorded.undo()

    assert (draft.exists(), b"dentist" in profile.state_bytes()) == (False, False)


def test_an_undo_that_is_followed_late_keeps_the_message_that_was_sent_again(profile, recorded):
    recorded.turn(DENTIST)
    recorded.undo(hook=False)
    recorded.chat.finish(DENTIST)

    assert profile.texts() == [DENTIST]


def test_undoing_a_cut_off_repeat_keeps_a_first_time_that_was_compressed(profile, recorded):
    recorded.turn(DENTIST)
    recorded.turn(TENT)
    recorded.db.archive_and_compact("one", [{"role": "user", "content": TENT}])
    recorded.begin(DENTIST)

    recorded.undo()

    assert profile.texts() == [DENTIST, TENT]
