"""An erasure that fails loses nothing else, and one that works is seen by every home."""

import pytest

from satchel import Memory
from satchel.models import Changes
from support import faults


def test_an_edit_still_arrives_after_forgetting_its_memory_failed(profile, service, network, key):
    stored = service.client(key).store("My locker is 47", space=profile.space)
    network.mode = faults.DOWN
    assert profile.memory.correct(stored.id, profile.space, Changes(text="My locker is 48"), 0).state == "queued"

    ran = profile.run("forget", "locker", "--yes")

    assert (ran.status, "Forgot 0" in ran.out, profile.status()["pending"]) == (1, True, 1)
    network.mode = faults.PASS
    assert profile.texts() == ["My locker is 48"]


def test_a_queued_edit_goes_with_its_memory(profile, service, key):
    stored = service.client(key).store("My locker is 47", space=profile.space)
    profile.memory.writer.update(stored.id, profile.space, Changes(text="It is quokka48 now"), "model")  # Held.

    profile.ok("forget", "locker", "--yes")

    assert (profile.ok("review", "--json").json(), profile.texts()) == ([], [])
    assert b"quokka48" not in profile.state_bytes()


def test_what_arrived_unconfirmed_and_was_forgotten_offline_is_removed_later(profile, service, network, key):
    profile.ok("sync")
    network.mode = faults.LOSE_REPLY
    profile.ok("store", "My locker is 47")
    assert len(list(service.client(key).list(spaces=[profile.space]))) == 1
    network.mode = faults.DOWN

    assert "Forgot 1 memory from the outbox" in profile.run("forget", "locker", "--yes").out

    network.mode = faults.PASS
    assert profile.texts() == []


def test_an_erasure_that_stops_part_way_says_so_and_can_be_finished(profile, service, network, key, monkeypatch):
    service.client(key).store_many(Memory(text=f"Quillon {number}", space=profile.space) for number in range(250))
    forward = network._forward

    def fail_after_one_batch(request):
        erasures = [each for each in network.requests if each.path == "/v1/forget"]
        return (500, [], b"") if len(erasures) > 1 else forward(request)

    with monkeypatch.context() as patch:
        patch.setattr(network, "_forward", fail_after_one_batch)
        ran = profile.run("forget", "Quillon", "--yes")

    assert (ran.status, "Forgot 200 memories." in ran.out, "part-way" in ran.err) == (1, True, True)
    assert "Forgot 50 memories." in profile.ok("forget", "Quillon", "--yes").out


@pytest.mark.parametrize("next_chat", ["opened", "reset"])
def test_what_another_home_forgets_is_not_in_the_next_chat(profile, new_profile, next_chat, patient_greeting):
    other = new_profile("other", space=profile.space)
    other.ok("store", "My locker is 47", "--pin")
    other.ok("store", "Answer briefly", "--pin")
    chat = profile.chat()
    assert "locker" in chat.ask("hello")

    other.ok("forget", "locker", "--yes")
    if next_chat == "opened":
        chat = profile.chat()
    else:
        chat.manager.on_session_switch("new", reset=True)

    block = chat.ask("hello")
    assert ("briefly" in block, "locker" in block) == (True, False)
