"""Version 0.1.0 and this one work side by side, whichever is upgraded first."""

import json
import shutil

import pytest

from satchel.models import Changes
from satchel_hermes.engine.block import WISHES
from satchel_hermes.setup import plugin_folder
from support import faults, released
from support.released import released_service
from support.service import wait_until_indexed

RULE = "Always use uv, never pip."
TASK = "Set up a new python project"
KILN = "On which day does the kiln fire?"

RELEASED_PLUGIN = """
import json, sys
import satchel
from agent.memory_manager import MemoryManager
from satchel_hermes.provider import SatchelProvider

url, key, space, question = sys.argv[1:]
manager = MemoryManager()
manager.add_provider(SatchelProvider())
manager.initialize_all("released", platform="cli", agent_context="primary")
block = manager.prefetch_all(question)
manager.sync_all("My tent is green", "Noted.")
manager.flush_pending()
manager.shutdown_all()
with satchel.Client(key, url) as client:
    edited = client.update(client.store("Desk 2", space=space).id, spaces=[space], text="Desk 5")
    found = [match.text for match in client.search("uv or pip", spaces=[space], purpose="recall")]
    listed = [memory.text for memory in client.list(spaces=[space])]
print(json.dumps({"sdk": satchel.__file__, "block": block, "edited": edited.text, "found": found, "listed": listed}))
"""


@pytest.mark.timeout(240)
def test_this_plugin_works_with_the_released_service_and_notices_its_upgrade(tmp_path, new_profile):
    service, key = released_service(tmp_path / "released")
    with service:
        wait_until_indexed(service.client(key))
        profile = new_profile(url=service.url, key=key, recall_deadline=7.5)
        first = profile.chat()
        first.turn("The kiln fires on Thursdays")
        first.turn(RULE)
        pin = profile.ok("store", "My locker is 47", "--pin").out.split()[1].rstrip(":")
        assert profile.memory.correct(pin, profile.space, Changes(text="My locker is 52"), 30).state == "delivered"
        profile.ok("sync")

        block = profile.ok("recall", KILN).out
        assert "Thursdays" in block and "locker is 52" in block and WISHES not in block
        chat = profile.chat()
        chat.ask("On which day does the kiln fire, and how hot?")
        chat.manager.on_pre_compress([])
        assert "Thursdays" in chat.ask("tell me more"), "A follow-up is searched with what it follows."
        assert "locker is 52" in str(chat.tool("profile"))
        assert "Thursdays" in str(chat.tool("recall", since="2020-01-01"))
        about = profile.run("about")
        assert (about.status, "Upgrade" in about.err) == (1, True)
        assert profile.status()["healthy"] and profile.status()["memories"] == len(profile.texts())
        assert "locker is 52" in profile.ok("show", pin[:5]).out
        (kiln,) = profile.ok("search", "kiln", "--session", first.session, "--limit", 1, "--json").json()
        assert RULE in profile.ok("show", f"{kiln['id'][:8]}-0").out

        service.env = {}
        service.restart()
        profile.ok("sync")
        wait_until_indexed(service.client(key))

        assert RULE in profile.ok("about", "--kind", "rule").out
        assert f"{WISHES}\n" in profile.ok("recall", TASK).out


def test_a_service_that_is_downgraded_within_a_chat_is_searched_as_before(profile, network, monkeypatch):
    profile.ok("store", "The kiln fires on Thursdays")
    profile.ok("sync")
    chat, forward = profile.chat(), network._forward
    assert chat.ask("What is the boiling point of nitrogen?") == ""

    monkeypatch.setattr(network, "_forward", lambda r: (404, [], b"") if r.path == "/v1/recall" else forward(r))

    assert "Thursdays" in chat.ask(KILN)
    network.requests.clear()
    chat.ask("Where is my passport?")
    assert "/v1/recall" not in [request.path for request in network.requests]


def test_the_released_client_and_plugin_work_with_this_service(profile, new_profile, network, key):
    chat = profile.chat()
    chat.turn("The kiln fires on Thursdays")
    chat.turn(f'[Replying to: "Bring an apron to the studio"]\n\n{RULE}')
    profile.ok("sync")
    old = new_profile("old", space=profile.space, recall_deadline=7.5)
    shutil.rmtree(old.home.plugin)

    arguments = [network.url, key, profile.space, KILN]
    seen = json.loads(released.python("-c", RELEASED_PLUGIN, *arguments, HERMES_HOME=str(old.home.path)))

    assert seen["sdk"].startswith(str(released.source()))
    assert "Thursdays" in seen["block"]
    assert (seen["edited"], RULE in seen["found"], len(seen["listed"]) >= 4) == ("Desk 5", True, True)
    assert "My tent is green" in old.texts()


def test_this_command_leaves_a_home_fit_for_the_released_plugin_until_that_is_replaced(profile, network, tmp_path):
    def run_released(*arguments):
        return released.python("-m", "satchel_cli", *arguments, HERMES_HOME=str(profile.home.path))

    contents = profile.home.plugin / plugin_folder.CONTENTS
    contents.write_text('{"version": "0.1.0", "files": {}}')
    run_released("store", "The kiln fires on Thursdays")
    (note := tmp_path / "glaze.md").write_text("Celadon needs reduction")

    profile.ok("import", note)
    profile.ok("forget", "kiln", "--yes")
    profile.ok("config", "recall_deadline", 5)
    for setting in (["languages", "english"], ["owners", "webui"]):
        refused = profile.run("config", *setting)
        assert refused.status == 1 and "satchel install" in refused.err

    network.mode = faults.DOWN
    assert "queued on disk" in run_released("store", "My tent is green")
    network.mode = faults.PASS
    assert profile.texts() == ["# glaze\n\nCeladon needs reduction", "My tent is green"]

    contents.write_bytes(plugin_folder.files()[plugin_folder.CONTENTS])
    profile.memory.release()
    profile.ok("config", "languages", "english")
    profile.ok("import", note)
    profile.memory.release()
    assert "Forgot 1 memory" in profile.ok("forget", "--everything", "--imported", note, "--yes").out


def test_tags_that_were_free_in_the_release_are_still_the_users_own(profile, service, key):
    tags = ["when:monday", "dismissed:2024"]
    stored = profile.chat().tool("store", text="Appeal the parking fine", tags=tags)

    edited = service.client(key).update(stored["id"], spaces=[profile.space], text="Pay the parking fine")

    assert edited.tags == tags
    assert "#when:monday, #dismissed:2024" in profile.ok("list").out
