"""One conversation: who is in it, what the model has in sight, and what of it is on the record."""

import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from satchel_hermes.hermes.undo import follow_undoing
from satchel_hermes.hermes.wrappers import UnwrappedMessage, read_message, without_recall
from satchel_hermes.home import transcripts
from satchel_hermes.memory import Conversation, HomeMemory, RecallResult
from satchel_hermes.screen.filler import is_filler
from satchel_hermes.screen.fingerprint import Fingerprint
from satchel_hermes.screen.private import PrivateWords, on_record
from satchel_hermes.service.private_service import StillStartingError
from satchel_hermes.spaces import Caller, VisibleSpaces

OUTAGE_NOTICE = (
    "Satchel: long-term memory is unreachable just now, so earlier chats may hold more than you can see. "
    "If it matters, say so and suggest `satchel status`."
)
_OFF_THE_RECORD = "The user put this off the record, so it is not saved or sent to memory. Go on without this tool."
_TEXT_ARGUMENTS = ("text", "query", "topic", "question", "tags", "applies_when")
_MOST_OPEN_TURNS = 8
_MOST_MESSAGES = 200


@dataclass(eq=False)
class _Turn:
    """A turn that has begun. Another thread captures it, maybe after the next has begun, and never if it is cut off."""

    message: str
    began: float
    last_pause: tuple[float, float]  # If this has changed by the turn's end, a pause began or ended during it.
    off_record: bool = False
    began_paused: bool = False
    has_private_text: bool = False
    is_undone: bool = False
    is_unread: bool = False  # Hermes gives no text at the start of a turn that has an image.
    stored: list[tuple[str, str]] = field(default_factory=list)  # What the agent saved: each id and space.
    record: int | None = None  # The number under which `stored` is on record for `/undo`.


class Chat:
    def __init__(
        self, memory: HomeMemory, caller: Caller, session: str, *, keeps_blocks: bool, project: str = ""
    ) -> None:
        """`keeps_blocks` says that the host re-sends each injected block with every later request."""
        self.caller = caller
        self.notes_shown = 0
        self._memory = memory
        self._conversation = Conversation(session, keeps_blocks, project)
        self._last_shown: list[Fingerprint] = []
        self._told_of_outage = False
        self._open_turns: deque[_Turn] = deque(maxlen=_MOST_OPEN_TURNS)
        self._latest_turn: _Turn | None = None
        self._private: dict[str, PrivateWords] = {}
        self._messages: dict[str, deque[UnwrappedMessage]] = {}  # By session, what has come in since this chat opened.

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
        self._renew_brief()
        memory.recall.warm_up()
        self._wake_distilling()

    def begin_turn(self, message: str) -> None:
        read = self._read(message)
        self._messages.setdefault(self.session, deque(maxlen=_MOST_MESSAGES)).append(read)
        turn = self._latest_turn = self._new_turn(read.request)
        turn.is_unread = not message
        self._open_turns.append(turn)
        self.notes_shown = 0
        if self._captures_to():
            self._memory.capture.join(self.session, turn.began)

    def keep_off_record(self) -> None:
        """Do not capture the current turn. One that asks to forget something names it."""
        if not self._open_turns:
            self._open_turns.append(self._new_turn(""))
        self._open_turns[-1].off_record = True
        self._conversation.earlier = []

    def note_stored(self, memory_id: str, space: str) -> None:
        """Record that the agent saved a memory in the current turn, which goes if the turn is undone."""
        if turn := self._current_turn():
            turn.stored.append((memory_id, space))
            turn.record = self._memory.capture.note_saved(self.session, turn.message, turn.stored, turn.record)

    def refusal_of(self, tool: str, arguments: Mapping[str, Any]) -> str:
        """Why a tool may not run: it would save or send something that is off the record. Empty if it may."""
        text = " ".join(str(value) for name, value in arguments.items() if name in _TEXT_ARGUMENTS)
        turn, private = self._current_turn(), self._private_words(self.session)
        if not (text and turn and turn.has_private_text):
            # Asking later to forget it is the user's choice, and must work.
            is_refused = tool != "satchel_forget" and private.are_echoed_in(text)
        elif tool == "satchel_forget":
            is_refused = private.touch(text)
        else:
            # The model may put it in other words, so only a search in a turn that is partly on the record can pass.
            is_refused = "text" in arguments or not on_record(turn.message) or private.touch(text)
        return _OFF_THE_RECORD if is_refused else ""

    def user_said(self, text: str) -> bool:
        """Whether what the user typed in this chat bears out `text`. Nobody types in an unattended one."""
        from satchel_hermes.screen.support import Support  # Few chats need it.

        if self.caller.kind in ("unattended", "webhook"):
            return False
        messages = [*self._transcript(self.session), *self._messages.get(self.session, ())]
        files = [content for message in messages for _, content in message.files]
        quotations = [text for message in messages for text in (message.quotation, *message.images)]
        return Support([message.typed for message in messages], [*files, *quotations]).bears_out(text)

    def undo(self) -> None:
        """Erase the turns that were just taken back. If Hermes has no record of them, that is the last one."""
        turn, self._latest_turn = self._latest_turn, None
        # It was cut off, or is still on its way, and the agent saved nothing in it.
        has_no_record = turn is not None and turn in self._open_turns and turn.record is None
        if turn:
            turn.is_undone = True
        if transcripts.records_undoing(self._memory.home, self.session):
            follow_undoing(self._memory.home, self._memory.undo, self._memory.contexts, self.session)
        elif not has_no_record:
            self._memory.undo.take_back_last(self.session)

    def prefetch(self, message: str) -> str:
        """The block to show the model with `message`."""
        memory, visible = self._memory, self.visible
        settings = memory.config().settings
        message = self._read(message).request
        self.notes_shown, self._last_shown = 0, []
        if not (settings.auto_recall and visible.reads and message) or memory.pause.is_on():
            return ""
        memory.worker.keep_alive(settings.recall_deadline)
        recalled = memory.recall.for_turn(message, visible, self._conversation)
        self.notes_shown = len(recalled.notes)
        self._last_shown = [words for _, words in recalled.notes]
        if not recalled.searched:
            return recalled.block
        return "\n".join(filter(None, [self._outage_notice(recalled), recalled.block]))

    def finish_turn(self, user: str, assistant: str, session: str, speaker: str | None) -> None:
        try:
            self._capture(self._read(user), assistant, session or self.session, speaker)
        finally:  # Even with nothing captured: a background review may have changed the built-in files meanwhile.
            self._memory.worker.wake()

    def end(self) -> None:
        """The session is over, so Hermes's model need not wait for it to go quiet."""
        if self.session and self._distills():
            self._memory.distilling.end(self.session)
            self._wake_distilling()

    def mirror(self, target: str, old_text: str, new_text: str) -> None:
        turn = self._current_turn()
        in_private_turn = bool(turn and turn.has_private_text)
        off_record = in_private_turn or self._private_words(self.session).are_echoed_in(new_text)
        self._memory.mirror.follow_hook(target, old_text, new_text, self.visible, self.session, off_record=off_record)
        self._memory.worker.wake()

    def carry_over(self, session: str) -> None:
        """Keep what the user said, on and off the record, in a session that continues this one."""
        self._private[session] = self._private_words(self.session)
        self._messages[session] = self._messages.get(self.session, deque(maxlen=_MOST_MESSAGES))

    def switch(self, session: str, *, parent: str, lost_context: bool) -> None:
        """Go on in another session, or in the same one after compression. `parent` is set for a branch."""
        is_branch = bool(parent) and session != parent
        if session != self.session:
            self.end()
        if lost_context:
            self._memory.contexts.restart(session)
        elif is_branch:
            self._memory.contexts.branch(session, parent)
        if is_branch:
            self._memory.capture.join(session, 0)  # All that a branch begins with is a copy.
        self._conversation = replace(self._conversation, session=session, earlier=None)
        self._messages = {session: self._messages[session]} if session in self._messages else {}
        self._told_of_outage = False
        self._renew_brief()

    def _capture(self, message: UnwrappedMessage, assistant: str, session: str, speaker: str | None) -> None:
        memory, space, user = self._memory, self._captures_to(), message.request
        turn = self._close_turn(user)
        if not space:
            return
        memory.capture.join(session, turn.began)
        if turn.is_undone:
            return
        was_paused = turn.began_paused or memory.pause.is_on() or memory.pause.span() != turn.last_pause
        has_enclosures = bool(message.files or message.quotation or message.images) and not turn.has_private_text
        public = on_record(user) if turn.has_private_text else user
        if turn.off_record or was_paused or not (public or has_enclosures):
            is_off_record = turn.off_record or was_paused or turn.has_private_text
            known_by = None if is_off_record and not turn.stored else user
            memory.capture.keep(session, known_by, [], turn.stored, turn.record)
            return
        private = self._private_words(session)
        captured = []
        if has_enclosures:
            files = [(name, private.without_echoes(text)) for name, text in message.files]
            quotation = private.without_echoes(on_record(message.quotation))
            images = [private.without_echoes(description) for description in message.images]
            captured = memory.capture.enclosures(files, quotation, images, session=session, space=space)
        kept = public if message.typed == user else on_record(message.typed)
        if speaker and self.caller.kind == "group" and not kept.startswith("[") and not is_filler(kept):
            kept = f"[{speaker}] {kept}"
        # The reply to private text may repeat it in any words, so none of it is kept.
        reply = "" if turn.has_private_text else private.without_echoes(without_recall(assistant))
        messages = memory.capture.turn(
            kept, reply.strip(), session=session, space=space, shown=self._last_shown, context=self.session
        )
        memory.capture.keep(session, user, [*captured, *messages], turn.stored, turn.record)
        if messages and self._distills():
            memory.distilling.owe(messages, is_owner=self.visible.is_owner)
            self._wake_distilling()

    def _distills(self) -> bool:
        return self._memory.config().settings.distill == "hermes"

    def _wake_distilling(self) -> None:
        if self._distills():
            from satchel_hermes.hermes import lent_model  # Most homes never need it.

            self._memory.distilling_thread.wake(lambda: lent_model.borrow(self._memory.home))

    def _renew_brief(self) -> None:
        spaces = self.visible.reads
        if spaces and not self._memory.pause.is_on():
            self._memory.briefs.renew(spaces)

    def _captures_to(self) -> str | None:
        return self.visible.turns_to if self._memory.config().settings.auto_capture else None

    def _new_turn(self, message: str) -> _Turn:
        pause = self._memory.pause
        turn = _Turn(message, time.time(), pause.span(), began_paused=pause.is_on())
        turn.has_private_text = self._private_words(self.session).hear(message)
        return turn

    def _current_turn(self) -> _Turn | None:
        """The latest turn. If it began without its text, Hermes has put that in the transcript before any tool runs."""
        turn = self._latest_turn
        if turn and turn.is_unread and (messages := transcripts.latest(self._memory.home, self.session)):
            turn.message = self._read(messages[-1].text).request
            turn.has_private_text = self._private_words(self.session).hear(turn.message)
            turn.is_unread = False
        return turn

    def _private_words(self, session: str) -> PrivateWords:
        """What is off the record in a session. One that is resumed has it only in Hermes's transcript."""
        if session not in self._private:
            self._private[session] = PrivateWords(message.request for message in self._transcript(session))
        return self._private[session]

    def _transcript(self, session: str) -> list[UnwrappedMessage]:
        return [self._read(message.text) for message in transcripts.latest(self._memory.home, session)]

    def _read(self, text: str) -> UnwrappedMessage:
        return read_message(text, self._memory.home)

    def _close_turn(self, message: str) -> _Turn:
        """Take the open turn with this message, or else the latest: one with an image is worded anew at its end."""
        turns = list(self._open_turns)
        alike = [turn for turn in turns if turn.message == message] or turns[-1:]
        if not alike:
            return self._new_turn(message)
        with suppress(ValueError):
            self._open_turns.remove(alike[0])
        latest = alike[-1]
        is_reworded = message != latest.message
        has_private_text = latest.has_private_text or (is_reworded and self._private_words(self.session).hear(message))
        return replace(latest, off_record=any(turn.off_record for turn in alike), has_private_text=has_private_text)

    def _outage_notice(self, recalled: RecallResult) -> str:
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
