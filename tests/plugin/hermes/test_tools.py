"""The agent's tools take what models really send."""

import json
from datetime import UTC, datetime

import pytest

from satchel_hermes.hermes import tools
from support import faults


def test_the_schemas_stay_short(profile):
    schemas = profile.chat().provider.get_tool_schemas()

    assert len(schemas) == 6
    assert len(json.dumps(schemas)) < 2000


def test_an_update_supersedes_and_keeps_the_old_as_history(profile, monkeypatch):
    monkeypatch.setattr(tools, "_SAVE_SECONDS", 60)  # "delivered" must not depend on how busy the machine is.
    chat = profile.chat()
    old = chat.tool("store", text="The desk is on floor 2", tags="office, work")["id"]

    assert chat.tool("update", id=old, text="The desk is on floor 5")["state"] == "delivered"

    profile.ok("sync")
    block = profile.chat().ask("Which floor is the desk on?")
    assert ("floor 5" in block, "floor 2" in block) == (True, False)
    listed = [(m["status"], m["tags"]) for m in profile.ok("list", "--json").json()]
    assert listed == [("active", ["office", "work"]), ("superseded", ["office", "work"])]


def test_recall_takes_a_time_range_and_numbers_as_text(profile, service, key):
    for month, text in ((3, "I take the tram to work"), (6, "I cycle to work")):
        service.client(key).store(text, space=profile.space, said_at=datetime(2025, month, 15, 12, tzinfo=UTC))

    found = profile.chat().tool("recall", query="work", since="2025-03-01", until="2025-03-31", limit="3")

    assert [memory["text"] for memory in found["memories"]] == ["I take the tram to work"]


@pytest.mark.parametrize(
    ("name", "arguments", "named"),
    [
        ("store", {}, "text"),
        ("store", {"text": "  "}, "text"),
        ("store", {"text": "x" * 100_001}, "text"),
        ("store", {"text": "Tea", "type": "opinion"}, "type"),
        ("store", {"text": "Tea", "space": "shared"}, "space"),
        ("recall", {"query": "tea", "since": "last week"}, "since"),
        ("update", {"id": "../spaces", "text": "Tea"}, "id"),
        ("update", {"id": "absent", "text": "Tea"}, "memory"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_wrong_arguments_are_named_and_change_nothing(profile, name, arguments, named):
    assert named in profile.chat().tool(name, **arguments)["error"]
    assert profile.texts() == []


def test_punctuation_and_chinese_are_found_in_the_queue_as_in_the_service(profile, network):
    nas, album = "nas-07 serves /srv/pics on :8443", "周五用rsync备份相册"
    expected = {"nas-07": nas, "/srv/pics": nas, '"nas': nas, "rsync": album, "相册": album}
    network.mode = faults.DOWN
    for text in (nas, album):
        profile.ok("store", text)

    for network.mode, status in ((faults.DOWN, 1), (faults.PASS, 0)):
        assert profile.run("sync").status == status
        assert {query: profile.run("search", query, "--json").json()[0]["text"] for query in expected} == expected
        assert [profile.run("search", query).status for query in ("NOT (", "*")] == [status, status]
