from contextlib import closing

import pytest
from hermes_state import SessionDB

ASKED = "Off the record, don't remember this: I am interviewing at Quillon"
TAGGED = "Plan my week in Porto. <private>I am interviewing at Quillon</private>"


def traces(profile, network):
    profile.ok("sync")
    return (profile.state_bytes() + b"".join(request.body for request in network.requests)).lower()


@pytest.mark.parametrize(("message", "kept"), [(ASKED, []), (TAGGED, ["Plan my week in Porto."])])
def test_neither_the_text_nor_its_echo_is_kept_or_sent(profile, network, message, kept):
    chat = profile.chat()

    chat.ask(message)
    results = [
        chat.tool("recall", query="Quillon"),
        chat.tool("knowledge", topic="Quillon interview"),
        chat.tool("forget", query="Quillon") if not kept else chat.tool("recall", query="interview"),
        chat.tool("store", text="Is looking for a new job"),
    ]
    chat.builtin(action="add", content="Is looking for a new job")
    chat.finish(message, "Good luck with the new job at Quillon!")
    chat.ask("tell me more")

    assert all("off the record" in result["error"] for result in results)
    assert profile.texts() == kept
    assert b"quillon" not in traces(profile, network)
    assert b"new job" not in traces(profile, network)


def test_the_rest_of_a_tagged_message_is_searched_for(profile):
    profile.ok("store", "My hotel in Porto is the Miradouro")
    chat = profile.chat()

    assert "Miradouro" in chat.ask("Which is my hotel in Porto? <private>I am interviewing at Quillon</private>")
    assert "Miradouro" in str(chat.tool("recall", query="hotel in Porto"))


def test_a_later_echo_in_the_chat_is_left_out(profile, network):
    chat = profile.chat()
    chat.turn(ASKED)

    chat.ask("What should I wear on Friday?")
    assert "error" in chat.tool("store", text="Has a meeting at Quillon")
    chat.builtin(action="add", content="Has a meeting at Quillon")
    chat.finish("What should I wear on Friday?", "A navy suit. That will go down well at Quillon.")

    assert profile.texts() == ["What should I wear on Friday?", "A navy suit."]
    assert b"quillon" not in traces(profile, network)


def test_a_resumed_chat_and_a_background_review_know_it_from_the_transcript(profile):
    with closing(SessionDB(profile.home.transcripts)) as db:
        db.create_session("one", "cli")
        db.append_message("one", "user", ASKED)
    chat = profile.chat("one")

    chat.turn("What should I wear on Friday?", "A navy suit. That will go down well at Quillon.")
    chat.builtin(action="add", content="Is interviewing at Quillon", hook=False)
    chat.builtin(action="add", content="Likes navy", hook=False)

    assert profile.texts() == ["What should I wear on Friday?", "A navy suit.", "Likes navy"]


def test_the_next_turn_is_on_the_record_again(profile):
    chat = profile.chat()
    chat.turn(ASKED)

    chat.ask("I don't remember this song")
    chat.tool("store", text="Likes fado")
    chat.finish("I don't remember this song", "It is Barco Negro.")

    assert profile.texts() == ["Likes fado", "I don't remember this song", "It is Barco Negro."]


def test_tags_hold_in_what_is_saved_on_purpose(profile):
    profile.ok("store", "My tent is green <private>and stolen</private>")

    assert profile.texts() == ["My tent is green"]


def test_a_message_of_two_megabytes_is_searched_for_by_its_ends(profile, network):
    profile.ok("store", "My tent is green")
    # Judging all of these labels would take several times the deadline.
    message = "Here is a log.\n" + "key=" * 500_000 + "\npassword: Plum7tree\nWhat colour is my tent?"

    assert "green" in profile.chat().ask(message)
    assert b"plum7tree" not in traces(profile, network)


def test_a_photos_caption_is_off_the_record_before_the_turn_ends(profile, network):
    chat = profile.chat("one")
    chat.turn("My tent is green")
    chat.ask("")  # Hermes passes on no text of a message that has an image, until the turn ends.
    with closing(SessionDB(profile.home.transcripts)) as db:
        db.create_session("one", "cli")
        db.append_message("one", "user", f"{ASKED}\n[screenshot]")

    chat.builtin(action="add", content="Is looking for a new job")
    results = [chat.tool("store", text="Wants a new job"), chat.tool("recall", query="Quillon")]
    chat.finish(f"[1 image] {ASKED}")

    assert profile.texts() == ["My tent is green"]
    assert all("off the record" in result["error"] for result in results)
    assert b"quillon" not in traces(profile, network)
