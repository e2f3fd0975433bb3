"""`forget`: a preview, a question, and then the erasure."""

from argparse import Namespace

from satchel.text import keywords
from satchel_hermes.commands.arguments import Subparsers, add_spaces, command, memory_of, spaces_of
from satchel_hermes.errors import UsageError
from satchel_hermes.memory import Deadline
from satchel_hermes.terminal.output import confirm, counted, say, say_memories, tell

_SECONDS = 15


def register(subparsers: Subparsers) -> None:
    examples = ['forget "shed code"', 'forget "shed code" --yes', "forget --id 3f2a…"]
    parser = command(subparsers, "forget", _forget, "Erase memories, after a preview.", *examples)
    parser.add_argument("query", nargs="*", metavar="QUERY", help="words that each memory must hold")
    parser.add_argument("--id", action="append", default=[], help="erase this memory at once; may be repeated")
    parser.add_argument("--yes", action="store_true", help="erase what the query finds without asking")
    add_spaces(parser)


def _forget(options: Namespace) -> int:
    memory, deadline = memory_of(options), Deadline(_SECONDS)
    subject = " ".join(options.query)
    if bool(options.id) == bool(options.query) or not (options.id or keywords(subject)):
        raise UsageError('Give either --id, or a few words of what to forget, such as "shed code". Nothing was erased.')
    spaces = spaces_of(options, deadline)
    if options.id:
        preview = memory.forget.preview_ids(options.id, spaces, deadline)
    else:
        preview = memory.forget.preview(subject, spaces, deadline)
    say_memories(preview.memories, with_space=options.all_spaces)
    failure, how_many = preview.error, counted(len(preview.memories), "memory", "memories")
    if not preview.memories:
        tell(
            "Nothing in the outbox matches." if failure else "No memory holds all of those words. Try `satchel search`."
        )
    elif options.yes or options.id or confirm(f"Erase {how_many} for good?"):
        targets = [(each.id, each.space) for each in preview.memories]
        erasure = memory.forget.erase(targets, subject, Deadline(1 if failure else _SECONDS * 4))
        failure = erasure.error or failure
        say(f"Forgot {counted(len(erasure.ids), 'memory', 'memories')}{' from the outbox' if failure else ''}.")
        if preview.may_have_more:
            tell("There may be more. Run the command again.")
        for place in memory.forget.still_in_hermes(subject, preview.memories):
            tell(place)
        for copy in memory.forget.damaged_copies():
            tell(f"The damaged outbox may still hold it. Delete {copy}* to be sure.")
    else:
        tell(f"Nothing was erased. Add --yes to erase {how_many}.")
    if failure:
        tell(f"error: {memory.forget.explain(failure)} {memory.explain(failure)}")
    return 1 if failure else 0
