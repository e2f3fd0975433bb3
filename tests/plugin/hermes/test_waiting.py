"""Nothing holds up a reply, and nothing is left running."""

import gc
import threading

import psutil
import pytest

from satchel.filelock import FileLock
from satchel_hermes.engine import worker
from satchel_hermes.hermes.chat import OUTAGE_NOTICE
from satchel_hermes.state.database import Database
from support import faults
from support.service import wait_until

QUESTION = "Which glaze did I pick?"


def searches(network):
    return [request for request in network.requests if b"glaze did" in request.body]


@pytest.fixture
def profile(new_profile):
    profile = new_profile(recall_deadline=1)
    profile.ok("store", "I picked the celadon glaze")
    profile.ok("sync")
    return profile


@pytest.mark.parametrize("fault", [faults.HANG, faults.DRIP, faults.delay(30)], ids=lambda fault: fault.kind)
def test_the_turn_goes_on_without_a_slow_service_and_the_next_tries_again(profile, network, fault):
    chat = profile.chat()
    network.mode = fault

    # Hermes gives "" when its own limit of eight seconds ends the wait, so the notice shows that ours came first.
    assert chat.ask(QUESTION) == OUTAGE_NOTICE

    network.mode = faults.PASS
    assert "celadon" in chat.ask(QUESTION)
    assert profile.status()["recall"]["timeouts"] == 1


def test_a_greeting_does_not_wait_out_a_slow_profile(profile, network):
    network.mode = faults.HANG
    chat = profile.chat()

    chat.ask("Hello")

    # Hermes skips recall for as long as an earlier one is still waiting.
    assert chat.ask(QUESTION) == OUTAGE_NOTICE


def test_the_turn_goes_on_without_a_private_service_that_never_finishes_starting(new_profile):
    profile = new_profile(service="local", url=None, recall_deadline=1)
    profile.home.state.mkdir()
    starting = FileLock(profile.home.state / "start.lock")
    assert starting.acquire()

    block = profile.chat().ask(QUESTION)
    timeouts = profile.health(lambda health: health.recall_figures())["timeouts"]
    starting.release()

    assert (block, timeouts) == ("", 1)


def test_after_three_failures_recall_stops_waiting_and_then_recovers_by_itself(profile, network):
    chat = profile.chat()
    network.mode = faults.HANG

    blocks = [chat.ask(QUESTION) for _ in range(8)]

    assert blocks == [OUTAGE_NOTICE, *[""] * 7]
    assert len(searches(network)) == 3
    network.mode = faults.PASS
    wait_until(lambda: "celadon" in chat.ask(QUESTION), what="recall to recover")


def test_in_an_outage_tools_give_an_error_and_not_an_empty_list(profile, network):
    chat = profile.chat()
    network.mode = faults.DOWN

    for result in (chat.tool("recall", query="glaze"), chat.tool("knowledge", topic="glaze"), chat.tool("profile")):
        assert list(result) == ["error"]
    assert profile.run("search", "glaze", "--json").status == 1


def test_providers_dropped_without_shutdown_leave_nothing_behind(new_profile, service, monkeypatch):
    monkeypatch.setattr(worker, "IDLE_SECONDS", 0.2)
    profile = new_profile("gateway", url=service.url, recall_deadline=1)

    def in_use():
        gc.collect()
        return threading.active_count(), len(psutil.Process().open_files() + psutil.Process().net_connections())

    threads, descriptors = in_use()
    for number in range(200):
        chat = profile.chat()
        chat.ask("Where are the crates?" if number % 10 == 0 else "Hello")  # Searching is what takes the time.
        chat.finish(f"Crate {number} is packed")
    del chat

    wait_until(lambda: in_use()[0] <= threads and in_use()[1] <= descriptors, what="threads and files to be released")
    assert len(profile.texts()) == 200


def test_a_turn_waits_for_the_disk_once(profile, monkeypatch):
    chat = profile.chat()
    chat.ask("The kiln is booked for Friday")
    writers, writing = [], Database.writing

    def counted(database, **options):
        writers.append(threading.current_thread().name)
        return writing(database, **options)

    monkeypatch.setattr(Database, "writing", counted)
    chat.finish("The kiln is booked for Friday")

    assert len([name for name in writers if not name.startswith("satchel-")]) == 1
    assert "The kiln is booked for Friday" in profile.texts()


def test_a_chat_that_follows_another_at_once_makes_one_request(profile, network):
    def settled():
        return not any(thread.name == "satchel-task" for thread in threading.enumerate())

    profile.chat().ask(QUESTION)
    wait_until(settled)
    network.requests.clear()

    assert "celadon" in profile.chat().ask(QUESTION)

    wait_until(settled)
    assert len([request for request in network.requests if b"max_chars" in request.body]) == 1
