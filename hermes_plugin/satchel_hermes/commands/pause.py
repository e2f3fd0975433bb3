"""`pause` and `resume`."""

import re
from argparse import ArgumentTypeError, Namespace
from contextlib import suppress

from satchel_hermes.commands.arguments import Subparsers, command, home_of
from satchel_hermes.errors import OutboxError
from satchel_hermes.memory import INDEFINITELY, Mirror, memory_for
from satchel_hermes.terminal.output import counted, say, tell

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86_400}
_PART = r"(\d{1,6}(?:\.\d+)?) ?(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)(?![a-z]) ?"


def register(subparsers: Subparsers) -> None:
    summary = "Stop chats from recalling and remembering, running ones too."
    parser = command(subparsers, "pause", _pause, summary, "pause", "pause --for 90m")
    parser.add_argument(
        "--for", dest="seconds", type=_seconds, default=INDEFINITELY, metavar="DURATION", help="such as 30m, 2h or 1d"
    )
    command(subparsers, "resume", _resume, "End a pause.", "resume")


def _pause(options: Namespace) -> int:
    memory = memory_for(home_of(options))  # Chats outlive a slip in the settings, so this must too.
    _catch_up(memory.mirror)
    memory.pause.begin(options.seconds)
    how_long = "until `satchel resume`" if memory.pause.until() == INDEFINITELY else f"for {_in_full(options.seconds)}"
    say(f"Memory is paused {how_long}.")
    tell("Hermes still keeps its own transcript and its built-in memory.")
    return 0


def _resume(options: Namespace) -> int:
    memory = memory_for(home_of(options))
    was_paused = memory.pause.is_on()
    _catch_up(memory.mirror)
    memory.pause.end()
    say("Memory is on again." if was_paused else "Memory was not paused.")
    return 0


def _catch_up(mirror: Mirror) -> None:
    """Mirror the built-in entries now, so that each counts on its own side of the pause."""
    with suppress(OutboxError):  # A full disk must not keep anyone from pausing.
        mirror.catch_up()


def _in_full(seconds: float) -> str:
    """As in "1 hour 30 minutes". Rounded, it would promise a longer pause than was asked for."""
    parts, left = [], round(seconds)
    for unit in ("day", "hour", "minute", "second"):
        count, left = divmod(left, _UNITS[unit[0]])
        if count:
            parts.append(counted(count, unit))
    return " ".join(parts) or "0 seconds"


def _seconds(text: str) -> float:
    text = text.strip().lower()
    if not re.fullmatch(f"(?:{_PART})+", text):
        raise ArgumentTypeError("give a number and a unit, such as 30m, 2h or 1d")
    return sum(float(number) * _UNITS[unit[0]] for number, unit in re.findall(_PART, text))
