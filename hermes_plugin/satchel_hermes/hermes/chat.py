"""One conversation: who is in it, what the model has in sight, and what of it is on the record."""

import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from satchel_hermes.hermes.wrappers import spoken, without_recall
from satchel_hermes.memory import Conversation, HomeMemory, Recalled
from satchel_hermes.screen.filler import is_filler
from satchel_hermes.screen.fingerprint import Fingerprint
from satchel_hermes.service.private_service import StillStartingError
from satchel_hermes.spaces import Caller, VisibleSpaces

OUTAGE_NOTICE = (
    "Satchel: long-term memory is unreachable just now, so earlier chats may hold more than you can see. "
    "If it matters, say so and suggest `satchel status`."
)
_MOST_OPEN_TURNS = 8


@dataclass(eq=False)
class _Turn:
    """A turn that has begun. Another thread captures it, maybe after the next has begun, and never if it is cut off."""

    message: str
    began: float
    off_record: bool = False


class Chat:
    def __init__(self, memory: HomeMemory, caller: Caller, session: str, *, keeps_blocks: bool) -> None:
        """`keeps_blocks` says that the host re-sends each injected block with every later request."""
        self.caller = caller
        self.notes_shown = 0
        self._memory = memory
        self._conversation = Conversation(session, keeps_blocks)
        self._last_shown: list[Fingerprint] = []
        self._told_of_outage = False
        self._open_turns: deque[_Turn] = deque(maxlen=_MOST_OPEN_TURNS)

    @property
    def session(self) -> str:
        return self._conversation.session

    @property
    def visible(self) -> VisibleSpaces:
        return self._memory.access.visible_to(self.caller, self.session)

    def open(self) -> None:
        """Start everything that the first turn will need, and wait for none of it."""
        memory, visible = self._memory, self.visible
        memory.worker.wake()
        if self.caller.identity and not visible.is_owner:
            memory.access.note_caller(self.caller)
        memory.connection.warm_up()
        if visible.reads and not memory.pause.is_on():
            memory.recall.warm_up(visible.reads)

    def begin_turn(self, message: str) -> None:
        turn = _Turn(spoken(message), time.time())
        self._open_turns.append(turn)
        self.notes_shown = 0
        if self._captures_to():
            self._memory.capture.join(self.session, turn.began)

    def keep_off_record(self) -> None:
        """Do not capture the current turn. One that asks to forget something names it."""
        if not self._open_turns:
            self._open_turns.append(_Turn("", time.time()))
        self._open_turns[-1].off_record = True
        self._conversation.subject = None

    def prefetch(self, message: str) -> str:
        """The block to show the model with `message`."""
        memory, spaces = self._memory, self.visible.reads
        settings = memory.config().settings
        message = spoken(message)
        self.notes_shown, self._last_shown = 0, []
        if not (settings.auto_recall and spaces and message) or memory.pause.is_on():
            return ""
        memory.worker.keep_alive(settings.recall_deadline)
        recalled = memory.recall.for_turn(message, spaces, self._conversation)
        self.notes_shown = len(recalled.notes)
        self._last_shown = [words for _, words in recalled.notes]
        if not recalled.searched:
            return recalled.block
        return "\n".join(filter(None, [self._outage_notice(recalled), recalled.block]))

    def finish_turn(self, user: str, assistant: str, session: str, speaker: str | None) -> None:
        memory, space = self._memory, self._captures_to()
        user, session = spoken(user), session or self.session
        memory.worker.wake()  # A background review may have changed the built-in files meanwhile.
        turn = self._close_turn(user)
        if not space:
            return
        memory.capture.join(session, turn.began)
        if not user or turn.off_record or memory.pause.until() > turn.began:
            return
        if speaker and self.caller.kind == "group" and not user.startswith("[") and not is_filler(user):
            user = f"[{speaker}] {user}"
        shown = [*self._last_shown, *memory.contexts.load(self.session).shown]
        memory.capture.turn(user, without_recall(assistant).strip(), session=session, space=space, shown=shown)

    def mirror(self, target: str, old_text: str, new_text: str) -> None:
        self._memory.mirror.follow_hook(target, old_text, new_text, self.visible, self.session)
        self._memory.worker.wake()

    def switch(self, session: str, *, parent: str, lost_context: bool) -> None:
        """Go on in another session, or in the same one after compression. `parent` is set for a branch."""
        is_branch = bool(parent) and session != parent
        if lost_context:
            self._memory.contexts.restart(session)
        elif is_branch:
            self._memory.contexts.branch(session, parent)
        if is_branch:
            self._memory.capture.join(session, 0)  # All that a branch begins with is a copy.
        self._conversation = Conversation(session, self._conversation.keeps_blocks)
        self._told_of_outage = False

    def _captures_to(self) -> str | None:
        return self.visible.turns_to if self._memory.config().settings.auto_capture else None

    def _close_turn(self, message: str) -> _Turn:
        """Take the open turn with this message, or else the latest: one with an image is worded anew at its end."""
        turns = list(self._open_turns)
        alike = [turn for turn in turns if turn.message == message] or turns[-1:]
        if not alike:
            return _Turn(message, time.time())
        with suppress(ValueError):
            self._open_turns.remove(alike[0])
        return _Turn(message, alike[-1].began, any(turn.off_record for turn in alike))

    def _outage_notice(self, recalled: Recalled) -> str:
        """Record a failed recall, and return the sentence that tells the model of it, once for each outage."""
        if recalled.error is None:
            self._told_of_outage = False
            return ""
        if isinstance(recalled.error, StillStartingError):
            return ""
        if recalled.outcome != "skipped":
            self._memory.guard.record("recall", self._memory.explain(recalled.error))
        if self._told_of_outage:
            return ""
        self._told_of_outage = True
        return OUTAGE_NOTICE
