"""`search`, `list`, `store` and `recall`."""

from argparse import Namespace
from typing import Any, get_args

from satchel import Capability, Origin
from satchel.models import MAX_BATCH, MemoryType
from satchel_hermes.commands import dates, text_input
from satchel_hermes.commands.arguments import (
    Subparsers,
    add_json,
    add_spaces,
    command,
    memory_of,
    not_blank,
    spaces_of,
    whole_number,
)
from satchel_hermes.commands.printing import print_memories, report_write
from satchel_hermes.errors import UsageError
from satchel_hermes.hermes.rehearsal import rehearse
from satchel_hermes.memory import Deadline
from satchel_hermes.screen.screening import screened
from satchel_hermes.spaces import OWNER
from satchel_hermes.terminal.output import say, tell

_SECONDS = 15
_LIMIT = whole_number(1, 1_000_000)


def register(subparsers: Subparsers) -> None:
    examples = ['search "kiln day"', "search glaze --since 2026-03", "search nas-07 --json"]
    parser = command(subparsers, "search", _search, "Search your memories.", *examples)
    parser.add_argument("query", nargs="+", metavar="QUERY", help="words or a question")
    parser.add_argument("--limit", type=_LIMIT, default=10, metavar="N", help="the most to show (10; at most 200)")
    dates.add_filters(parser)
    add_spaces(parser)
    add_json(parser)

    examples = ["list", "list --since yesterday", "list --limit 500 --json"]
    parser = command(subparsers, "list", _list, "List memories, newest first.", *examples)
    parser.add_argument("--limit", type=_LIMIT, default=50, metavar="N", help="the most to show (50)")
    dates.add_filters(parser)
    add_spaces(parser)
    add_json(parser)

    examples = ['store "The kiln fires on Thursdays"', 'store "Answer briefly" --type preference --pin']
    parser = command(subparsers, "store", _store, "Remember something.", *examples)
    parser.add_argument("text", nargs="+", metavar="TEXT", help="what to remember, or - to read it from standard input")
    parser.add_argument("--type", type=str.lower, choices=get_args(MemoryType), default="fact", help="its kind (fact)")
    parser.add_argument("--pin", action="store_true", help="show it to the model in every chat")
    parser.add_argument(
        "--tag", type=not_blank, action="append", default=[], metavar="T", help="a tag; may be repeated"
    )

    summary = "Print the block that Hermes would be shown for a message."
    parser = command(subparsers, "recall", _recall, summary, 'recall "plan the next firing"')
    parser.add_argument("message", nargs="+", metavar="MESSAGE", help="a message or a task")


def _search(options: Namespace) -> int:
    memory, deadline = memory_of(options), Deadline(_SECONDS)
    text = " ".join(options.query)
    if not text.strip():
        raise UsageError("The query is blank. Give a word or two, or use `satchel list`.")
    config = memory.config()
    filters, spaces = _filters_and_spaces(options, deadline)
    found = memory.search(text, deadline, spaces=spaces, limit=min(options.limit, MAX_BATCH), **filters)
    if found.matches or not found.error:
        print_memories(options, found.matches, spaces, text)
    if found.error:
        return _only_queued(memory.explain(found.error))
    if not found.matches:
        tell("Nothing found in that chat or period." if filters else "Nothing found.")
    if options.session and not config.can(Capability.LIST):
        tell(f"{config.service_title} cannot list a chat, so --session may miss some of it.")
    return 0


def _list(options: Namespace) -> int:
    memory, deadline = memory_of(options), Deadline(_SECONDS)
    filters, spaces = _filters_and_spaces(options, deadline)
    page_size = min(options.limit + 1, MAX_BATCH)  # One over the limit tells whether there are more.
    page = memory.list(deadline, spaces=spaces, page_size=page_size, **filters)
    listed = list(page.memories)
    further_pages = options.limit // page_size
    for _ in range(further_pages):
        if not page.next_cursor:
            break
        page = memory.list(Deadline(_SECONDS), spaces=spaces, cursor=page.next_cursor, page_size=page_size, **filters)
        listed += page.memories
    unique = {(each.id, each.space): each for each in listed}
    memories = sorted(unique.values(), key=lambda each: each.said_at, reverse=True)
    if memories or not page.error:
        print_memories(options, memories[: options.limit], spaces)
    if page.error:
        return _only_queued(memory.explain(page.error))
    if len(memories) > options.limit or page.next_cursor:
        tell(f"These are the newest {options.limit}. Raise --limit for more.")
    elif not memories and filters:
        tell("No memory is from that chat or period.")
    elif not memories:
        tell("Nothing is in that space. `--all-spaces` shows them all." if options.space else "No memories yet.")
    return 0


def _filters_and_spaces(options: Namespace, deadline: Deadline) -> tuple[dict[str, Any], list[str]]:
    memory = memory_of(options)
    filters, spaces = dates.filters_of(options, memory.config().zone), spaces_of(options, deadline)
    if options.session:
        filters["session"] = memory.ids.resolve_chat(options.session, spaces, Deadline(deadline.left() / 2))
    return filters, spaces


def _store(options: Namespace) -> int:
    memory = memory_of(options)
    text, visible = text_input.given(options.text), memory.access.visible_to(OWNER)
    fields = {"type": options.type, "pinned": options.pin, "tags": options.tag, "origin": Origin(kind="cli")}
    saved = memory.store(text, "person", _SECONDS, space=visible.saves_to, **fields)
    if screened(text, memory.config()) != text:
        tell("It held a secret or unprintable characters, which were left out.")
    return report_write(memory, "Stored", saved, visible.reads)


def _recall(options: Namespace) -> int:
    memory = memory_of(options)
    if memory.pause.is_on():
        tell("Memory is paused. `satchel resume` turns it back on.")
        return 0
    recalled = rehearse(memory, " ".join(options.message), _SECONDS)
    if recalled.block:
        say(recalled.block)
    return _only_queued(memory.explain(recalled.error)) if recalled.error else 0


def _only_queued(failure: str) -> int:
    tell(f"error: {failure} Only the outbox could be read.")
    return 1
