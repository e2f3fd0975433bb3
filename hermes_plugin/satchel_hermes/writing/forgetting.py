"""Forgetting: a tight preview, then erasure from the service and from every file of Satchel's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from satchel import (
    AuthenticationError,
    Capability,
    DeadlineError,
    InvalidRequestError,
    Memory,
    SatchelError,
    UnavailableError,
)
from satchel.models import MAX_BATCH
from satchel.subject import Subject
from satchel.text import keywords
from satchel_hermes.home import builtin
from satchel_hermes.runtime import Runtime
from satchel_hermes.service.connection import Deadline
from satchel_hermes.state.context import Contexts
from satchel_hermes.state.database import outdate_profiles
from satchel_hermes.state.imports import Imports
from satchel_hermes.state.ledger import Ledger
from satchel_hermes.state.outbox import Outbox, Write
from satchel_hermes.state.recent import Recent

_AWAIT_DELIVERY_SECONDS = 3


@dataclass(frozen=True)
class Preview:
    """With an `error`, the service could not be asked, and `memories` are only those still in the outbox."""

    memories: list[Memory]
    error: SatchelError | None = None

    @property
    def may_have_more(self) -> bool:
        return len(self.memories) >= MAX_BATCH


@dataclass(frozen=True)
class Erasure:
    """With an `error`, the outbox was purged but the service may still hold them."""

    ids: list[str]
    error: SatchelError | None = None


def preview(runtime: Runtime, subject: str, spaces: Sequence[str], deadline: Deadline) -> Preview:
    subject = runtime.reader.query_text(subject)
    if not keywords(subject):
        raise InvalidRequestError('Say what to forget in a few of its own words, such as "shed code".')
    runtime.mirror.catch_up()  # Or a built-in entry that it has yet to see would be copied afterwards.
    waiting = _waiting(runtime, Subject(subject), spaces)
    try:
        stored = runtime.connection.client(deadline).preview_forget(subject, spaces=spaces)
    except SatchelError as error:
        return Preview(waiting, error)
    return Preview([*{(memory.id, memory.space): memory for memory in (*stored, *waiting)}.values()])


def preview_ids(runtime: Runtime, ids: Sequence[str], spaces: Sequence[str], deadline: Deadline) -> Preview:
    """Raises NotFoundError if one of `ids` is in neither the outbox nor the service."""
    memories = []
    failure = None
    for memory_id in ids:
        waiting = [
            write.memory() for write in runtime.outbox.about(memory_id) if write.stores and write.space in spaces
        ]
        try:
            memories += waiting or [runtime.reader.get(memory_id, spaces, deadline)]
        except (UnavailableError, DeadlineError, AuthenticationError) as error:
            failure = error
    return Preview(memories, failure)


def erase(runtime: Runtime, targets: Iterable[tuple[str, str]], subject: str | None, deadline: Deadline) -> Erasure:
    """Erase memories, each given by its id and space."""
    subject = runtime.reader.query_text(subject) if subject else None
    erased: list[str] = []
    stored: dict[str, dict[str, str]] = {}
    removals: list[Write] = []
    # A batch on its way could land after the erasure. Satchel's own service would refuse it; others would not.
    with runtime.courier.delivery_lock(_AWAIT_DELIVERY_SECONDS):
        for memory_id, space in targets:
            waiting = [write for write in runtime.outbox.about(memory_id) if write.space == space]
            removals += (replace(write, text="") for write in waiting if write.action == "forget")
            if not _purge(runtime, memory_id, space):
                stored.setdefault(space, {})[runtime.outbox.stored_as(memory_id, space)] = memory_id
            if any(write.stores for write in waiting):
                erased.append(memory_id)
        error = None
        try:
            for space, ids in stored.items():
                gone = runtime.connection.client(deadline).forget([*ids], spaces=[space], subject=subject)
                erased += (ids[stored_as] for stored_as in gone if stored_as in ids)
        except SatchelError as failure:
            error = failure
    with runtime.database.transaction() as connection:
        if error and removals and runtime.config().can(Capability.DELETE):  # They were promised before this.
            Outbox.append(connection, runtime.config(), removals)
        outdate_profiles(connection)
    runtime.profiles.clear()
    runtime.database.scrub()
    return Erasure([*dict.fromkeys(erased)], error)


def unfinished(error: SatchelError) -> str:
    """A request that ran out of time may have arrived."""
    state = "may still hold it" if isinstance(error, DeadlineError) else "is untouched"
    return f"The service {state}; try again when it is back."


def still_in_hermes(runtime: Runtime, subject: str | None, memories: Sequence[Memory]) -> list[str]:
    """Sentences on where Hermes's own files, which Satchel never changes, still hold what was forgotten."""
    texts = {memory.text for memory in memories}
    places = [
        f"It still stands in {builtin.path_of(runtime.home, target)}. Remove it there; Satchel will not copy it again."
        for target in builtin.TARGETS
        for entries in [builtin.read_entries(runtime.home, target) or []]
        if any(entry in texts or (subject and Subject(subject).stands_in(entry)) for entry in entries)
    ]
    sessions = sorted({memory.origin.session for memory in memories if memory.origin.session})
    if sessions and runtime.home.transcripts.exists():
        named = ", ".join(sessions[:5]) + (" and others" if len(sessions) > 5 else "")
        places.append(
            f"Hermes keeps its own transcript of the chat ({named}). `hermes sessions delete ID` removes one."
        )
    return places


def _waiting(runtime: Runtime, subject: Subject, spaces: Sequence[str]) -> list[Memory]:
    """What is still in the outbox, by the service's rule: whatever mentions it, and the replies to that."""
    found = []
    turns = set()
    for write in runtime.outbox.everything_in(spaces):
        if not write.stores:
            if subject.stands_in(write.text):
                found.append(Memory(id=write.memory_id, space=write.space, text=write.text))
            continue
        memory = write.memory()
        if subject.stands_in(memory.text) or (memory.origin.role == "assistant" and memory.origin.turn in turns):
            found.append(memory)
            if memory.origin.role == "user" and memory.origin.turn:
                turns.add(memory.origin.turn)
    return found


def _purge(runtime: Runtime, memory_id: str, space: str) -> bool:
    """Remove every local trace of a memory. True if the service never heard of it."""
    with runtime.database.transaction() as connection:
        ids = [memory_id, *Outbox.aliases_of(connection, memory_id, space)]
        unsent = [Outbox.withdraw(connection, each, space) for each in ids]
        Outbox.discard_citing(connection, memory_id, space)
        Imports.forget(connection, [(each, space) for each in ids])
        Contexts.forget(connection, ids)
        for each in ids:
            Ledger(connection).stop_mirroring(each, space)
        # Some services rename turns, so no hash can be tied to this one. Without any, saying it anew is captured.
        Recent.clear(connection, space)
    return unsent[0]
