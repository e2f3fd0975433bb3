"""The copy of Hermes's built-in memory follows the files."""

import pytest

from support import faults
from support.profile import dm

ENTRIES = ["The kiln fires on Thursdays", "Bins go out Monday", "The boat is called Wren", "The tent is green"]


def write_file(profile, content):
    path = profile.home.path / "memories" / "MEMORY.md"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else "\n§\n".join(content).encode())
    return path


@pytest.mark.parametrize("hook", [True, False])
def test_add_replace_and_remove_are_mirrored(profile, hook):
    chat = profile.chat()
    chat.builtin(action="add", content="Desk is on floor 2", hook=hook)
    assert profile.texts() == ["Desk is on floor 2"]

    chat.builtin(action="replace", old_text="floor 2", content="Desk is on floor 5", hook=hook)
    assert profile.texts() == ["Desk is on floor 5"]

    chat.builtin(action="remove", old_text="floor 5", hook=hook)
    assert profile.texts() == []

    chat.builtin(action="add", content="Desk is on floor 5", hook=hook)
    assert profile.texts() == ["Desk is on floor 5"]


@pytest.mark.parametrize("fault", [faults.status(503), faults.LOSE_REPLY], ids=lambda fault: fault.kind)
def test_changes_made_in_an_outage_show_at_once_and_arrive_in_order(profile, network, fault):
    chat, reader = profile.chat(), profile.chat()
    chat.builtin(action="add", content="Desk is on floor 2")
    profile.ok("sync")
    network.mode = fault

    chat.builtin(action="replace", old_text="floor 2", content="Desk is on floor 5")
    assert "floor 5" in reader.ask("Which floor is the desk on?")
    chat.builtin(action="add", content=ENTRIES[0])
    assert profile.run("sync").status == 1
    assert profile.status()["pending"] == 3
    chat.builtin(action="remove", old_text="floor 5")
    network.mode = faults.PASS

    assert profile.texts() == [ENTRIES[0]]


def test_a_batch_and_a_duplicate_add_are_each_mirrored_once(profile):
    chat = profile.chat()
    chat.builtin(operations=[{"action": "add", "content": entry} for entry in ENTRIES])
    chat.builtin(action="add", content=f"  {ENTRIES[0]} ")

    assert profile.texts() == ENTRIES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_hand_edits_are_mirrored_however_the_file_is_saved(profile, encoding):
    write_file(profile, ENTRIES)
    assert profile.texts() == ENTRIES

    write_file(profile, f"{ENTRIES[0]}\r\n§\r\n\r\nCafé at ten\r\n".encode(encoding))

    assert profile.texts() == [ENTRIES[0], "Café at ten"]


@pytest.mark.parametrize("content", [None, b"", b"\xff\x00\x00\xfa", b"The kiln fires on Thursdays\n\xc2\xa7\nBins go"])
def test_an_unreadable_or_half_written_file_removes_nothing(profile, content):
    path = write_file(profile, ENTRIES)
    profile.ok("sync")

    path.unlink() if content is None else path.write_bytes(content)
    assert profile.texts() == ENTRIES

    write_file(profile, ENTRIES)
    assert profile.texts() == ENTRIES
    write_file(profile, ENTRIES[1:])
    assert profile.texts() == ENTRIES[1:]


def test_a_removed_entry_can_be_kept_as_history_until_it_is_forgotten(new_profile):
    profile = new_profile(mirror_remove="archive")
    chat = profile.chat()
    chat.builtin(action="add", content="The old router was a model R7")
    chat.builtin(action="remove", old_text="router")
    profile.ok("sync")

    assert profile.chat().ask("Which model was the old router?") == ""
    assert [memory["status"] for memory in profile.ok("search", "router", "--json").json()] == ["archived"]
    profile.ok("forget", "router", "--yes")
    assert profile.texts() == []


def test_an_entry_of_unknown_author_waits_for_review_once_others_use_the_profile(profile):
    profile.chat(**dm("101")).builtin(action="add", content=ENTRIES[0], hook=False)

    assert profile.texts() == []

    (held,) = profile.ok("review", "--json").json()
    profile.ok("review", "approve", held["id"])
    assert [memory["space"] for memory in profile.ok("list", "--json").json()] == [profile.space]


def test_a_new_account_gets_its_own_copies(profile, service):
    write_file(profile, ENTRIES)
    profile.ok("sync")

    profile.set_key(service.new_key())

    assert profile.texts() == ENTRIES


def test_a_copied_home_leaves_the_originals_copies_alone(profile, service, key):
    write_file(profile, ENTRIES)
    profile.ok("sync")
    original = profile.space

    profile.configure(space="the-copy")
    profile.chat().builtin(action="remove", old_text="kiln")

    assert profile.texts() == ENTRIES[1:]
    assert len(list(service.client(key).list(spaces=[original]))) == len(ENTRIES)
