"""`forget`: a preview, a question, and then the erasure."""

import re
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from datetime import tzinfo

from satchel import Memory, NotFoundError, SatchelError
from satchel.models import MAX_BATCH
from satchel_hermes.commands import dates
from satchel_hermes.commands.arguments import Subparsers, add_spaces, command, memory_of, not_blank, spaces_of
from satchel_hermes.commands.printing import print_memories
from satchel_hermes.commands.unknown_ids import explain_unknown_id
from satchel_hermes.errors import UnknownIdError, UsageError
from satchel_hermes.home.files import expanded
from satchel_hermes.memory import Deadline, Preview, Selection, leaves_no_doubt
from satchel_hermes.screen.labels import date_of, source_of
from satchel_hermes.screen.screening import screened_memory
from satchel_hermes.terminal.output import confirm, counted, is_interactive, say, tell

_SECONDS = 15
_ERASE_SECONDS = 60
_MOST_SPACES_SHOWN = 20
_MOST_CHATS_SHOWN = 5
_LIKE_AN_ID = re.compile(r"(?:[a-z]+-)*[0-9a-f]{8,}(?:-\d+)?")
_FILTERS = "--session, --since, --until, --tag or --imported"


def register(subparsers: Subparsers) -> None:
    examples = [
        'forget "shed code"',
        'forget "shed code" --yes',
        "forget --id 3f2a9c1e",
        "forget --everything --space telegram:101",
        "forget --everything --since 2026-03 --until yesterday",
        "forget --everything --imported ~/wiki",
    ]
    parser = command(subparsers, "forget", _run, "Erase memories, after a preview.", *examples)
    parser.add_argument("query", nargs="*", metavar="QUERY", help="words that each memory must hold")
    parser.add_argument(
        "--id", action="append", default=[], help="erase this memory at once, by its id or its start; may be repeated"
    )
    parser.add_argument("--yes", action="store_true", help="erase what is found without asking")
    add_spaces(parser)
    bulk = parser.add_argument_group("in bulk")
    bulk.add_argument("--everything", action="store_true", help="all that meets --space and each filter below")
    dates.add_filters(bulk)
    bulk.add_argument("--tag", type=not_blank, action="append", default=[], metavar="T", help="with this tag")
    bulk.add_argument("--imported", type=not_blank, metavar="PATH", help="what `satchel import PATH` brought in")


def _run(options: Namespace) -> int:
    return _ForgetCommand(options).run()


class _ForgetCommand:
    def __init__(self, options: Namespace) -> None:
        self._options = options
        self._subject = " ".join(options.query)
        self._ids: list[str] = []  # What those given with --id stand for.
        zone = memory_of(options).config().zone if options.since or options.until else None
        self._selection = Selection(
            session=options.session,
            since=dates.start_of(options.since, zone) if options.since else None,
            until=dates.end_of(options.until, zone) if options.until else None,
            tags=tuple(options.tag),
            imported_from=expanded(options.imported) if options.imported else None,
        )
        self._check_usage()
        self._memory = memory_of(options)
        # An import may have filled anyone's space.
        self._spaces = spaces_of(options, Deadline(_SECONDS), all_by_default=bool(options.imported))

    def run(self) -> int:
        preview = self._preview()
        self._show(preview.memories)
        how_many = _memories(len(preview.memories))
        failure = preview.error
        if not preview.memories:
            tell("Nothing in the outbox matches." if failure else self._no_match())
        elif self._options.yes or self._ids_leave_no_doubt() or confirm(f"Erase {how_many} for good?"):
            return self._erase(preview)
        else:
            tell(f"Nothing was erased. Add --yes to erase {how_many}.")
        return self._exit_status(failure, erased_in_service=False)

    def _ids_leave_no_doubt(self) -> bool:
        return bool(self._ids) and all(map(leaves_no_doubt, self._options.id, self._ids))

    def _refuse_doubtful_ids(self) -> None:
        """Only a person may say that a doubtful id is meant. A script must hear that there is no such memory."""
        if is_interactive() and not self._options.yes:
            return
        for typed, whole in zip(self._options.id, self._ids, strict=True):
            if not leaves_no_doubt(typed, whole):
                raise NotFoundError(
                    f"No memory has the id {typed}. If you mean {whole}, give that. Nothing was erased."
                )

    def _check_usage(self) -> None:
        options, selection = self._options, self._selection
        has_filter = selection != Selection()
        ways_to_choose = [way for way in (options.query, options.id, options.everything) if way]
        if has_filter and not ways_to_choose:
            problem = "Add --everything to erase all that meets those filters."
        elif len(ways_to_choose) != 1:
            problem = 'Give a few words of what to forget, such as "shed code", or --id, or --everything with a filter.'
        elif has_filter and not options.everything:
            problem = f"{_FILTERS} goes with --everything, and not with words or --id."
        elif options.everything and not (has_filter or options.space):
            problem = f"--everything needs a filter: --space, {_FILTERS}."
        elif selection.since and selection.until and selection.since >= selection.until:
            problem = "--since must come before --until."
        else:
            return
        raise UsageError(f"{problem} Nothing was erased.")

    def _preview(self) -> Preview:
        forget, deadline = self._memory.forget, Deadline(_SECONDS)
        if self._options.everything:
            return forget.preview_all(self._selection, self._spaces, deadline)
        if self._options.id:
            self._ids = self._memory.ids.resolve(self._options.id, self._spaces, deadline)
            self._refuse_doubtful_ids()
            return self._preview_ids(deadline)
        return forget.preview(self._subject, self._spaces, deadline)

    def _preview_ids(self, deadline: Deadline) -> Preview:
        try:
            return self._memory.forget.preview_ids(self._ids, self._spaces, deadline)
        except UnknownIdError as error:
            raise NotFoundError(f"{explain_unknown_id(self._options, error.memory_id)} Nothing was erased.") from error

    def _show(self, memories: Sequence[Memory]) -> None:
        config = self._memory.config()
        if not self._options.everything:
            # One may hold the very secret that is being erased.
            shown = [screened_memory(each, config) for each in memories[:MAX_BATCH]]
            print_memories(self._options, shown, self._spaces, self._subject)
        if memories and (self._options.everything or len(memories) > MAX_BATCH):
            _say_counts(memories, config.zone)

    def _no_match(self) -> str:
        if _LIKE_AN_ID.fullmatch(self._subject):
            return "No memory holds that word. If it is an id, put --id before it."
        if not self._options.everything:
            return "No memory holds all of those words. Try `satchel search`."
        if self._options.imported:
            return (
                "No memory is known to be from that path. Give the one that `satchel import` was given on this machine."
            )
        if longer := self._longer_chat_ids():
            shown = ", ".join(longer[:_MOST_CHATS_SHOWN]) + (" and others" if len(longer) > _MOST_CHATS_SHOWN else "")
            return f"To forget a chat, give its whole id. These begin so: {shown}"
        if self._options.space or self._options.all_spaces:
            return "No memory matches."
        return "None of your own memories matches. --all-spaces looks at other people's too."

    def _longer_chat_ids(self) -> list[str]:
        """They are only offered. Run twice, `--session chat-1 --yes` must not go on to erase `chat-10`."""
        typed = self._options.session
        found = self._memory.ids.chats_starting(typed, self._spaces, Deadline(_SECONDS)) if typed else []
        return [session for session in found if session != typed]

    def _erase(self, preview: Preview) -> int:
        forget = self._memory.forget
        previewed, count = [], 0
        while True:
            deadline = Deadline(1 if preview.error else _ERASE_SECONDS)
            erasure = forget.erase(preview.targets, self._subject, deadline)
            previewed += preview.memories
            count += len(erasure.ids)
            failure = preview.error or erasure.error
            if failure or not (preview.may_have_more and erasure.ids and self._options.yes):
                break
            preview = self._preview()  # Its search gives only so many at a time.
            self._show(preview.memories)

        unsent_only = failure is not None and not erasure.reached_service and count == len(erasure.ids)
        say(f"Forgot {_memories(count)}{' from the outbox' if unsent_only else ''}.")
        if preview.may_have_more:
            title = self._memory.config().service_title
            tell(f"{title} cannot list its memories, so there may be more. Run the command again.")
        if self._options.everything and self._selection == Selection() and not failure:
            forget.drop_name(self._spaces[0])
        for place in (*forget.still_in_hermes(self._subject, previewed), *forget.out_of_reach()):
            tell(place)
        return self._exit_status(failure, erased_in_service=not unsent_only)

    def _exit_status(self, failure: SatchelError | None, *, erased_in_service: bool) -> int:
        if failure is None:
            return 0
        if erased_in_service:
            meaning = "The service stopped part-way; run the command again to erase the rest."
        else:
            meaning = self._memory.forget.explain(failure)
        tell(f"error: {meaning} {self._memory.explain(failure)}")
        return 1


def _say_counts(memories: Sequence[Memory], zone: tzinfo | None) -> None:
    first = min(memories, key=lambda memory: memory.said_at)
    last = max(memories, key=lambda memory: memory.said_at)
    say(f"{_memories(len(memories))}, from {date_of(first.said_at, zone)} to {date_of(last.said_at, zone)}:")
    spaces = Counter(memory.space for memory in memories)
    for space, count in spaces.most_common(_MOST_SPACES_SHOWN):
        say(f"  {count:>7,} in {space}")
    if len(spaces) > _MOST_SPACES_SHOWN:
        say(f"  and the rest in {counted(len(spaces) - _MOST_SPACES_SHOWN, 'other space')}")
    sources = Counter(source_of(memory) for memory in memories)
    say(f"By source: {', '.join(f'{source} {count:,}' for source, count in sources.most_common())}.")
    if pinned := sum(memory.pinned for memory in memories):
        say(f"Pinned: {pinned:,}.")


def _memories(count: int) -> str:
    return counted(count, "memory", "memories")
