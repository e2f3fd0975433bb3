"""Results go to stdout and everything else to stderr. No text reaches the terminal with its control characters."""

import getpass
import json
import sys
import textwrap
import time
from collections.abc import Mapping, Sequence
from datetime import tzinfo
from typing import TextIO

from satchel import Memory
from satchel.text import keywords
from satchel_hermes.screen.defuse import printable
from satchel_hermes.screen.labels import date_of, plain_tags, source_of
from satchel_hermes.terminal import layout

_LONGEST_SHOWN = 400
_INDENT = "    "
_HEADING_GOES_ON = "      "  # Deeper than the text, so that it is taken neither for that nor for an id.


def say(text: str = "") -> None:
    _write(text, sys.stdout)


def tell(text: str = "") -> None:
    _write(text, sys.stderr)


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2), flush=True)


def say_memories(
    memories: Sequence[Memory],
    zone: tzinfo | None,
    *,
    as_json: bool = False,
    with_space: bool = False,
    ids: Mapping[str, str] | None = None,
    query: str = "",
) -> None:
    """`ids` has what to print in place of each id, and `query` is what the memories were found by."""
    if as_json:
        say_json([memory.model_dump(mode="json") for memory in memories])
        return
    for memory in memories:
        shown_id = ids[memory.id] if ids else memory.id
        say_wrapped(f"{shown_id}  {label_of(memory, zone, with_space=with_space)}", memory.text, query=query)


def label_of(memory: Memory, zone: tzinfo | None, *, with_space: bool = False, with_time: bool = False) -> str:
    when = date_of(memory.said_at, zone)
    if with_time and memory.said_at.year > 1970:  # Windows knows no earlier time zones.
        when += f" {memory.said_at.astimezone(zone):%H:%M}"
    notes = [when, memory.type, source_of(memory)]
    notes += [f"#{tag}" for tag in plain_tags(memory.tags)]
    if memory.pinned:
        notes.append("pinned")
    if memory.status != "active":
        notes.append(memory.status)
    if with_space:
        notes.append(memory.space)
    return ", ".join(notes)


def say_wrapped(heading: str, text: str, *, query: str = "", whole: bool = False) -> None:
    """Print a heading, and under it `text` or its passage that best matches `query`."""
    wanted = keywords(query)
    shown = printable(text) if whole else layout.passage(printable(text), wanted, _LONGEST_SHOWN)
    if not layout.is_terminal():
        say(f"{heading}\n{textwrap.indent(shown, _INDENT)}")
        return
    for line in printable(heading).split("\n"):
        say("\n".join(layout.hanging(line, layout.columns(), _HEADING_GOES_ON)))
    lines = layout.wrapped(shown, layout.columns() - len(_INDENT))
    _print("\n".join(_INDENT + layout.highlighted(line, wanted) for line in lines), sys.stdout)


def confirm(question: str) -> bool:
    """Ask a question of yes or no. The answer is no when there is nobody to ask."""
    return (ask(f"{question} [y/N]") or "").lower() in ("y", "yes")


def ask(question: str, *, is_optional: bool = False) -> str | None:
    if not is_interactive():
        return None
    print(question, end=" ", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not (line or is_optional):
        raise KeyboardInterrupt  # Ctrl-D is no answer, and must not be taken for Enter.
    return line.strip()


def ask_hidden(prompt: str) -> str | None:
    try:
        return getpass.getpass(prompt) if is_interactive() else None
    except EOFError:
        raise KeyboardInterrupt from None


def is_interactive() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    if sys.platform == "win32":  # There NUL passes for a terminal, and a hidden prompt would wait for ever.
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(0))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return True


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def duration(seconds: float) -> str:
    for size, unit in ((86_400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= size:
            return counted(round(seconds / size), unit)
    return counted(max(0, round(seconds)), "second")


def ago(moment: float | None) -> str:
    return "never" if moment is None else f"{duration(time.time() - moment)} ago"


def _write(text: str, stream: TextIO | None) -> None:
    _print(printable(text), stream)


def _print(text: str, stream: TextIO | None) -> None:
    if stream is None:  # It was closed, as by `>&-`.
        return
    encoding = stream.encoding or "utf-8"  # A console that lacks a character shows a stand-in, not a traceback.
    print(text.encode(encoding, "replace").decode(encoding), file=stream, flush=True)
