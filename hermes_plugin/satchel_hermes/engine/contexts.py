"""Keeps track of what the model has been shown in each chat, so that nothing is shown twice."""

from collections.abc import Collection, Sequence

from satchel import Memory
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.errors import OutboxError
from satchel_hermes.home import builtin
from satchel_hermes.screen.fingerprint import Fingerprint, fingerprint
from satchel_hermes.screen.screening import screened
from satchel_hermes.state.contexts import Context
from satchel_hermes.state.health import RecallOutcome
from satchel_hermes.state.transaction import State


class ChatContexts:
    def __init__(self, config: LiveConfig, state: State) -> None:
        self._config = config
        self._state = state

    def load(self, session: str) -> Context:
        """The session's context, or an empty one if it cannot be read."""
        try:
            with self._state.read_only() as tx:
                return tx.contexts.load(session)
        except OutboxError:
            return Context()

    def has_turns(self, session: str) -> bool:
        """Whether anything of the session was captured, perhaps by another process."""
        try:
            with self._state.read_only() as tx:
                return bool(session and tx.turns.of(session))
        except OutboxError:
            return False

    def record_recall(
        self,
        session: str,
        notes: Sequence[tuple[Memory, Fingerprint]],
        has_brief: bool,
        outcome: RecallOutcome | None,
        seconds: float,
    ) -> None:
        """Add what was shown to the context, and the `outcome` of any search to the figures that `status` shows."""
        with self._state.best_effort() as tx:
            if notes or has_brief:
                tx.contexts.add(session, notes, has_brief)
            if outcome:
                tx.health.recalled(outcome, seconds)

    def add_builtin(self, session: str, targets: Collection[str]) -> None:
        """Count the built-in entries in Hermes's system prompt as shown. A resumed session keeps its old prompt."""
        with self._state.read_only() as tx:
            if tx.contexts.has_builtin(session):
                return
        fingerprints = self.builtin(targets)
        with self._state.best_effort() as tx:
            tx.contexts.add_builtin(session, fingerprints)

    def builtin(self, targets: Collection[str]) -> list[Fingerprint]:
        """What these files of Hermes's built-in memory say now."""
        entries = [entry for target in targets for entry in builtin.read_entries(self._config.home, target) or []]
        return [fingerprint(screened(entry, self._config())) for entry in entries]

    def restart(self, session: str) -> None:
        """Empty the context. After compression or an undo, everything is worth showing again."""
        with self._state.best_effort() as tx:
            tx.contexts.restart(session)

    def branch(self, session: str, parent: str) -> None:
        """Give a new session the context of the one that it was branched from."""
        with self._state.best_effort() as tx:
            if tx.contexts.load(session) == Context():
                tx.contexts.copy(session, parent)
