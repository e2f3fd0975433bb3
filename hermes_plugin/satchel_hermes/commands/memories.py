"""`search`, `list`, `store`, `forget` and `recall`."""

import sys
from argparse import Namespace
from typing import get_args

from satchel import Capability, Origin, SatchelError
from satchel.models import MAX_BATCH, MAX_SPACES, MAX_TEXT, Listing, MemoryType, Query
from satchel.text import keywords
from satchel_hermes.commands.arguments import Subparsers, add_json, add_spaces, command, runtime_of, whole_number
from satchel_hermes.commands.output import confirm, counted, say, say_memories, tell
from satchel_hermes.errors import UsageError
from satchel_hermes.home.files import encoding_of
from satchel_hermes.reading.browsing import browse, every_space
from satchel_hermes.reading.recall import recall
from satchel_hermes.runtime import Runtime
from satchel_hermes.service.connection import Deadline
from satchel_hermes.spaces import OWNER
from satchel_hermes.writing import forgetting, saving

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

    examples = ['forget "shed code"', 'forget "shed code" --yes', "forget --id 3f2a…"]
    parser = command(subparsers, "forget", _forget, "Erase memories, after a preview.", *examples)
    parser.add_argument("query", nargs="*", metavar="QUERY", help="words that each memory must hold")
    parser.add_argument("--id", action="append", default=[], help="erase this memory at once; may be repeated")
    parser.add_argument("--yes", action="store_true", help="erase what the query finds without asking")
    add_spaces(parser)

    summary = "Print the block that Hermes would be shown for a message."
    parser = command(subparsers, "recall", _recall, summary, 'recall "plan the next firing"')
    parser.add_argument("message", nargs="+", metavar="MESSAGE", help="a message or a task")


def spaces_of(runtime: Runtime, options: Namespace, deadline: Deadline) -> list[str]:
    seen = {caller.identity: caller.space for caller in runtime.callers.all()}
    if (options.space or options.all_spaces) and not runtime.config().can(Capability.SPACES):
        raise UsageError(f"{runtime.config().service_title} has no spaces. Leave out --space and --all-spaces.")
    if options.space:
        return [seen.get(options.space, options.space)]
    if options.all_spaces:
        every = every_space(runtime, deadline)
        if len(every) > MAX_SPACES:
            raise UsageError(f"This profile has more than {MAX_SPACES} spaces. Name one with --space.")
        return every
    return list(runtime.reach(OWNER).reads)


def _search(options: Namespace) -> int:
    runtime, deadline = runtime_of(options), Deadline(_SECONDS)
    text = runtime.reader.query_text(" ".join(options.query))
    if not text:
        raise UsageError("The query is blank. Give a word or two, or use `satchel list`.")
    spaces = spaces_of(runtime, options, deadline)
    found = runtime.reader.search(Query(text=text, spaces=spaces, limit=min(options.limit, 200)), deadline)
    if found.matches or not found.error:
        say_memories(found.matches, as_json=options.json, with_space=options.all_spaces)
    if found.error:
        return _only_queued(runtime, found.error)
    if not found.matches:
        tell("Nothing found.")
    return 0


def _list(options: Namespace) -> int:
    runtime, deadline = runtime_of(options), Deadline(_SECONDS)
    listing = Listing(spaces=spaces_of(runtime, options, deadline), page_size=min(options.limit + 1, MAX_BATCH))
    pages = [browse(runtime, listing, deadline)]
    while (cursor := pages[-1].next_cursor) and sum(len(page.memories) for page in pages) <= options.limit:
        pages.append(browse(runtime, listing.model_copy(update={"cursor": cursor}), Deadline(_SECONDS)))
    unique = {(memory.id, memory.space): memory for page in pages for memory in page.memories}
    failure = pages[-1].error
    memories = sorted(unique.values(), key=lambda memory: memory.said_at, reverse=True)
    if memories or not failure:
        say_memories(memories[: options.limit], as_json=options.json, with_space=options.all_spaces)
    if failure:
        return _only_queued(runtime, failure)
    if len(memories) > options.limit or cursor:
        tell(f"These are the newest {options.limit}. Raise --limit for more.")
    elif not memories:
        tell("Nothing is in that space. `--all-spaces` shows them all." if options.space else "No memories yet.")
    return 0


def _store(options: Namespace) -> int:
    runtime = runtime_of(options)
    text = " ".join(options.text)
    if text == "-":
        content = sys.stdin.buffer.read(MAX_TEXT * 4 + 4)
        try:
            text = content.decode(encoding_of(content)).replace("\r\n", "\n")
        except UnicodeDecodeError:
            raise UsageError(f"Give UTF-8 text of at most {MAX_TEXT:,} characters. Nothing was stored.") from None
    text = text.strip()
    if not text or len(text) > MAX_TEXT:
        raise UsageError(f"Give between 1 and {MAX_TEXT:,} characters. `satchel import` takes longer files.")
    fields = {"type": options.type, "pinned": options.pin, "tags": options.tag, "origin": Origin(kind="cli")}
    memory = runtime.writer.compose(text, space=runtime.reach(OWNER).saves_to, **fields)
    if memory.text != text:
        tell("It held a secret or unprintable characters, which were left out.")
    saved = saving.save(runtime, memory, "person", _SECONDS)
    if saved.state == "refused":
        tell(f"error: The service refused it. {saved.reason} It is kept in `satchel review`.")
        return 1
    say(f"Stored {saved.id}: delivered." if saved.state == "delivered" else f"Stored {saved.id}: queued on disk.")
    if saved.state == "queued":
        tell(f"{saved.reason or 'The service has not answered yet.'} It goes with the next chat or `satchel sync`.")
    return 0


def _forget(options: Namespace) -> int:
    runtime, deadline = runtime_of(options), Deadline(_SECONDS)
    subject = " ".join(options.query)
    if bool(options.id) == bool(options.query) or not (options.id or keywords(subject)):
        raise UsageError('Give either --id, or a few words of what to forget, such as "shed code". Nothing was erased.')
    spaces = spaces_of(runtime, options, deadline)
    if options.id:
        preview = forgetting.preview_ids(runtime, options.id, spaces, deadline)
    else:
        preview = forgetting.preview(runtime, subject, spaces, deadline)
    say_memories(preview.memories, with_space=options.all_spaces)
    failure, how_many = preview.error, counted(len(preview.memories), "memory", "memories")
    if not preview.memories:
        tell(
            "Nothing in the outbox matches." if failure else "No memory holds all of those words. Try `satchel search`."
        )
    elif options.yes or options.id or confirm(f"Erase {how_many} for good?"):
        targets = [(memory.id, memory.space) for memory in preview.memories]
        erasure = forgetting.erase(runtime, targets, subject, Deadline(1 if failure else _SECONDS * 4))
        failure = erasure.error or failure
        say(f"Forgot {counted(len(erasure.ids), 'memory', 'memories')}{' from the outbox' if failure else ''}.")
        if preview.may_have_more:
            tell("There may be more. Run the command again.")
        for place in forgetting.still_in_hermes(runtime, subject, preview.memories):
            tell(place)
        for copy in runtime.database.damaged_copies():
            tell(f"The damaged outbox may still hold it. Delete {copy}* to be sure.")
    else:
        tell(f"Nothing was erased. Add --yes to erase {how_many}.")
    if failure:
        tell(f"error: {forgetting.unfinished(failure)} {runtime.connection.explain(failure)}")
    return 1 if failure else 0


def _recall(options: Namespace) -> int:
    runtime = runtime_of(options)
    if runtime.pause.is_on():
        tell("Memory is paused. `satchel resume` turns it back on.")
        return 0
    recalled = recall(runtime, " ".join(options.message), runtime.reach(OWNER).reads, deadline=Deadline(_SECONDS))
    if recalled.block:
        say(recalled.block)
    return _only_queued(runtime, recalled.error) if recalled.error else 0


def _only_queued(runtime: Runtime, error: SatchelError) -> int:
    tell(f"error: {runtime.connection.explain(error)} Only the outbox could be read.")
    return 1
