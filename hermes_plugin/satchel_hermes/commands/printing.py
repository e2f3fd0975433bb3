"""Prints memories: as JSON, in full for a program, or laid out for a person at a terminal."""

from argparse import Namespace
from collections.abc import Sequence

from satchel import Memory
from satchel_hermes.commands.arguments import memory_of
from satchel_hermes.memory import Deadline, HomeMemory, Saved
from satchel_hermes.terminal.layout import is_terminal
from satchel_hermes.terminal.output import say, say_memories, tell

_SHORTENING_SECONDS = 3


def printed_ids(memory: HomeMemory, ids: Sequence[str], spaces: Sequence[str]) -> dict[str, str]:
    """What to print for each id. It is short only on a terminal, since a script may keep it or pass it on."""
    if is_terminal():
        return memory.ids.shorten(ids, spaces, Deadline(_SHORTENING_SECONDS))
    memory.ids.note_printed(ids)
    return {each: each for each in ids}


def print_memories(options: Namespace, memories: Sequence[Memory], spaces: Sequence[str], query: str = "") -> None:
    memory = memory_of(options)
    say_memories(
        memories,
        memory.config().zone,
        as_json=getattr(options, "json", False),
        with_space=options.all_spaces,
        ids=printed_ids(memory, [each.id for each in memories], spaces),
        query=query,
    )


def report_write(memory: HomeMemory, done: str, saved: Saved, spaces: Sequence[str]) -> int:
    """Say how far a write got, after a word such as "Stored". Returns the exit status."""
    if saved.state == "refused":
        tell(f"error: The service refused it. {saved.reason} It is kept in `satchel review`.")
        return 1
    shown = printed_ids(memory, [saved.id], spaces)[saved.id]
    say(f"{done} {shown}: {'delivered' if saved.state == 'delivered' else 'queued on disk'}.")
    if saved.state == "queued":
        tell(f"{saved.reason or 'The service has not answered yet.'} It goes with the next chat or `satchel sync`.")
    return 0
