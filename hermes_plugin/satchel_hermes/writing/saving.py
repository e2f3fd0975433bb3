"""Saving on purpose: queue it, try at once to deliver it, and say truthfully which happened."""

from dataclasses import dataclass
from typing import Literal

from satchel import Capability, Memory, Origin
from satchel_hermes.runtime import Runtime
from satchel_hermes.state.outbox import Write
from satchel_hermes.writing.writer import Author


@dataclass(frozen=True)
class Saved:
    id: str
    state: Literal["delivered", "queued", "held", "refused"]
    reason: str | None = None


def save(runtime: Runtime, memory: Memory, author: Author, seconds: float) -> Saved:
    (write,) = runtime.writer.store([memory], author)
    return follow(runtime, write, seconds)


def revise(runtime: Runtime, old: Memory, text: str, origin: Origin, author: Author, seconds: float) -> Saved:
    """Replace what a memory says. Where the service keeps history, the old one stays as superseded; else it goes."""
    config = runtime.config()
    if config.can(Capability.UPDATE) and not config.can(Capability.ARCHIVE):
        return follow(runtime, runtime.writer.update(old.id, old.space, author, text=text), seconds)
    kept = {"space": old.space, "pinned": old.pinned, "tags": old.tags, "depends_on": old.depends_on}
    kind = "fact" if old.type == "episode" else old.type
    new = runtime.writer.compose(text, type=kind, origin=origin, supersedes=[old.id], **kept)
    return save(runtime, new, author, seconds)


def follow(runtime: Runtime, write: Write, seconds: float) -> Saved:
    """See a queued write as far as it gets in about `seconds`."""
    if write.state == "queued":
        runtime.worker.flush(seconds)
    waiting = next((other for other in runtime.outbox.about(write.memory_id) if other.key == write.key), None)
    if waiting is None:
        return Saved(runtime.outbox.stored_as(write.memory_id, write.space), "delivered")
    if waiting.state in ("held", "refused"):
        return Saved(write.memory_id, waiting.state, waiting.reason)
    failure = runtime.health.standing_failure("write")
    return Saved(write.memory_id, "queued", failure.message if failure else None)
