"""Decides what of a finished turn is worth keeping, and queues it."""

import re
import time
from collections.abc import Sequence
from contextlib import suppress

from satchel import Memory, Origin, Turn
from satchel.models import MAX_TEXT
from satchel.text import split
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.writer import Writer
from satchel_hermes.errors import OutboxError
from satchel_hermes.home.config import Config
from satchel_hermes.screen.filler import is_filler
from satchel_hermes.screen.fingerprint import Fingerprint, fingerprint
from satchel_hermes.screen.labels import FILE_TAG, IMAGE_TAG, QUOTED_TAG, file_name
from satchel_hermes.screen.screening import screened
from satchel_hermes.state.recent import Recent
from satchel_hermes.state.transaction import State
from satchel_hermes.state.turns import Target

_LONGEST_ECHO = 400
_SHORT_ANSWER_WORDS = 2  # "47" to a new question is no repeat.
_RESTATED_SHARE = 0.6
_ONE_CLAUSE = re.compile(r"[^.,;:!?\n。，；！？]*[?？]")


class Capture:
    def __init__(self, config: LiveConfig, state: State, writer: Writer) -> None:
        self._config = config
        self._state = state
        self._writer = writer
        self._last_joined: str | None = None

    def join(self, session: str, moment: float) -> None:
        """Record that a session is captured from `moment` on. It may be dropped, so each turn calls it twice."""
        if session == self._last_joined:
            return
        with self._state.best_effort() as tx:
            tx.sessions.join(session, moment)
        self._last_joined = None if tx.dropped else session

    def turn(
        self, user: str, assistant: str, *, session: str, space: str, shown: Sequence[Fingerprint], context: str
    ) -> list[Memory]:
        """What is new in a turn.

        What recall gave the model must not come back as a memory: `shown`, and the notes of the session `context`.
        """
        config = self._config()
        user, assistant = _worth_keeping(user, config), _worth_keeping(assistant, config)
        with suppress(OutboxError), self._state.read_only() as tx:  # Keeping a repeat is better than losing a turn.
            user, assistant = _without_repeats(tx.recent, space, user, assistant)
            if assistant and len(assistant) <= _LONGEST_ECHO:
                asked, answered = fingerprint(user[: _LONGEST_ECHO * 4]), fingerprint(assistant)
                # A note that the reply restates has every word that the reply adds, so any one narrows the search.
                word = max(answered - asked, default=None)
                notes = [*shown, *tx.contexts.shown(context, word), *tx.recent.facts(space, word)]
                user, assistant = _without_echo(user, assistant, asked, answered, notes)
        turn = Turn(user=user, assistant=assistant, session=session or "unknown", space=space, said_at=config.now())
        return turn.memories()

    def enclosures(
        self, files: Sequence[tuple[str, str]], quotation: str, images: Sequence[str], *, session: str, space: str
    ) -> list[Memory]:
        """What came with a message, as knowledge, since it is not the user's words."""
        config = self._config()
        texts = [(QUOTED_TAG, "Quoted message", quotation)]
        texts += [(IMAGE_TAG, "Description of an image that was sent", description) for description in images]
        for name, text in files:
            name = file_name(screened(name, config))
            texts.append((FILE_TAG + name, f"Attached file {name}", text))
        origin = Origin(kind="turn", session=session or "unknown")
        memories = [
            # The text says what it is too, since some services keep no tags.
            Memory(
                text=f"{title}:\n{part.strip()}",
                type="knowledge",
                tags=[tag],
                space=space,
                origin=origin,
                said_at=config.now(),
            )
            for tag, title, text in texts
            for part in split(_worth_keeping(text, config), MAX_TEXT - len(title) - 2)
        ]
        with suppress(OutboxError), self._state.read_only() as tx:
            memories = [memory for memory in memories if not tx.recent.has(space, memory.text, None)]
        return memories

    def checkpoint(self) -> None:
        """Raise unless every turn captured so far is on disk or with the service, and the next one can be."""
        with self._state.transaction() as tx:
            tx.marks.set("checked", time.time())
        if self._writer.unsaved:
            raise OutboxError("Some turns are not on disk yet. `satchel status` has the cause.")

    def note_saved(self, session: str, message: str, saved: Sequence[Target], record: int | None) -> int | None:
        """Record what the agent has saved in a turn so far, since one that is cut off can still be undone.

        Returns the number of the turn's record, which later calls for that turn pass as `record`.
        """
        with self._state.best_effort() as tx:
            number = tx.turns.put(session, message, saved, record)
        return record if tx.dropped else number

    def keep(
        self, session: str, message: str | None, memories: Sequence[Memory], saved: Sequence[Target], record: int | None
    ) -> None:
        """Queue a turn's memories, and record them in case it is undone, with those that the agent `saved` in it."""
        made = [*saved, *((memory.id, memory.space) for memory in memories)]
        self._writer.capture(memories, lambda tx: tx.turns.put(session, message, made, record))


def _worth_keeping(text: str, config: Config) -> str:
    return "" if is_filler(text) else screened(text, config)


def _without_repeats(recent: Recent, space: str, user: str, assistant: str) -> tuple[str, str]:
    """Drop each side that was said lately. A short one stays if the other side is new."""
    user_is_old = not user or recent.has(space, user, "user")
    assistant_is_old = not assistant or recent.has(space, assistant, "assistant")
    if user_is_old and assistant_is_old:
        return "", ""
    if user_is_old and not _is_short(user):
        return "", assistant
    if assistant_is_old and not _is_short(assistant):
        return user, ""
    return user, assistant


def _is_short(text: str) -> bool:
    return len(text) < 20 and len(text.split()) <= _SHORT_ANSWER_WORDS


def _without_echo(
    user: str, assistant: str, asked: Fingerprint, answered: Fingerprint, notes: Sequence[Fingerprint]
) -> tuple[str, str]:
    """Drop a reply that only restates a note, and with it a question that only asked for that note."""
    for note in notes:
        restates = len(note & (answered | asked)) >= max(2, _RESTATED_SHARE * len(note))
        if restates and answered & note and answered <= note | asked:
            # One word more is a rewording in a bare question, but news in "I'm pregnant. What is the boat called?".
            leeway = 1 if _ONE_CLAUSE.fullmatch(user) else 0
            only_asked = user.endswith(("?", "？")) and len(asked - note) <= leeway and len(user) <= _LONGEST_ECHO
            if only_asked:
                return "", ""
            if answered <= note:
                return user, ""
    return user, assistant
