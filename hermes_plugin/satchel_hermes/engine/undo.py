"""Takes back the memories of turns that were undone. The erasure is queued, so it waits for no service."""

from collections.abc import Sequence
from itertools import takewhile

from satchel import Capability
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.worker import Worker
from satchel_hermes.engine.writer import Writer
from satchel_hermes.home import drafts
from satchel_hermes.home.transcripts import TranscriptMessage
from satchel_hermes.screen.screening import screened_query
from satchel_hermes.state.transaction import State, Transaction
from satchel_hermes.state.turns import CapturedTurn, checksum


class Undo:
    def __init__(self, config: LiveConfig, state: State, writer: Writer, worker: Worker) -> None:
        self._config = config
        self._state = state
        self._writer = writer
        self._worker = worker

    def sessions(self) -> list[str]:
        """The latest sessions that have turns to take back."""
        with self._state.read_only() as tx:
            return tx.turns.latest_sessions()

    def not_yet_followed(self, undone: Sequence[TranscriptMessage]) -> list[TranscriptMessage]:
        with self._state.read_only() as tx:
            return [message for message in undone if not tx.turns.is_followed(message.session, message.id)]

    def take_back(self, undone: TranscriptMessage, standing: Sequence[str], earlier: Sequence[str]) -> None:
        """Erase the turn of an undone message. `earlier` are the messages before it, of which some are `standing`."""
        with self._state.transaction() as tx:
            if tx.turns.is_followed(undone.session, undone.id):
                return
            tx.turns.mark_followed(undone.session, undone.id)
            turns = _turns_of(undone, tx.turns.of(undone.session), standing, earlier)
            for turn in turns:
                self._erase(tx, turn, undone.text)
        if turns:
            self._finish()

    def take_back_last(self, session: str) -> None:
        with self._state.transaction() as tx:
            for turn in tx.turns.of(session)[-1:]:
                self._erase(tx, turn, "")
        self._finish()

    def _erase(self, tx: Transaction, turn: CapturedTurn, message: str) -> None:
        config = self._config()
        keeps_our_ids = config.can(Capability.BATCH)
        for memory_id, space in turn.memories:
            is_renamed = tx.outbox.stored_as(memory_id, space) != memory_id
            if keeps_our_ids and is_renamed:
                continue  # It only repeated a memory from before this turn.
            drafts.discard(config.home, [memory_id], space)
            tx.outbox.discard_citing([memory_id], space)
            if keeps_our_ids:
                self._writer.retract(tx, memory_id, space, "", archive=False)
            elif is_renamed and config.can(Capability.DELETE):
                self._writer.retract(tx, memory_id, space, screened_query(message, config), archive=False)
            else:
                tx.outbox.withdraw(memory_id, space)
                tx.recent.drop(memory_id, space)
        tx.contexts.forget([memory_id for memory_id, _ in turn.memories])
        tx.turns.drop(turn)

    def _finish(self) -> None:
        self._worker.wake()
        self._state.database.scrub()


def _turns_of(
    undone: TranscriptMessage, turns: Sequence[CapturedTurn], standing: Sequence[str], earlier: Sequence[str]
) -> list[CapturedTurn]:
    """Of a session's `turns`, the one that an undone message began, and any attempts that it was a retry of."""
    wanted = checksum(undone.text)
    alike = [turn for turn in turns if turn.checksum == wanted]
    if not alike:
        return []
    last = alike[-1]
    position = turns.index(last)
    # A turn that was cut off may have no record, and must not take an earlier one with the same words.
    # The time alone cannot tell, because compression writes a message anew.
    if last.recorded_at < undone.written_at:
        still_there = [checksum(message) for message in standing]
        is_before_a_standing_turn = any(later.checksum in still_there for later in turns[position + 1 :])
        if is_before_a_standing_turn or len(alike) <= still_there.count(wanted):
            return []
    if wanted in map(checksum, earlier):
        return [last]
    # The gateway's `/retry` deletes an attempt from the transcript, and only the first attempt holds the user's words.
    before = reversed(turns[:position])
    return [last, *takewhile(lambda turn: turn.checksum == wanted and turn.recorded_at < undone.written_at, before)]
