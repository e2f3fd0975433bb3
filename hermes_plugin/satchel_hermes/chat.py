"""One conversation: who is in it, what the model has in sight, and what of it is on the record."""

import time
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from satchel import Capability, SatchelError
from satchel_hermes.errors import OutboxError
from satchel_hermes.gist import Gist, gist
from satchel_hermes.home import builtin
from satchel_hermes.reading.followup import is_follow_up
from satchel_hermes.reading.recall import Recalled, has_profile, new_deadline, recall
from satchel_hermes.runtime import Runtime
from satchel_hermes.screen.defuse import storable
from satchel_hermes.screen.speech import is_filler, spoken, without_recall
from satchel_hermes.service.connection import Deadline
from satchel_hermes.service.private_service import StillStartingError
from satchel_hermes.spaces import Caller, Reach, own_space
from satchel_hermes.state.context import Context
from satchel_hermes.writing.capture import capture

OUTAGE_NOTICE = (
    "Satchel: long-term memory is unreachable just now, so earlier chats may hold more than you can see. "
    "If it matters, say so and suggest `satchel status`."
)
_LOOK_BACK_MESSAGES = 12
_MOST_OPEN_TURNS = 8


@dataclass(eq=False)
class _Turn:
    """One that has begun. It is captured on another thread, maybe after the next has begun, or never if interrupted."""

    message: str
    began: float
    off_record: bool = False


class Chat:
    def __init__(self, runtime: Runtime, caller: Caller, session: str, *, keeps_blocks: bool) -> None:
        """`keeps_blocks` says that the host re-sends each injected block with every later request."""
        self.runtime = runtime
        self.caller = caller
        self.session = session
        self.notes_shown = 0
        self._keeps_blocks = keeps_blocks
        self._last_shown: list[Gist] = []
        self._subject: str | None = None
        self._told_of_outage = False
        self._open_turns: deque[_Turn] = deque(maxlen=_MOST_OPEN_TURNS)

    @property
    def reach(self) -> Reach:
        return self.runtime.reach(self.caller, self.session)

    def open(self) -> None:
        """Get everything moving that the first turn will need, and wait for none of it."""
        runtime, reach = self.runtime, self.reach
        runtime.worker.wake()
        if self.caller.identity and not reach.is_owner:
            space = own_space(self.caller, runtime.config()) or self.caller.identity
            runtime.callers.saw(storable(self.caller.identity), space, self.caller.name and storable(self.caller.name))
        runtime.connection.warm_up()
        if reach.reads and has_profile(runtime) and not runtime.pause.is_on():
            runtime.profiles.get(reach.reads)

    def take_snapshot(self, targets: Collection[str]) -> None:
        """Note the built-in entries in Hermes's system prompt. A resumed session keeps the prompt that it had."""
        entries = (entry for target in targets for entry in builtin.read_entries(self.runtime.home, target) or [])
        self.runtime.contexts.keep_snapshot(self.session, [gist(self.runtime.writer.screened(e)) for e in entries])

    def begin_turn(self, message: str) -> None:
        self._open_turns.append(turn := _Turn(spoken(message), time.time()))
        self.notes_shown = 0
        if self._captures_to():
            self.runtime.watched.begin(self.session, turn.began)

    def keep_off_record(self) -> None:
        """A turn that asks to forget something names it, and so must not be captured."""
        if not self._open_turns:
            self._open_turns.append(_Turn("", time.time()))
        self._open_turns[-1].off_record = True
        self._subject = None

    def prefetch(self, message: str) -> str:
        runtime, spaces = self.runtime, self.reach.reads
        settings = runtime.config().settings
        message = spoken(message)
        self.notes_shown, self._last_shown = 0, []
        if not (settings.auto_recall and spaces and message) or runtime.pause.is_on():
            return ""
        deadline = new_deadline(runtime)
        query = self._query(message, spaces, deadline) if len(message) >= settings.min_prompt_length else ""
        context = self._context()
        recalled = recall(runtime, query, spaces, deadline=deadline, session=self.session, context=context)
        self.notes_shown = len(recalled.notes)
        self._last_shown = [words for _, words in recalled.notes]
        if self._keeps_blocks and (recalled.notes or recalled.has_profile):
            runtime.contexts.add(self.session, recalled.notes, recalled.has_profile)
        if not query:
            return recalled.block
        runtime.health.recalled(recalled.outcome, deadline.spent())
        return "\n".join(filter(None, [self._notice(recalled), recalled.block]))

    def finish_turn(self, user: str, assistant: str, session: str, speaker: str | None) -> None:
        runtime, space = self.runtime, self._captures_to()
        user = spoken(user)
        runtime.worker.wake()  # A background review may have changed the built-in files meanwhile.
        turn = self._close_turn(user)
        if not space:
            return
        runtime.watched.begin(session or self.session, turn.began)
        if not user or turn.off_record or runtime.pause.until() > turn.began:
            return
        if speaker and self.caller.kind == "group" and not user.startswith("[") and not is_filler(user):
            user = f"[{speaker}] {user}"
        shown = [*self._last_shown, *self._context().shown]
        capture(
            runtime, user, without_recall(assistant).strip(), session=session or self.session, space=space, shown=shown
        )

    def mirror(self, target: str, old_text: str, new_text: str) -> None:
        self.runtime.mirror.hooked(target, old_text, new_text, self.reach, self.session)
        self.runtime.worker.wake()

    def switch(self, session: str, *, parent: str, lost_context: bool) -> None:
        if lost_context:
            self.runtime.contexts.restart(session)
        elif parent and session != parent and self.runtime.contexts.load(session) == Context():
            self.runtime.contexts.branch(session, parent)
        if parent and session != parent:
            self.runtime.watched.begin(session, 0)  # All that a branch begins with is a copy.
        self.session, self._told_of_outage = session, False
        self._subject = None

    def _captures_to(self) -> str | None:
        return self.reach.turns_to if self.runtime.config().settings.auto_capture else None

    def _close_turn(self, message: str) -> _Turn:
        """Hermes may word a turn differently at its two ends, as it does one with an image. Then it is the latest."""
        turns = [*self._open_turns]
        alike = [turn for turn in turns if turn.message == message] or turns[-1:]
        if not alike:
            return _Turn(message, time.time())
        with suppress(ValueError):
            self._open_turns.remove(alike[0])
        return _Turn(message, alike[-1].began, any(turn.off_record for turn in alike))

    def _context(self) -> Context:
        with suppress(OutboxError):
            return self.runtime.contexts.load(self.session)
        return Context()

    def _query(self, message: str, spaces: tuple[str, ...], deadline: Deadline) -> str:
        if is_filler(message):
            return ""
        if not is_follow_up(message):
            self._subject = message
            return message
        self._subject = self._subject or self._earlier_subject(spaces, deadline)
        return f"{self._subject}\n{message}" if self._subject else message

    def _earlier_subject(self, spaces: tuple[str, ...], deadline: Deadline) -> str | None:
        """After `--resume`, the last substantial message is only in what was captured."""
        runtime = self.runtime
        said = [*reversed(runtime.reader.queued(spaces).memories.values())]
        if self.session and runtime.config().can(Capability.LIST) and runtime.breaker.allows(runtime.config().route):
            with suppress(SatchelError):  # The search that follows meets the same failure, and reports it.
                client = runtime.connection.client(Deadline(deadline.left() / 3), retries=0)
                said += client.page(spaces=spaces, session=self.session, page_size=_LOOK_BACK_MESSAGES).memories
        own = (memory.text for memory in said if (memory.origin.session, memory.origin.role) == (self.session, "user"))
        return next((text for text in own if not is_follow_up(text)), None)

    def _notice(self, recalled: Recalled) -> str:
        if recalled.error is None:
            self._told_of_outage = False
            return ""
        if isinstance(recalled.error, StillStartingError):
            return ""
        if recalled.outcome != "skipped":
            self.runtime.health.failed("recall", self.runtime.connection.explain(recalled.error))
        already, self._told_of_outage = self._told_of_outage, True
        return "" if already else OUTAGE_NOTICE
