"""What only some versions of Hermes offer or ask for, in the shapes that their source gives it."""

from contextlib import closing
from sqlite3 import connect

import pytest
from agent import secret_scope
from agent.memory_manager import build_memory_context_block
from plugins.memory.config_schema import get_provider_config_schema

from satchel import SatchelError
from satchel_hermes.errors import OutboxError
from satchel_hermes.home.settings import Settings
from satchel_hermes.provider import SatchelProvider
from satchel_hermes.shims.config_schema import SWITCHES
from support.profile import group

KILN = "The kiln fires on Thursdays"
QUESTION = "On which day does the kiln fire?"
REPLY = {"role": "assistant", "content": "Let me see."}
THANKS = {"role": "user", "content": "Thanks"}


def test_the_terminal_is_told_when_notes_are_recalled(profile):
    profile.ok("store", KILN)
    lines = []
    chat = profile.chat(status_callback=lines.append)

    chat.ask("Explain quicksort")
    chat.ask(QUESTION)

    assert lines == ["🧠 Satchel recalled 1 memory"]


@pytest.mark.parametrize("compaction", ["none", "merged messages", "provider's checkpoint"])
def test_notes_are_shown_again_after_a_compaction_that_calls_no_hook(profile, compaction):
    profile.configure(auto_capture=False)
    profile.ok("store", KILN)
    chat = profile.chat()
    sent = f"{QUESTION}\n\n{build_memory_context_block(chat.ask(QUESTION))}"
    messages = [{"role": "user", "content": QUESTION, "api_content": sent}, REPLY]
    chat.provider.sync_turn(QUESTION, "Let me see.", messages=messages)

    later = {
        "none": [*messages, THANKS, REPLY],
        "merged messages": [{"role": "user", "content": f"{QUESTION}\n\nThanks"}, REPLY],
        "provider's checkpoint": [*messages, THANKS, REPLY | {"codex_reasoning_items": [{"type": "compaction"}]}],
    }
    chat.provider.sync_turn("Thanks", "Let me see.", messages=later[compaction])

    assert ("Thursdays" in chat.ask(QUESTION)) == (compaction != "none")


def test_a_checkpoint_fails_while_turns_cannot_be_kept(profile):
    provider = profile.chat().provider
    assert provider.pre_compress_checkpoint_api_version == 2
    assert provider.on_pre_compress([THANKS], require_checkpoint=True) == ""

    with closing(connect(profile.home.state / "outbox.db", timeout=30)) as blocker:
        blocker.execute("BEGIN IMMEDIATE")
        with pytest.raises(OutboxError):
            provider.on_pre_compress([THANKS], require_checkpoint=True)


def test_each_turn_of_a_shared_chat_is_its_own_authors(profile):
    provider = profile.chat(**group("-5", "7"), user_name="Ines").provider

    provider.sync_turn("I keep bees", "", turn_author={"id": "8", "name": "Bo", "is_bot": False})

    assert profile.texts() == ["[Bo] I keep bees"]


def test_a_key_that_only_hermes_holds_is_used_for_that_profile_alone(new_profile, key):
    profile, other = new_profile(), new_profile("other")
    for each in (profile, other):
        each.home.env.unlink()
    token = secret_scope.set_secret_scope({"SATCHEL_API_KEY": key})
    try:
        chat = profile.chat()
    finally:
        secret_scope.reset_secret_scope(token)

    chat.turn(KILN)

    assert KILN in profile.texts()
    assert other.memory.config().api_key is None


def test_the_panel_offers_only_what_satchel_reads(profile):
    with profile.active():
        schema = get_provider_config_schema("satchel")

    assert [field.env_key for field in schema.fields] == ["SATCHEL_API_KEY"]
    assert [Settings.model_fields[key].default for key in SWITCHES] == [True] * len(SWITCHES)


def test_the_dashboard_can_connect_a_home_that_has_only_the_plugin(profile, service, key):
    profile.home.settings.unlink()
    profile.home.env.unlink()
    with profile.active():
        provider = SatchelProvider()
    with pytest.raises(SatchelError):
        provider.save_config({"url": "https://me:secret@127.0.0.1"}, str(profile.home.path))

    provider.save_config({"url": service.url}, str(profile.home.path))
    profile.set_key(key)

    profile.chat().turn(KILN)
    assert KILN in profile.texts()
