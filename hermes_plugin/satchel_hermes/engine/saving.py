"""Saving on purpose: queue it, try at once to deliver it, and say truthfully which happened."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from satchel import Capability, Memory, Origin, dismissals
from satchel.models import Changes
from satchel.validation import validated
from satchel_hermes.engine.holding import Author
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.worker import Worker
from satchel_hermes.engine.writer import Writer
from satchel_hermes.screen.screening import screened
from satchel_hermes.state.outbox import Write
from satchel_hermes.state.transaction import State, Transaction


@dataclass(frozen=True)
class Saved:
    id: str
    state: Literal["delivered", "queued", "held", "refused"]
    reason: str | None = None


class Saving:
    def __init__(self, config: LiveConfig, state: State, writer: Writer, worker: Worker) -> None:
        self._config = config
        self._state = state
        self._writer = writer
        self._worker = worker

    def store(self, text: str, author: Author, seconds: float, **fields: Any) -> Saved:
        writes = self._writer.store([self._writer.compose(text, **fields)], author)
        return self.follow(writes, seconds)[0]

    def supersede(self, old: Memory, text: str, origin: Origin, author: Author, seconds: float) -> Saved:
        """Replace what a memory says. Where the service keeps history, the old one stays as superseded."""
        config = self._config()
        if config.can(Capability.UPDATE) and not config.can(Capability.ARCHIVE):
            with validated():
                changes = Changes(text=screened(text, config))
            return self.follow([self._writer.update(old.id, old.space, changes, author)], seconds)[0]
        tags = dismissals.other_tags(old.tags)  # Dismissals name places in the old text.
        kept = {"space": old.space, "pinned": old.pinned, "tags": tags, "depends_on": old.depends_on}
        kind = "fact" if old.type == "episode" else old.type
        return self.store(text, author, seconds, type=kind, origin=origin, supersedes=[old.id], **kept)

    def correct(self, memory_id: str, space: str, changes: Changes, seconds: float) -> Saved:
        return self.follow([self._writer.update(memory_id, space, changes, "person")], seconds)[0]

    def follow(self, writes: Sequence[Write], seconds: float) -> list[Saved]:
        """Wait about `seconds` for the delivery of `writes`, and say how far each got."""
        if any(write.state == "queued" for write in writes):
            self._worker.wake()
            self._worker.flush(seconds)
        with self._state.read_only() as tx:
            return [_fate_of(write, tx) for write in writes]


def _fate_of(write: Write, tx: Transaction) -> Saved:
    waiting = next((other for other in tx.outbox.about(write.memory_id) if other.key == write.key), None)
    if waiting is None:
        return Saved(tx.outbox.stored_as(write.memory_id, write.space), "delivered")
    if waiting.state in ("held", "refused"):
        return Saved(write.memory_id, waiting.state, waiting.reason)
    failure = tx.health.standing_failure("write")
    return Saved(write.memory_id, "queued", failure.message if failure else None)
