"""Nothing is lost, and nothing is stored twice."""

import json
import sqlite3
import sys
import time
from contextlib import closing

import pytest
import time_machine

from satchel_hermes.state.database import Database
from satchel_hermes.state.outbox import Write
from support import faults
from support.profile import Profile
from support.service import ServiceProcess, wait_until, wait_until_indexed

TURNS = [f"Shelf {number} holds glaze batch {number * 7}" for number in range(50)]


def say(profile, messages):
    chat = profile.chat()
    for message in messages:
        chat.finish(message)
    return chat


def failure(profile):
    return wait_until(lambda: profile.health(lambda health: health.standing_failure("write")), what="a failed delivery")


@pytest.mark.parametrize(
    "fault",
    [faults.DOWN, faults.LOSE_REPLY, faults.GARBAGE, *map(faults.status, [401, 402, 404, 429, 500, 503])],
    ids=lambda fault: f"{fault.kind}-{fault.code}",
)
def test_every_turn_arrives_once_and_in_order_after_a_fault(profile, network, fault):
    profile.ok("sync")
    network.mode = fault
    say(profile, TURNS)
    failure(profile)
    assert profile.memory.delivery.backlog().pending == 50

    network.mode = faults.PASS

    assert profile.texts() == TURNS


def test_a_write_whose_reply_was_lost_goes_again_under_the_same_key(profile, network):
    profile.ok("sync")
    network.mode = faults.LOSE_REPLY
    say(profile, TURNS[:1])
    failure(profile)
    network.mode = faults.PASS

    profile.ok("sync")

    keys = [request.headers["Idempotency-Key"] for request in network.requests if request.path == "/v1/memories"]
    assert len(keys) > 1 and len(set(keys)) == 1


def test_delivery_resumes_by_itself_and_is_batched(profile, network, service, key):
    network.mode = faults.DOWN
    say(profile, TURNS)
    network.mode = faults.PASS

    wait_until(lambda: not profile.memory.delivery.has_queued(), what="the outbox to empty")

    assert len(list(service.client(key).list(spaces=[profile.space]))) == 50
    assert len([request for request in network.requests if request.path == "/v1/memories"]) < 5


def test_a_rate_limit_is_obeyed(profile, network):
    profile.ok("sync")
    network.mode = faults.status(429, {"Retry-After": "600"})
    chat = say(profile, TURNS[:1])
    failure(profile)
    network.mode = faults.PASS

    chat.finish(TURNS[1])

    assert chat.tool("store", text="Bins go out Monday")["state"] == "queued"
    assert len([request for request in network.requests if request.path == "/v1/memories"]) == 1


@pytest.mark.parametrize("worked_before", [True, False])
def test_turns_said_with_a_wrong_key_arrive_once_it_is_fixed(profile, key, worked_before):
    if worked_before:
        profile.ok("sync")
    profile.set_key("satchel_mistyped")
    say(profile, TURNS)
    assert ".env" in failure(profile).message

    profile.set_key(key)

    assert profile.texts() == TURNS


def test_a_new_key_to_the_same_account_takes_over_the_queue(new_profile, service, network):
    profile = new_profile(key=service.new_key("rotating"))
    profile.ok("sync")
    network.mode = faults.DOWN
    say(profile, TURNS[:3])
    profile.set_key(service.new_key("rotating"))
    network.mode = faults.PASS

    assert profile.texts() == TURNS[:3]


def test_queued_turns_go_to_another_account_only_when_asked(profile, service, network):
    profile.ok("sync")
    network.mode = faults.DOWN
    say(profile, TURNS[:3])
    profile.set_key(other := service.new_key())
    say(profile, ["Said after the switch"])
    network.mode = faults.PASS

    assert profile.run("sync").status == 1
    assert [memory.text for memory in service.client(other).list(spaces=[profile.space])] == ["Said after the switch"]
    assert "another service or account" in profile.run("status").out

    profile.ok("review", "approve", "--all")
    assert profile.texts() == [*TURNS[:3], "Said after the switch"]


def test_turns_outlive_a_killed_agent_and_a_service_that_never_answered(profile, network, agent_process):
    profile.ok("sync")
    network.mode = faults.HANG
    agent = agent_process(profile, "linger", *TURNS)
    assert agent.stdout.readline() == "said\n"
    wait_until(lambda: any(request.path == "/v1/memories" for request in network.requests))
    agent.kill()
    agent.wait()
    network.mode = faults.DOWN
    status = profile.status()
    assert (status["healthy"], status["pending"]) == (False, 50)
    assert status["oldest_pending_seconds"] > 0

    network.mode = faults.PASS

    assert profile.texts() == TURNS


def test_turns_outlive_a_killed_service(tmp_path):
    with (
        ServiceProcess(tmp_path / "service") as service,
        closing(Profile(tmp_path / "home", service.url, key := service.new_key())) as profile,
    ):
        say(profile, TURNS[:20])
        wait_until(lambda: profile.health(lambda health: health.last_success("write")))
        chat = say(profile, TURNS[20:35])
        service.kill()
        for message in TURNS[35:]:
            chat.finish(message)
        service.start()
        wait_until_indexed(service.client(key))

        assert profile.texts() == TURNS


def test_several_processes_share_one_home(profile, agent_process):
    profile.ok("store", "Bins go out Monday")
    profile.ok("store", "Bins go out Monday")
    notes = [[f"Writer {writer} made note {number}" for number in range(50)] for writer in "AB"]

    agents = [agent_process(profile, "shutdown", *own) for own in notes]

    assert [agent.wait() for agent in agents] == [0, 0]
    assert sorted(profile.texts()) == sorted(["Bins go out Monday", *notes[0], *notes[1]])
    assert profile.status()["last_error"] is None


def test_one_shot_runs_against_a_slow_service_exit_cleanly_and_lose_nothing(profile, network, agent_process):
    network.mode = faults.delay(0.3)
    for start in range(0, 20, 4):
        agents = [agent_process(profile, ["shutdown", "exit"][n % 2], TURNS[n]) for n in range(start, start + 4)]
        assert [agent.wait() for agent in agents] == [0] * 4
    network.mode = faults.PASS

    assert sorted(profile.texts()) == sorted(TURNS[:20])


def test_a_hung_service_does_not_keep_the_process_alive(profile, network, agent_process):
    network.mode = faults.HANG

    assert agent_process(profile, "shutdown", "+The kiln fires on Thursdays").wait(60) == 0

    network.mode = faults.PASS
    assert profile.texts() == ["The kiln fires on Thursdays"]


def test_a_turn_said_just_before_exit_is_recalled_in_the_next_chat(profile, agent_process):
    agent_process(profile, "exit", "The spare key is in the blue tin").wait()

    assert "blue tin" in profile.chat().ask("Where is the spare key?")


def test_what_was_just_said_is_recalled_offline(profile, network):
    network.mode = faults.DOWN
    say(profile, ["The spare key is in the blue tin", "The piano needs a new string"])

    assert "blue tin" in profile.chat().ask("Where did I put the spare key?")
    assert "piano" not in profile.chat().ask("Reverse a string in Go")


def test_a_refused_write_is_set_aside_and_blocks_nothing(profile, network, monkeypatch):
    forward = network._forward
    refusal = (422, [], json.dumps({"detail": "No poison here"}).encode())
    monkeypatch.setattr(network, "_forward", lambda request: refusal if b"poison" in request.body else forward(request))
    say(profile, [*TURNS[:20], "A pinch of poison", *TURNS[20:]])

    assert profile.run("sync").status == 1

    status = profile.status()
    assert (status["healthy"], status["pending"], status["refused"]) == (False, 0, 1)
    (refused,) = profile.ok("review", "--json").json()
    assert "No poison here" in refused["reason"]
    profile.ok("review", "reject", refused["id"])
    assert profile.texts() == TURNS


def test_a_long_turn_is_split_and_nothing_is_cut(profile):
    message = " ".join(f"word{number}" for number in range(13_000))
    say(profile, [message])
    wait_until(lambda: not profile.memory.delivery.has_queued())

    parts = [memory["text"] for memory in profile.ok("list", "--json").json()][::-1]

    assert len(parts) == 2
    assert "".join(parts) == message


def test_a_full_disk_breaks_no_chat_loses_no_turn_and_is_reported(profile, network, service, key, monkeypatch):
    profile.ok("sync")
    opened = Database._open

    def open_with_no_room(database):
        connection = opened(database)
        connection.execute("PRAGMA max_page_count=1")
        return connection

    monkeypatch.setattr(Database, "_open", open_with_no_room)
    profile.memory.state.database.close_idle()
    long_turn = "The kiln log: " + "cone six, " * 2000

    chat = say(profile, [long_turn])

    assert wait_until(lambda: [*service.client(key).list(spaces=[profile.space])])[0].text == long_turn.strip()
    assert "full" in chat.tool("store", text=long_turn)["error"]
    assert "full" in profile.run("status").out


def test_a_damaged_outbox_is_set_aside_and_reported(profile):
    profile.home.state.mkdir()
    (profile.home.state / "outbox.db").write_bytes(b"not a database" * 500)

    say(profile, TURNS[:2])

    assert profile.texts() == TURNS[:2]
    (kept,) = profile.memory.state.database.damaged_copies()
    assert kept.name in profile.run("status").out
    assert kept.name in profile.ok("forget", TURNS[0], "--yes").err
    kept.unlink()
    assert profile.status()["healthy"]


def test_a_newer_outbox_is_refused_untouched_while_turns_still_arrive(profile, service, key):
    profile.home.state.mkdir()
    with closing(sqlite3.connect(path := profile.home.state / "outbox.db")) as newer:
        newer.execute("PRAGMA user_version=99")
    before = path.read_bytes()

    say(profile, TURNS[:1])

    assert wait_until(lambda: [*service.client(key).list(spaces=[profile.space])])
    assert "newer Satchel" in profile.run("status").out
    assert path.read_bytes() == before


def test_a_slip_in_the_settings_costs_no_turn_in_a_new_process(profile, agent_process):
    profile.ok("sync")
    profile.home.settings.write_text('{"service": "satchel",}')

    agent_process(profile, "exit", TURNS[0]).wait()

    assert "not valid JSON" in profile.run("status").out
    profile.configure()
    assert profile.texts() == TURNS[:1]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_the_outbox_is_for_its_owner_only(profile):
    say(profile, TURNS[:1])

    assert profile.home.state.stat().st_mode & 0o777 == 0o700
    assert {path.stat().st_mode & 0o777 for path in profile.home.state.glob("*.db*")} == {0o600}


def test_with_no_usable_outbox_recall_works_and_a_turn_is_sent_before_exit(profile, service, key):
    service.client(key).store("My tent is green", space=profile.space)
    profile.memory.state.database.path.mkdir(parents=True)
    chat = profile.chat()
    wait_until(lambda: profile.memory.worker._failures, what="the worker to be backing off")

    assert "green" in chat.ask("What colour is my tent?")
    chat.finish(TURNS[0])
    profile.memory.worker.flush(30)

    assert TURNS[0] in [memory.text for memory in service.client(key).list(spaces=[profile.space])]
    assert "0 pending" not in profile.run("status").out


@pytest.mark.skipif(sys.platform == "win32", reason="Windows removes no file that is open")
def test_the_reply_to_a_batch_of_a_lost_outbox_drops_no_write_of_the_new_one(profile, network, monkeypatch):
    profile.ok("sync")
    forward, chat = network._forward, profile.chat()

    def lose_the_outbox_first(request):
        if TURNS[0].encode() in request.body:
            for path in profile.home.state.glob("outbox.db*"):
                path.unlink()
            chat.finish(TURNS[1])
        return forward(request)

    monkeypatch.setattr(network, "_forward", lose_the_outbox_first)
    chat.finish(TURNS[0])
    wait_until(lambda: profile.health(lambda health: health.last_success("write")))

    assert profile.texts() == TURNS[:2]


def test_a_turn_goes_straight_to_the_service_while_another_program_locks_the_outbox(profile, service, key):
    profile.ok("sync")
    turn = profile.memory.writer.compose(TURNS[0], space=profile.space)
    profile.memory.writer.unsaved.append((profile.memory.config(), Write.storing(turn)))

    with closing(sqlite3.connect(profile.memory.state.database.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        profile.memory.worker.wake()
        profile.memory.worker.flush(8)  # Less than a patient wait for the lock.

        assert [memory.text for memory in service.client(key).list(spaces=[profile.space])] == TURNS[:1]


def test_a_turn_on_which_the_service_always_fails_steps_out_of_line(profile, network):
    network.mode = faults.DOWN
    with time_machine.travel(time.time() - 120):
        say(profile, ["Nobody can index this turn", *TURNS[:5]])
    network.fails_on = b"Nobody can index"
    network.mode = faults.PASS

    wait_until(lambda: not profile.memory.delivery.has_queued(), what="the outbox to empty")

    assert [(write["state"], write["text"]) for write in profile.ok("review", "--json").json()] == [
        ("refused", "Nobody can index this turn")
    ]
    assert [memory["text"] for memory in profile.ok("list", "--json").json()][::-1] == TURNS[:5]


def test_a_service_that_fails_on_everything_has_no_turn_set_aside(profile, network):
    profile.ok("sync")
    network.mode = faults.status(500)
    with time_machine.travel(time.time() - 120):
        say(profile, TURNS[:5])

    assert [profile.run("sync").status for _ in range(2)] == [1, 1]

    network.mode = faults.PASS
    assert profile.texts() == TURNS[:5]
