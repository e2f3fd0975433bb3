import os
import time

import pytest

HOUR = 3600


def write_as_released(profile, began, ends, written):
    path = profile.home.state / "pause"
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"{began} {ends}\n")
    os.utime(path, (written, written))


def test_turns_are_stored_after_resume_though_the_clock_goes_back(profile, time_machine):
    chat = profile.chat()
    profile.ok("pause")
    profile.ok("resume")

    time_machine.move_to(time.time() - HOUR)
    chat.turn("My tent is green")

    assert profile.texts() == ["My tent is green"]
    assert not profile.status()["paused"]


@pytest.mark.parametrize("jump", [-2 * HOUR, 2 * HOUR])
def test_a_timed_pause_holds_whatever_the_clock_does(profile, time_machine, jump):
    profile.ok("pause", "--for", "1h30m")

    time_machine.move_to(time.time() + jump)
    profile.chat().turn("Testing with the word quince")
    profile.chat().builtin(action="add", content="Likes quince", hook=False)

    assert profile.texts() == []
    assert profile.memory.pause.until() == pytest.approx(time.time() + 1.5 * HOUR, abs=120)


def test_a_timed_pause_ends_by_itself_though_the_clock_goes_back(profile, time_machine):
    profile.ok("pause", "--for", "0.2s")

    time_machine.move_to(time.time() - HOUR)
    time.sleep(0.2)

    assert not profile.memory.pause.is_on()
    assert profile.run("pause", "--for", "soon").status == 2


def test_a_turn_that_a_pause_fell_into_is_left_out_though_the_clock_goes_back(profile, time_machine):
    chat = profile.chat()
    chat.ask("Testing with the word quince")

    time_machine.move_to(time.time() - HOUR)
    profile.ok("pause")
    profile.ok("resume")
    chat.finish("Testing with the word quince")

    assert profile.texts() == []


@pytest.mark.parametrize(
    ("ends", "written", "is_on"),
    [(float("inf"), -60, True), (HOUR, -60, True), (-30, -60, False), (HOUR, HOUR, False)],
    ids=["until resumed", "timed", "run out", "resumed before the clock went back"],
)
def test_a_pause_file_of_the_released_version_is_read(profile, ends, written, is_on):
    profile.ok("pause")
    profile.ok("resume")
    now = time.time()

    write_as_released(profile, now - 60, now + ends, now + written)

    assert profile.status()["paused"] is is_on
