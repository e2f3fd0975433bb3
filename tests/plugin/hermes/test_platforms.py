"""Identities, threads and photos, in the forms that Hermes's gateway gives them."""

import json
from contextlib import closing

import pytest
from gateway.config import Platform
from gateway.session import SessionSource
from gateway.whatsapp_identity import expand_whatsapp_aliases
from hermes_state import SessionDB

from support.profile import dm

LOCKER = "My locker is number 47"
QUESTION = "Which locker is mine?"
PHONE, HIDDEN = "15550100123", "99887766554433"
PHOTO = (
    "[The user sent an image~ Here's what I can see:\nA tin of paint, shade 4417.]\n"
    "[If you need a closer look, use vision_analyze with image_url: /tmp/a.png ~]\n\n"
)


def map_whatsapp_ids(profile):
    folder = profile.home.path / "whatsapp" / "session"
    folder.mkdir(parents=True)
    (folder / f"lid-mapping-{PHONE}.json").write_text(json.dumps(HIDDEN))
    (folder / f"lid-mapping-{HIDDEN}_reverse.json").write_text(json.dumps(PHONE))


def thread(profile, thread_id, channel):
    source = SessionSource(Platform.DISCORD, thread_id, chat_type="thread", parent_chat_id=channel)
    who = {"chat_id": thread_id, "chat_type": "thread", "user_id": "7", "thread_id": thread_id}
    with closing(SessionDB(profile.home.transcripts)) as database:
        database.create_session(thread_id, "discord")
        origin = json.dumps(source.to_dict())
        database.record_gateway_session_peer(thread_id, source="discord", session_key="k", origin_json=origin, **who)
    return profile.chat(thread_id, platform="discord", chat_name="Club / #general", **who)


@pytest.mark.parametrize("owner", [PHONE, f"+{PHONE}", f"{PHONE}@s.whatsapp.net", f"{HIDDEN}@lid"])
def test_a_whatsapp_sender_is_the_owner_exactly_when_hermes_takes_them_for_the_same(profile, owner):
    map_whatsapp_ids(profile)
    profile.configure(owners=[f"whatsapp:{owner}"])
    profile.ok("store", LOCKER)

    senders = [f"{PHONE}@s.whatsapp.net", f"{PHONE}:47@s.whatsapp.net", f"{HIDDEN}@lid", f"{PHONE}9@s.whatsapp.net"]
    is_owner = ["47" in profile.chat(**dm(sender, "whatsapp")).ask(QUESTION) for sender in senders]

    with profile.active():
        in_hermes = [bool(expand_whatsapp_aliases(sender) & expand_whatsapp_aliases(owner)) for sender in senders]
    assert is_owner == in_hermes == [True, True, True, False]


def test_a_whatsapp_user_keeps_their_memory_under_a_second_id_and_once_linked(profile):
    map_whatsapp_ids(profile)
    profile.chat(**dm(f"{PHONE}@s.whatsapp.net", "whatsapp")).turn(LOCKER)
    profile.ok("sync")

    assert "47" in profile.chat(**dm(f"{HIDDEN}@lid", "whatsapp")).ask(QUESTION)
    assert "47" not in profile.chat().ask(QUESTION)
    profile.configure(owners=[f"whatsapp:{PHONE}"])
    assert "47" in profile.chat().ask(QUESTION)
    assert all(seen["owner"] for seen in profile.status()["identities"])


def test_an_email_address_is_the_owners_in_any_case_but_not_at_another_domain(profile):
    profile.configure(owners=["email:Ines@Example.com"])
    profile.ok("store", LOCKER)

    assert "47" in profile.chat(**dm("ines@example.com", "email")).ask(QUESTION)
    assert "47" not in profile.chat(**dm("ines@example.org", "email")).ask(QUESTION)


def test_a_front_end_without_users_is_named_by_status_and_can_be_linked(profile):
    profile.ok("store", LOCKER)
    assert profile.chat(platform="webui").ask(QUESTION) == ""
    assert "`satchel config owners webui`" in profile.run("status").out

    profile.ok("config", "owners", "webui")

    assert "47" in profile.chat(platform="webui").ask(QUESTION)
    assert "47" not in profile.chat(**dm("7", "webui")).ask(QUESTION)
    assert "no memory" not in profile.run("status").out
    assert profile.run("config", "owners", "telegram").status != 0


def test_threads_share_their_channels_memory_only_when_asked_and_by_its_id(profile):
    thread(profile, "11", channel="1").turn("The club's shed code is 6031")
    assert "6031" not in thread(profile, "12", channel="1").ask("What is the shed code?")
    assert "config share_threads true" in profile.run("status").out

    profile.configure(share_threads=True)
    thread(profile, "13", channel="1").turn(LOCKER)
    profile.ok("sync")

    assert "47" in thread(profile, "14", channel="1").ask(QUESTION)
    assert "47" in profile.chat(platform="discord", chat_type="group", chat_id="1").ask(QUESTION)
    assert "47" not in thread(profile, "21", channel="2").ask(QUESTION)
    assert "6031" in str(thread(profile, "11", channel="1").tool("recall", query="shed code"))
    assert "share_threads true" not in profile.run("status").out


@pytest.mark.parametrize("caption", ["Remember this", ""])
def test_what_hermes_saw_in_a_photo_is_kept_as_a_description(profile, caption):
    profile.chat().turn(PHOTO + caption)
    profile.ok("sync")

    block = profile.chat().ask("Which shade was the tin of paint?")

    assert "4417" in block and "image description" in block and "vision_analyze" not in block


def test_a_photo_that_is_off_the_record_is_not_kept(profile):
    profile.chat().turn(PHOTO + "Off the record: is this a good colour?")

    assert profile.texts() == []


@pytest.mark.parametrize(("caller", "is_other"), [({}, False), ({"chat_type": "group"}, True)])
def test_a_group_without_an_id_counts_as_other_people_and_a_front_end_does_not(profile, caller, is_other):
    profile.ok("store", LOCKER)
    profile.chat(platform="webui", **caller)

    assert ("47" in profile.chat(platform="cron").ask(QUESTION)) != is_other
