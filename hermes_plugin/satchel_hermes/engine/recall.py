"""What the model is shown before it answers a message, found within the deadline or not at all."""

from dataclasses import dataclass, field

from satchel import DeadlineError, Match, Memory, SatchelError, UnavailableError
from satchel.models import Query
from satchel_hermes.engine.availability import Availability
from satchel_hermes.engine.block import Block
from satchel_hermes.engine.brief import BriefCache
from satchel_hermes.engine.contexts import ChatContexts
from satchel_hermes.engine.followup import is_follow_up
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.reader import Found, Reader
from satchel_hermes.screen.filler import is_filler
from satchel_hermes.screen.fingerprint import Fingerprint
from satchel_hermes.screen.private import on_record
from satchel_hermes.screen.screening import screened_query
from satchel_hermes.service.connection import Deadline
from satchel_hermes.state.contexts import Context
from satchel_hermes.state.health import RecallOutcome

_CHAT_BLOCKS = 3
_ONE_NOTE_CHARS = 450  # Room for a whole passage, which a smaller block then shortens.
_ONE_NOTE_TOKENS = 135
_BRIEF_SHARE = 0.3
_BRIEF_WAIT_SECONDS = 0.25
_PREVIEW_BRIEF_WAIT_SECONDS = 3
_WRAP_UP_SECONDS = 0.05  # Of the deadline, what is kept for writing the block.


@dataclass
class Conversation:
    """What recall knows about the chat that a message belongs to."""

    session: str
    keeps_blocks: bool  # Whether the host sends each block again with every later request.
    subject: str | None = None  # The last message that stood alone, which a follow-up leans on.


@dataclass(frozen=True)
class Recalled:
    block: str = ""
    notes: list[tuple[Memory, Fingerprint]] = field(default_factory=list)  # What stands in the block.
    matches: list[Match] = field(default_factory=list)  # What the search found, in the block or not.
    has_brief: bool = False
    searched: bool = False  # False for a message too slight to search for.
    outcome: RecallOutcome = "miss"
    error: SatchelError | None = None
    seconds: float = 0.0


class Recall:
    def __init__(
        self, config: LiveConfig, reader: Reader, briefs: BriefCache, contexts: ChatContexts, availability: Availability
    ) -> None:
        self._config = config
        self._reader = reader
        self._briefs = briefs
        self._contexts = contexts
        self._availability = availability

    def warm_up(self, spaces: tuple[str, ...]) -> None:
        """Start loading the brief, and do not wait for it."""
        if self._briefs.is_enabled():
            self._briefs.get(spaces)

    def for_turn(self, message: str, spaces: tuple[str, ...], conversation: Conversation) -> Recalled:
        """The block for a message in a chat. What it shows is recorded, so that the chat is not shown it again."""
        seconds = self._config().settings.recall_deadline
        deadline = Deadline(max(seconds / 2, seconds - _WRAP_UP_SECONDS))
        recalled = self._recall(message, spaces, conversation, deadline)
        if conversation.keeps_blocks and (recalled.notes or recalled.has_brief):
            self._contexts.add(conversation.session, recalled.notes, recalled.has_brief)
        if recalled.searched:
            self._contexts.count_recall(recalled.outcome, deadline.spent())
        return recalled

    def preview(self, message: str, spaces: tuple[str, ...], seconds: float) -> Recalled:
        """The block that `for_turn` gives the first message of a new chat. Nothing is recorded."""
        if self._briefs.is_enabled():
            self._briefs.clear()
            self._briefs.get(spaces, _PREVIEW_BRIEF_WAIT_SECONDS)  # A chat has it by the time that anyone has typed.
        return self._recall(message, spaces, Conversation("", keeps_blocks=False), Deadline(seconds))

    def _recall(
        self, message: str, spaces: tuple[str, ...], conversation: Conversation, deadline: Deadline
    ) -> Recalled:
        message = screened_query(on_record(message), self._config())
        settings = self._config().settings
        context = self._contexts.load(conversation.session) if conversation.session else Context()
        tokens = _allowance(settings.max_recall_tokens, context)
        block = Block(tokens, context.shown, cite_sources=settings.cite_sources)
        reachable = self._availability.is_worth_asking()
        wants_brief = reachable and not context.has_brief and self._briefs.is_enabled()
        if wants_brief:
            self._briefs.get(spaces)

        found = Found([])
        text = screened_query(self._search_text(message, spaces, conversation, deadline), self._config())
        if text:
            query = Query(
                text=text,
                spaces=list(spaces),
                purpose="recall",
                limit=settings.recall_top_k,
                types=settings.recall_types,
                min_score=settings.recall_min_score,
                max_chars=max(block.room, _ONE_NOTE_CHARS),
                skip_session=conversation.session or None,
                skip_since=context.since,
            )
            found = self._search(query, deadline) if reachable else self._search_outbox_only(query)

        brief = None
        if wants_brief and not found.error:
            brief = self._briefs.get(spaces, min(_BRIEF_WAIT_SECONDS, deadline.left()))
        block.add(brief or [], int(block.room * _BRIEF_SHARE))
        from_brief = len(block.notes)
        block.add(found.matches)

        return Recalled(
            block=block.text(),
            notes=block.notes,
            matches=found.matches,
            has_brief=brief is not None,
            searched=bool(text),
            outcome=_outcome(found.error, reachable=reachable, has_notes=len(block.notes) > from_brief),
            error=found.error,
            seconds=deadline.spent(),
        )

    def _search_text(
        self, message: str, spaces: tuple[str, ...], conversation: Conversation, deadline: Deadline
    ) -> str:
        """What to search for: nothing for a greeting, and for a follow-up also the message that it leans on."""
        if len(message) < self._config().settings.min_prompt_length or is_filler(message):
            return ""
        if not is_follow_up(message):
            conversation.subject = message
            return message
        if conversation.subject is None and conversation.session:
            conversation.subject = self._earlier_subject(conversation.session, spaces, deadline)
        return f"{conversation.subject}\n{message}" if conversation.subject else message

    def _earlier_subject(self, session: str, spaces: tuple[str, ...], deadline: Deadline) -> str | None:
        """The session's last message that stood alone. After `--resume`, it is only in what was captured."""
        look_back = Deadline(deadline.left() / 3) if self._availability.is_worth_asking() else None
        messages = self._reader.last_messages(session, spaces, look_back)
        return next((text for text in messages if not is_follow_up(text)), None)

    def _search(self, query: Query, deadline: Deadline) -> Found:
        found = self._reader.search(query, deadline)
        self._availability.record(succeeded=found.error is None)
        if found.error:
            return found
        return Found(self._reader.with_dependencies(found.matches, query.spaces, deadline))

    def _search_outbox_only(self, query: Query) -> Found:
        self._availability.probe()
        error = UnavailableError("The service has failed several times in a row, so recall is not waiting for it.")
        return Found(self._reader.search_queued(query), error)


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
