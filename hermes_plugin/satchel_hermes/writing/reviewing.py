"""A person's verdict on the writes that are out of line. No tool of the agent's reaches this."""

from collections.abc import Sequence
from typing import Any

from satchel import InvalidRequestError, NotFoundError
from satchel.models import MAX_TEXT
from satchel_hermes.runtime import Runtime
from satchel_hermes.state.imports import Imports
from satchel_hermes.state.ledger import Ledger
from satchel_hermes.state.outbox import Outbox, Write
from satchel_hermes.state.recent import Recent


def waiting(runtime: Runtime) -> list[Write]:
    return runtime.outbox.out_of_line(runtime.config())


def describe(write: Write) -> dict[str, Any]:
    fields = write.fields()
    return {
        "id": write.memory_id,
        "text": write.text,
        "type": fields.get("type"),
        "space": write.space,
        "action": write.action,
        "state": write.state,
        "reason": write.reason,
        "queued_at": write.queued_at,
    }


def find(runtime: Runtime, ids: Sequence[str]) -> list[Write]:
    writes = waiting(runtime)
    if unknown := set(ids) - {write.memory_id for write in writes}:
        raise NotFoundError(f"Nothing with the id {min(unknown)} is waiting. `satchel review` lists what is.")
    wanted = set(ids)
    return [write for write in writes if write.memory_id in wanted]


def approve(runtime: Runtime, write: Write, text: str | None = None) -> None:
    """Send it to the current account, with `text` in place of its own if given."""
    edited = write.text if text is None else runtime.writer.screened(text).strip()
    if text is not None and not 0 < len(edited) <= MAX_TEXT:
        raise InvalidRequestError(f"The new text must have between 1 and {MAX_TEXT:,} characters.")
    runtime.outbox.release(runtime.config(), write, edited)
    runtime.worker.wake()


def reject(runtime: Runtime, writes: Sequence[Write]) -> None:
    with runtime.database.transaction() as connection:
        for write in writes:
            Outbox.discard(connection, write)
            if write.stores:
                Imports.reject(connection, write.memory_id, write.space)
            if write.action == "store":
                Outbox.withdraw(connection, write.memory_id, write.space)
                Ledger(connection).stop_mirroring(write.memory_id, write.space)
                Recent.drop(connection, write.memory_id, write.space)
    runtime.database.scrub()
