"""What the model is shown before it answers a message, found within the deadline or not at all."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime

from satchel import DeadlineError, Match, Memory, SatchelError, UnavailableError, UnsupportedError
from satchel.models import Query
from satchel.wire import BriefRequest, RecallRequest
from satchel_hermes.engine.availability import Availability
from satchel_hermes.engine.background import Tasks
from satchel_hermes.engine.block import DUE, NOTES, WISHES, Block
from satchel_hermes.engine.brief import BriefCache
from satchel_hermes.engine.contexts import ChatContexts
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.plain_recall import PlainRecall, as_brief
from satchel_hermes.engine.reader import Found, Reader
from satchel_hermes.home.settings import Settings
from satchel_hermes.screen.filler import is_filler
from satchel_hermes.screen.fingerprint import Fingerprint
from satchel_hermes.screen.private import on_record
from satchel_hermes.screen.screening import screened_query
from satchel_hermes.service.connection import Deadline
from satchel_hermes.spaces import VisibleSpaces
from satchel_hermes.state.contexts import Context
from satchel_hermes.state.health import RecallOutcome

_CHAT_BLOCKS = 3
_ONE_NOTE_CHARS = 450  # Room for a whole passage, which a smaller block then shortens.
_ONE_NOTE_TOKENS = 135
_HEADING_CHARS = len(WISHES + NOTES + DUE)
_GREETING_SECONDS = 0.5  # How long a message that is not searched for waits for the brief.
_WRAP_UP_SECONDS = 0.05  # Of the deadline, what is kept for writing the block.
_WARM_UP_DELAY_SECONDS = 0.1  # Compiling holds the interpreter, which Hermes needs to finish starting.
_EARLIER_MESSAGES = 4
_EARLIER_CHARS = 1000
_LONGEST_FOLLOW_UP = 160


@dataclass
class Conversation:
    """What recall knows about the chat that a message belongs to."""

    session: str
    keeps_blocks: bool  # Whether the host sends each block again with every later request.
    project: str = ""  # The name of the working directory.
    earlier: list[str] | None = None  # The user's last messages, oldest first. None until they are known.


@dataclass(frozen=True)
class RecallResult:
    block: str = ""
    notes: list[tuple[Memory, Fingerprint]] = field(default_factory=list)  # What stands in the block.
    matches: list[Match] = field(default_factory=list)  # What the search found, in the block or not.
    has_brief: bool = False
    searched: bool = False  # False for a message too slight to search for.
    outcome: RecallOutcome = "miss"
    error: SatchelError | None = None
    seconds: float = 0.0
    # From these, the near misses can be worked out afterwards.
    request: RecallRequest | None = None
    known: list[Fingerprint] = field(default_factory=list)
    too_long: list[Match] = field(default_factory=list)


class Recall:
    def __init__(
        self,
        config: LiveConfig,
        reader: Reader,
        briefs: BriefCache,
        contexts: ChatContexts,
        availability: Availability,
        tasks: Tasks,
    ) -> None:
        self._config = config
        self._reader = reader
        self._briefs = briefs
        self._contexts = contexts
        self._availability = availability
        self._tasks = tasks
        self._is_warm = False
        self._plain = PlainRecall(config, reader, briefs)

    def warm_up(self) -> None:
        """Have the screen's patterns compiled while the user types. That takes several times as long as a recall."""

        def screen_a_message() -> None:
            time.sleep(_WARM_UP_DELAY_SECONDS)
            is_filler(screened_query(on_record("Where is the key to the shed?"), self._config()))

        if not self._is_warm:
            self._is_warm = True
            self._tasks.start(screen_a_message)

    def for_turn(self, message: str, visible: VisibleSpaces, conversation: Conversation) -> RecallResult:
        """The block for a message in a chat. What it shows is recorded, so that the chat is not shown it again."""
        seconds = self._config().settings.recall_deadline
        deadline = Deadline(max(seconds / 2, seconds - _WRAP_UP_SECONDS))
        context = self._contexts.load(conversation.session) if conversation.session else Context()
        recalled = self._recall(message, visible, conversation, context, deadline)
        kept = recalled if conversation.keeps_blocks else RecallResult()
        outcome = recalled.outcome if recalled.searched else None
        self._contexts.record_recall(conversation.session, kept.notes, kept.has_brief, outcome, deadline.spent())
        return recalled

    def preview(
        self,
        message: str,
        visible: VisibleSpaces,
        seconds: float,
        *,
        builtin_targets: Collection[str] = (),
        session: str = "",
    ) -> RecallResult:
        """The block that `for_turn` would give in the chat `session`, or else in a new one. Nothing is recorded."""
        self._briefs.renew(visible.reads, wait=True)  # A chat has done this by the time that anyone has typed.
        context = self._contexts.load(session) if session else Context()
        context = replace(context, shown=context.shown or self._contexts.builtin(builtin_targets))
        return self._recall(message, visible, Conversation(session, keeps_blocks=False), context, Deadline(seconds))

    def pins_left_out(self, visible: VisibleSpaces, deadline: Deadline) -> int:
        """How many pinned memories do not fit in the brief."""
        if not self._briefs.is_enabled():
            return 0
        config = self._config()
        settings = config.settings
        request = RecallRequest(brief=_brief_request(visible, settings, config.now()))
        try:
            brief = self._reader.recall(request, deadline).brief
        except UnsupportedError:
            brief = as_brief(self._reader.brief(visible.reads, deadline))
        if brief is None:
            return 0
        block = Block(settings.max_recall_tokens, [], None, cite_sources=settings.cite_sources)
        block.add(_with_own_rules(brief.matches, visible), _brief_room(settings))
        return brief.pins_left_out + len({match.id for match in block.too_long if match.pinned})

    def _recall(
        self, message: str, visible: VisibleSpaces, conversation: Conversation, context: Context, deadline: Deadline
    ) -> RecallResult:
        config = self._config()
        settings = config.settings
        message = screened_query(on_record(message), config)
        tokens = _allowance(settings.max_recall_tokens, context)
        block = Block(tokens, context.shown, config.zone, cite_sources=settings.cite_sources)
        now = config.now()
        reachable = self._availability.is_worth_asking()
        wants_brief = not context.has_brief and self._briefs.is_enabled()
        brief = _brief_request(visible, settings, now) if wants_brief else None

        found, request = Found([]), None
        searched = bool(message) and len(message) >= settings.min_prompt_length and not is_filler(message)
        if searched:
            query = Query(
                text=message,
                spaces=list(visible.reads),
                purpose="recall",
                limit=settings.recall_top_k,
                types=settings.recall_types,
                min_score=settings.recall_min_score,
                max_chars=max(block.room - len(NOTES), _ONE_NOTE_CHARS),
                now=now,
                skip_session=conversation.session or None,
                skip_since=context.since,
            )
            request = RecallRequest(
                query=query,
                own_spaces=list(visible.own),
                earlier=self._messages_before(message, visible, conversation, deadline),
                project=conversation.project and screened_query(conversation.project, config),
                brief=brief,
            )
            found = self._search(request, visible, deadline) if reachable else self._search_outbox_only(query)
        elif brief and reachable:
            only_brief = self._ask(RecallRequest(brief=brief), Deadline(min(_GREETING_SECONDS, deadline.left())))
            found = Found([], brief=only_brief.brief)  # If it fails, the next message asks again.

        if found.brief:
            block.add(_with_own_rules(found.brief.matches, visible), _brief_room(settings))
        from_brief = len(block.notes)
        block.add(_with_own_rules(found.matches, visible))

        return RecallResult(
            block=block.text(),
            notes=block.notes,
            matches=found.matches,
            has_brief=found.brief is not None,
            searched=searched,
            outcome=_outcome(found.error, reachable=reachable, has_notes=len(block.notes) > from_brief),
            error=found.error,
            seconds=deadline.spent(),
            request=request,
            known=context.shown,
            too_long=block.too_long,
        )

    def _messages_before(
        self, message: str, visible: VisibleSpaces, conversation: Conversation, deadline: Deadline
    ) -> list[str]:
        """The user's last messages, on which a follow-up leans. `message` joins them for the next turn."""
        earlier = conversation.earlier
        if earlier is None and len(message) <= _LONGEST_FOLLOW_UP and self._contexts.has_turns(conversation.session):
            # After `--resume`, they are only in what was captured.
            look_back = Deadline(deadline.left() / 3) if self._availability.is_worth_asking() else None
            earlier = self._reader.last_messages(conversation.session, visible.reads, look_back)[::-1]
        earlier = [text.strip()[:_EARLIER_CHARS] for text in (earlier or [])[-_EARLIER_MESSAGES:]]
        conversation.earlier = [*earlier, message]
        return earlier

    def _ask(self, request: RecallRequest, deadline: Deadline) -> Found:
        try:
            return self._reader.recall(request, deadline)
        except UnsupportedError:
            return self._plain.recall(request, deadline)

    def _search(self, request: RecallRequest, visible: VisibleSpaces, deadline: Deadline) -> Found:
        found = self._ask(request, deadline)
        self._availability.record(succeeded=found.error is None)
        if found.error:
            return found
        return found._replace(matches=self._reader.with_dependencies(found.matches, visible.reads, deadline))

    def _search_outbox_only(self, query: Query) -> Found:
        self._availability.probe()
        error = UnavailableError("The service has failed several times in a row, so recall is not waiting for it.")
        return Found(self._reader.search_queued(query), error)


def _with_own_rules(matches: list[Match], visible: VisibleSpaces) -> list[Match]:
    """The matches, with any rule that may be someone else's turned into a plain note."""
    checked = []
    for match in matches:
        is_foreign = match.is_rule and not visible.may_be_wish(match.space, match.origin.session)
        checked.append(match.model_copy(update={"is_rule": False}) if is_foreign else match)
    return checked


def _brief_request(visible: VisibleSpaces, settings: Settings, now: datetime) -> BriefRequest:
    room = _brief_room(settings)
    chars = max(room - _HEADING_CHARS, room // 2)
    return BriefRequest(spaces=list(visible.reads), own_spaces=list(visible.own), max_chars=chars, now=now)


def _brief_room(settings: Settings) -> int:
    """The characters for the brief. It leaves at least half of the block to the notes."""
    return 4 * min(settings.max_brief_tokens, settings.max_recall_tokens // 2)


def _allowance(tokens: int, context: Context) -> int:
    """The tokens for the next block. Hermes sends every block again, so they shrink as a chat gathers them."""
    left = tokens - context.shown_chars // (4 * _CHAT_BLOCKS)
    return max(left, tokens // 8, min(tokens, _ONE_NOTE_TOKENS))


def _outcome(error: SatchelError | None, *, reachable: bool, has_notes: bool) -> RecallOutcome:
    if error is None:
        return "hit" if has_notes else "miss"
    if not reachable:
        return "skipped"
    return "timeout" if isinstance(error, DeadlineError) else "error"
