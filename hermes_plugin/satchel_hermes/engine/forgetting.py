"""Forgetting: a tight preview, then erasure from the service and from every file of Satchel's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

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
from satchel_hermes.engine.delivery import Delivery
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.mirror import Mirror
from satchel_hermes.engine.reader import Reader
from satchel_hermes.home import builtin
from satchel_hermes.screen.screening import screened_query
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.state.outbox import Write
from satchel_hermes.state.transaction import State, Transaction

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


class Forgetting:
    def __init__(
        self,
        config: LiveConfig,
        state: State,
        connection: Connection,
        reader: Reader,
        delivery: Delivery,
        mirror: Mirror,
    ) -> None:
        self._config = config
        self._state = state
        self._connection = connection
        self._reader = reader
        self._delivery = delivery
        self._mirror = mirror

    def preview(self, subject: str, spaces: Sequence[str], deadline: Deadline) -> Preview:
        """The memories that hold every word of `subject`, and the replies to them."""
        subject = screened_query(subject, self._config())
        if not keywords(subject):
            raise InvalidRequestError('Say what to forget in a few of its own words, such as "shed code".')
        self._mirror.catch_up()  # Or a built-in entry that it has yet to see would be copied afterwards.
        with self._state.read_only() as tx:
            waiting = _mentioning(Subject(subject), tx.outbox.everything_in(spaces))
        try:
            stored = self._connection.client(deadline).preview_forget(subject, spaces=spaces)
        except SatchelError as error:
            return Preview(waiting, error)
        unique = {(memory.id, memory.space): memory for memory in (*stored, *waiting)}
        return Preview(list(unique.values()))

    def preview_ids(self, ids: Sequence[str], spaces: Sequence[str], deadline: Deadline) -> Preview:
        """The memories with these ids. Raises NotFoundError if one is in neither the outbox nor the service."""
        memories = []
        failure = None
        for memory_id in ids:
            with self._state.read_only() as tx:
                writes = tx.outbox.about(memory_id)
            waiting = [write.memory() for write in writes if write.stores and write.space in spaces]
            try:
                memories += waiting or [self._reader.get(memory_id, spaces, deadline)]
            except (UnavailableError, DeadlineError, AuthenticationError) as error:
                failure = error
        return Preview(memories, failure)

    def offer(self, session: str, memories: Sequence[Memory]) -> None:
        """Record that the agent of a session was shown these for forgetting. It may erase no others."""
        with self._state.transaction() as tx:
            tx.contexts.add_previewed(session, memories)

    def offered(self, session: str) -> list[tuple[str, str]]:
        with self._state.read_only() as tx:
            return tx.contexts.previewed(session)

    def erase(self, targets: Iterable[tuple[str, str]], subject: str | None, deadline: Deadline) -> Erasure:
        """Erase memories, each given by its id and space."""
        config = self._config()
        subject = screened_query(subject, config) if subject else None
        erased: list[str] = []
        stored: dict[str, dict[str, str]] = {}
        removals: list[Write] = []
        # A batch on its way could land after the erasure. Satchel's own service would refuse it; others would not.
        with self._delivery.lock(_AWAIT_DELIVERY_SECONDS):
            for memory_id, space in targets:
                with self._state.transaction() as tx:
                    waiting = [write for write in tx.outbox.about(memory_id) if write.space == space]
                    if not _purge(tx, memory_id, space):
                        stored.setdefault(space, {})[tx.outbox.stored_as(memory_id, space)] = memory_id
                removals += (replace(write, text="") for write in waiting if write.action == "forget")
                if any(write.stores for write in waiting):
                    erased.append(memory_id)
            error = None
            try:
                for space, ids in stored.items():
                    gone = self._connection.client(deadline).forget([*ids], spaces=[space], subject=subject)
                    erased += (ids[stored_as] for stored_as in gone if stored_as in ids)
            except SatchelError as failure:
                error = failure
        with self._state.transaction() as tx:
            if error and removals and config.can(Capability.DELETE):  # They were promised before this.
                tx.outbox.append(config, removals)
            tx.marks.outdate_briefs()
        self._state.database.scrub()
        return Erasure(list(dict.fromkeys(erased)), error)

    def explain(self, error: SatchelError) -> str:
        """What a failure means for an erasure. A request that ran out of time may have arrived."""
        state = "may still hold it" if isinstance(error, DeadlineError) else "is untouched"
        return f"The service {state}; try again when it is back."

    def still_in_hermes(self, subject: str | None, memories: Sequence[Memory]) -> list[str]:
        """Sentences on where Hermes's own files, which Satchel never changes, still hold what was forgotten."""
        home = self._config.home
        texts = {memory.text for memory in memories}
        places = []
        for target in builtin.TARGETS:
            entries = builtin.read_entries(home, target) or []
            if any(entry in texts or (subject and Subject(subject).stands_in(entry)) for entry in entries):
                path = builtin.path_of(home, target)
                places.append(f"It still stands in {path}. Remove it there; Satchel will not copy it again.")
        sessions = sorted({memory.origin.session for memory in memories if memory.origin.session})
        if sessions and home.transcripts.exists():
            named = ", ".join(sessions[:5]) + (" and others" if len(sessions) > 5 else "")
            places.append(
                f"Hermes keeps its own transcript of the chat ({named}). `hermes sessions delete ID` removes one."
            )
        return places

    def damaged_copies(self) -> list[Path]:
        """The damaged files that were set aside, which forgetting cannot reach into."""
        return self._state.database.damaged_copies()


def _mentioning(subject: Subject, writes: Iterable[Write]) -> list[Memory]:
    """What is still in the outbox, by the service's rule: whatever mentions it, and the replies to that."""
    found = []
    turns = set()
    for write in writes:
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


def _purge(tx: Transaction, memory_id: str, space: str) -> bool:
    """Remove every local trace of a memory. True if the service never heard of it."""
    ids = [memory_id, *tx.outbox.aliases_of(memory_id, space)]
    unsent = [tx.outbox.withdraw(each, space) for each in ids]
    tx.outbox.discard_citing(memory_id, space)
    tx.contexts.forget(ids)
    for each in ids:
        tx.imports.forget(each, space)
        tx.mirrored.stop_mirroring(each, space)
    # Some services rename turns, so no hash can be tied to this one. Without any, saying it anew is captured.
    tx.recent.clear(space)
    return unsent[0]
