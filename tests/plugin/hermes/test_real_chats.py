"""The tools, the mirror and `--resume` through a real `hermes` process, in which Satchel is not installed."""

import json
import subprocess

import pytest

from support import faults
from support.host import ScriptedModel, ToolCall, chat, hermes_env, make_home


def last_result(request):
    return json.loads(request.texts("tool")[-1])


def scripted(steps):
    """A model whose replies come from a generator, which is sent each request."""
    next(steps)
    return ScriptedModel(steps.send)


@pytest.fixture
def talk(profile, hermes_exe):
    def talk(model, prompt, *args):
        make_home(profile.home.path, model.url, config={"memory": {"provider": "satchel"}})
        return chat(hermes_exe, profile.home.path, prompt, model=model, args=args)

    return talk


def test_every_tool_has_its_effect(profile, talk):
    seen = {}

    def steps():
        yield
        seen["store"] = last_result(
            (yield ToolCall("satchel_store", {"text": "My desk is on floor 2", "pinned": True}))
        )
        yield ToolCall("satchel_store", {"text": "The shed code is 6031"})
        yield ToolCall("satchel_update", {"id": seen["store"]["id"], "text": "My desk is on floor 5"})
        seen["recall"] = last_result((yield ToolCall("satchel_recall", {"query": "shed code", "limit": "1"})))
        seen["knowledge"] = last_result((yield ToolCall("satchel_knowledge", {"topic": "desk"})))
        seen["profile"] = last_result((yield ToolCall("satchel_profile", {})))
        preview = last_result((yield ToolCall("satchel_forget", {"query": "shed code"})))
        yield ToolCall("satchel_forget", {"query": "shed code", "ids": [m["id"] for m in preview["would_forget"]]})
        yield "The code 6031 is forgotten."

    with scripted(steps()) as model:
        talk(model, "Pin that my desk is on floor 2, then move it to floor 5. Forget the shed code 6031.")

    assert [memory["text"] for memory in seen["recall"]["memories"]] == ["The shed code is 6031"]
    assert "floor 5" in str(seen["knowledge"])
    assert [memory["text"] for memory in seen["profile"]["memories"]] == ["My desk is on floor 5"]
    assert profile.texts() == ["My desk is on floor 2", "My desk is on floor 5"]


def test_all_three_mirror_actions_have_their_effect(profile, talk):
    profile.configure(auto_capture=False)
    stored = []

    def steps():
        yield
        for arguments in (
            {"action": "add", "content": "Desk is on floor 2"},
            {"action": "replace", "old_text": "floor 2", "content": "Desk is on floor 5"},
            {"action": "remove", "old_text": "floor 5"},
        ):
            yield ToolCall("memory", {"target": "memory", **arguments})
            stored.append(profile.texts())
        yield "Done."

    with scripted(steps()) as model:
        talk(model, "Keep track of my desk.")

    assert stored == [["Desk is on floor 2"], ["Desk is on floor 5"], []]


def test_a_resumed_chat_is_not_shown_a_note_twice(profile, talk):
    profile.ok("store", "The kiln fires on Thursdays")
    profile.ok("sync")

    with ScriptedModel(["Let me see.", "As I said."]) as model:
        first = talk(model, "On which day does the kiln fire?")
        second = talk(model, "Once more: when does the kiln fire?", "--resume", first.session_id)

    assert ["Thursdays" in text for text in second.requests[0].texts("user")] == [True, False]


def test_status_in_hermes_exits_1_when_the_service_is_gone(profile, hermes_exe, network):
    def status():
        with ScriptedModel([]) as model:
            environment = hermes_env(hermes_exe, profile.home.path, model)
            return subprocess.run([hermes_exe, "satchel", "status"], env=environment, capture_output=True, text=True)

    assert status().returncode == 0
    network.mode = faults.DOWN

    gone = status()

    assert (gone.returncode, "Could not reach" in gone.stdout) == (1, True)
