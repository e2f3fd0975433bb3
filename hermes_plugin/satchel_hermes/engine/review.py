"""A person's verdict on the writes that are held, refused or stranded. No tool of the agent's reaches this."""

from collections.abc import Iterable, Sequence
from typing import Any

from satchel import InvalidRequestError, Memory, NotFoundError
from satchel.models import MAX_TEXT
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.saving import Saved, Saving
from satchel_hermes.engine.writer import Writer
from satchel_hermes.screen.fingerprint import adds_nothing, fingerprint
from satchel_hermes.screen.screening import screened
from satchel_hermes.state.outbox import Write
from satchel_hermes.state.transaction import State


class Review:
    def __init__(self, config: LiveConfig, state: State, writer: Writer, saving: Saving) -> None:
        self._config = config
        self._state = state
        self._writer = writer
        self._saving = saving

    def waiting(self) -> list[Write]:
        config = self._config()
        with self._state.read_only() as tx:
            return tx.outbox.for_review(config)

    def find(self, ids: Sequence[str]) -> list[Write]:
        """The waiting writes about these memories. Raises NotFoundError if one has none."""
        writes = self.waiting()
        wanted = set(ids)
        if unknown := wanted - {write.memory_id for write in writes}:
            raise NotFoundError(f"Nothing with the id {min(unknown)} is waiting. `satchel review` lists what is.")
        return [write for write in writes if write.memory_id in wanted]

    def describe(self, write: Write) -> dict[str, Any]:
        """A write as `review --json` and the viewer show it."""
        return {
            "id": write.memory_id,
            "text": write.text,
            "type": write.fields().get("type"),
            "space": write.space,
            "action": write.action,
            "state": write.state,
            "reason": write.reason,
            "queued_at": write.queued_at,
        }

    def approve(self, writes: Sequence[Write], text: str | None, seconds: float) -> list[Saved]:
        """Send `writes` to the current account, with `text` in place of their own if it is given."""
        config = self._config()
        if text is not None:
            text = screened(text, config).strip()
            if not 0 < len(text) <= MAX_TEXT:
                raise InvalidRequestError(f"The new text must have between 1 and {MAX_TEXT:,} characters.")
        with self._state.transaction() as tx:
            released = [tx.outbox.release(config, write, text or write.text) for write in writes]
            tx.marks.outdate_briefs()
        return self._saving.follow(released, seconds)

    def reject(self, writes: Sequence[Write]) -> None:
        with self._state.transaction() as tx:
            for write in writes:
                tx.outbox.discard([write])
                if write.stores:
                    tx.imports.reject(write.memory_id, write.space)
                if write.action == "store":
                    tx.outbox.withdraw(write.memory_id, write.space)
                    tx.mirrored.stop_mirroring(write.memory_id, write.space)
                    tx.recent.drop(write.memory_id, write.space)
        self._state.database.scrub()

    def propose(self, proposals: Iterable[Memory]) -> list[Memory]:
        """Hold a model's proposals for review, apart from those that wait already. Returns the new ones."""
        fresh = [proposal for proposal in proposals if not self._is_waiting(proposal)]
        return [write.memory() for write in self._writer.store(fresh, "model")]

    def _is_waiting(self, proposal: Memory) -> bool:
        """Whether the outbox has it already, in these words or in others about the same messages."""
        with self._state.read_only() as tx:
            waiting = [write.memory() for write in tx.outbox.everything_in([proposal.space]) if write.stores]
        for other in waiting:
            same_sources = other.tags == proposal.tags and set(other.origin.sources) == set(proposal.origin.sources)
            same_words = adds_nothing(fingerprint(proposal.text), fingerprint(other.text))
            if other.type != "episode" and (same_words or same_sources):
                return True
        return False
