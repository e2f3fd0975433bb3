"""`search`, `list`, `store` and `recall`."""

import sys
from argparse import Namespace
from typing import get_args

from satchel import Origin
from satchel.models import MAX_BATCH, MAX_TEXT, MemoryType
from satchel_hermes.commands.arguments import (
    Subparsers,
    add_json,
    add_spaces,
    command,
    memory_of,
    spaces_of,
    whole_number,
)
from satchel_hermes.errors import UsageError
from satchel_hermes.hermes.wrappers import spoken
from satchel_hermes.home.files import decode
from satchel_hermes.memory import Deadline
from satchel_hermes.screen.screening import screened
from satchel_hermes.spaces import OWNER
from satchel_hermes.terminal.output import say, say_memories, tell

_SECONDS = 15
_LIMIT = whole_number(1, 1_000_000)


def register(subparsers: Subparsers) -> None:
    parser = command(
        subparsers, "search", _search, "Search your memories.", 'search "kiln day"', "search nas-07 --json"
    )
    parser.add_argument("query", nargs="+", metavar="QUERY", help="words or a question")
    parser.add_argument("--limit", type=_LIMIT, default=10, metavar="N", help="the most to show (10; at most 200)")
    add_spaces(parser)
    add_json(parser)

    parser = command(subparsers, "list", _list, "List memories, newest first.", "list", "list --limit 500 --json")
    parser.add_argument("--limit", type=_LIMIT, default=50, metavar="N", help="the most to show (50)")
    add_spaces(parser)
    add_json(parser)

    examples = ['store "The kiln fires on Thursdays"', 'store "Answer briefly" --type preference --pin']
    parser = command(subparsers, "store", _store, "Remember something.", *examples)
    parser.add_argument("text", nargs="+", metavar="TEXT", help="what to remember, or - to read it from standard input")
    parser.add_argument("--type", type=str.lower, choices=get_args(MemoryType), default="fact", help="its kind (fact)")
    parser.add_argument("--pin", action="store_true", help="show it to the model in every chat")
    parser.add_argument("--tag", action="append", default=[], metavar="T", help="a tag; may be repeated")

    summary = "Print the block that Hermes would be shown for a message."
    parser = command(subparsers, "recall", _recall, summary, 'recall "plan the next firing"')
    parser.add_argument("message", nargs="+", metavar="MESSAGE", help="a message or a task")


def _search(options: Namespace) -> int:
    memory, deadline = memory_of(options), Deadline(_SECONDS)
    text = " ".join(options.query)
    if not text.strip():
        raise UsageError("The query is blank. Give a word or two, or use `satchel list`.")
    found = memory.search(text, deadline, spaces=spaces_of(options, deadline), limit=min(options.limit, MAX_BATCH))
    if found.matches or not found.error:
        say_memories(found.matches, memory.config().zone, as_json=options.json, with_space=options.all_spaces)
    if found.error:
        return _only_queued(memory.explain(found.error))
    if not found.matches:
        tell("Nothing found.")
    return 0


def _list(options: Namespace) -> int:
    memory, deadline = memory_of(options), Deadline(_SECONDS)
    spaces, page_size = spaces_of(options, deadline), min(options.limit + 1, MAX_BATCH)
    page = memory.list(deadline, spaces=spaces, page_size=page_size)
    listed = list(page.memories)
    for _ in range(options.limit // page_size):
        if not page.next_cursor:
            break
        page = memory.list(Deadline(_SECONDS), spaces=spaces, cursor=page.next_cursor, page_size=page_size)
        listed += page.memories
    unique = {(each.id, each.space): each for each in listed}
    memories = sorted(unique.values(), key=lambda each: each.said_at, reverse=True)
    if memories or not page.error:
        say_memories(
            memories[: options.limit], memory.config().zone, as_json=options.json, with_space=options.all_spaces
        )
    if page.error:
        return _only_queued(memory.explain(page.error))
    if len(memories) > options.limit or page.next_cursor:
        tell(f"These are the newest {options.limit}. Raise --limit for more.")
    elif not memories:
        tell("Nothing is in that space. `--all-spaces` shows them all." if options.space else "No memories yet.")
    return 0


def _store(options: Namespace) -> int:
    memory = memory_of(options)
    text = _standard_input() if options.text == ["-"] else " ".join(options.text)
    text = text.strip()
    if not text or len(text) > MAX_TEXT:
        raise UsageError(f"Give between 1 and {MAX_TEXT:,} characters. `satchel import` takes longer files.")
    fields = {"type": options.type, "pinned": options.pin, "tags": options.tag, "origin": Origin(kind="cli")}
    saved = memory.store(text, "person", _SECONDS, space=memory.access.visible_to(OWNER).saves_to, **fields)
    if screened(text, memory.config()) != text:
        tell("It held a secret or unprintable characters, which were left out.")
    if saved.state == "refused":
        tell(f"error: The service refused it. {saved.reason} It is kept in `satchel review`.")
        return 1
    say(f"Stored {saved.id}: delivered." if saved.state == "delivered" else f"Stored {saved.id}: queued on disk.")
    if saved.state == "queued":
        tell(f"{saved.reason or 'The service has not answered yet.'} It goes with the next chat or `satchel sync`.")
    return 0


def _standard_input() -> str:
    text = decode(sys.stdin.buffer.read(MAX_TEXT * 4 + 4))
    if text is None:
        raise UsageError(f"Give UTF-8 text of at most {MAX_TEXT:,} characters. Nothing was stored.")
    return text.replace("\r\n", "\n")


def _recall(options: Namespace) -> int:
    memory = memory_of(options)
    if memory.pause.is_on():
        tell("Memory is paused. `satchel resume` turns it back on.")
        return 0
    message = spoken(" ".join(options.message))
    recalled = memory.recall.preview(message, memory.access.visible_to(OWNER), _SECONDS)
    if recalled.block:
        say(recalled.block)
    return _only_queued(memory.explain(recalled.error)) if recalled.error else 0


def _only_queued(failure: str) -> int:
    tell(f"error: {failure} Only the outbox could be read.")
    return 1
