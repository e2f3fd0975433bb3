"""The home's side of import and export: queuing what comes in, and the record of what came in before."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from satchel import Capability, Memory
from satchel.models import Changes
from satchel_hermes.engine.holding import hold_reason
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.writer import Writer
from satchel_hermes.state.imports import Imported
from satchel_hermes.state.outbox import Write
from satchel_hermes.state.transaction import State


@dataclass(frozen=True)
class Incoming:
    """A memory to import, and what to record about it."""

    memory: Memory
    record: Imported
    replaces_stored: bool
    outdated: Write | None = None  # An earlier version that waits for review, which nobody need look at now.


class Transfer:
    def __init__(self, config: LiveConfig, state: State, writer: Writer) -> None:
        self._config = config
        self._state = state
        self._writer = writer

    def queue(self, batch: Sequence[Incoming]) -> None:
        """Put a batch in the outbox and on record, all or nothing. The caller delivers it."""
        with self._state.transaction() as tx:
            for incoming in batch:
                if incoming.outdated:
                    tx.outbox.discard([incoming.outdated])
                self._writer.stage(tx, [incoming.memory], "import", replace=incoming.replaces_stored)
                tx.imports.record(incoming.memory.id, incoming.memory.space, incoming.record)

    def note_source(self, memories: Sequence[Memory], path: Path) -> None:
        """Record where these came from, for `forget --imported`."""
        with self._state.transaction() as tx:
            for memory in memories:
                tx.sources.add(memory, path)

    def change(self, memory_id: str, space: str, changes: Changes) -> None:
        self._writer.update(memory_id, space, changes, "import")

    def retire(self, memory_id: str, space: str, record: Imported) -> None:
        """Take an imported memory out of recall, because its source no longer has it."""
        archive = self._config().can(Capability.ARCHIVE)
        with self._state.transaction() as tx:
            self._writer.retract(tx, memory_id, space, "", archive=archive)
            tx.imports.record(memory_id, space, record)

    def remove(self, memory: Memory, record: Imported) -> None:
        """Queue the erasure of an imported memory that its source no longer has."""
        with self._state.transaction() as tx:
            self._writer.retract(tx, memory.id, memory.space, "", archive=False)
            tx.imports.record(memory.id, memory.space, record)
            tx.sources.drop(memory.id, memory.space)

    def source_of(self, memory: Memory) -> Path | None:
        with self._state.read_only() as tx:
            return tx.sources.path_of(memory.id, memory.space)

    def would_hold(self, memory: Memory) -> bool:
        return hold_reason(memory.text, "import", self._config()) is not None

    def scrub(self) -> None:
        """Leave no trace of imported text that turned out to have been forgotten."""
        self._state.database.scrub()

    def account(self) -> str | None:
        """A digest of the account that was last reached."""
        with self._state.read_only() as tx:
            return tx.routes.account()

    def records_of(self, memory_id: str) -> dict[str, Imported]:
        """What became of this id in each space that it was imported into or forgotten from."""
        with self._state.read_only() as tx:
            return tx.imports.of(memory_id)

    def spaces(self) -> list[str]:
        with self._state.read_only() as tx:
            return tx.imports.spaces()

    def unsent(self, memory: Memory) -> list[Write]:
        """The versions of `memory` that are still in the outbox, oldest first."""
        with self._state.read_only() as tx:
            return [write for write in tx.outbox.about(memory.id) if write.stores and write.space == memory.space]

    def stored_as(self, memory: Memory) -> str:
        with self._state.read_only() as tx:
            return tx.outbox.stored_as(memory.id, memory.space)

    def mirrors_twin_of(self, memory: Memory) -> bool:
        with self._state.read_only() as tx:
            return tx.mirrored.has_twin_of(memory)

    def joined_at(self, session: str) -> float | None:
        """Since when this home has been capturing a session."""
        with self._state.read_only() as tx:
            return tx.sessions.joined_at(session)

    def note_export(self, manifest_hash: str) -> None:
        """Record that the current account wrote the export with this manifest."""
        with self._state.transaction() as tx:
            tx.marks.set(f"export {manifest_hash}", tx.routes.account())

    def wrote_export(self, manifest_hash: str) -> bool:
        with self._state.read_only() as tx:
            return bool(tx.marks.get(f"export {manifest_hash}") == tx.routes.account())
