"""Erases memories from the service and from the home, in an order that loses nothing else if the service fails."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from satchel import Capability, SatchelError
from satchel.models import MAX_BATCH
from satchel_hermes.engine.delivery import Delivery
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.many_spaces import in_groups
from satchel_hermes.home import drafts
from satchel_hermes.home.config import Config
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.state.outbox import Write
from satchel_hermes.state.transaction import State, Transaction

_AWAIT_DELIVERY_SECONDS = 3
_SLOW_BATCH = 10  # Where each memory takes requests of its own.


@dataclass(frozen=True)
class Erasure:
    """`ids` are those that are gone. With an `error`, the service may still hold the others."""

    ids: list[str]
    error: SatchelError | None = None
    reached_service: bool = False  # Whether any of them were erased there, and not just from the outbox.


@dataclass(frozen=True)
class _Target:
    id: str
    stored_as: str
    sent_as: frozenset[str]  # Every id under which the home may know it.


class Erasing:
    def __init__(self, config: LiveConfig, state: State, connection: Connection, delivery: Delivery) -> None:
        self._config = config
        self._state = state
        self._connection = connection
        self._delivery = delivery

    def erase(self, targets: Iterable[tuple[str, str]], query: str | None, deadline: Deadline) -> Erasure:
        """Erase memories, each given by its id and space. `deadline` bounds each request.

        `query` is the subject that found them, for a service that erases by nothing else.
        """
        config = self._config()
        ids_by_space: dict[str, list[str]] = {}
        # Replies go first: if this is cut short, one could not be found again without its message.
        for memory_id, space in reversed(list(dict.fromkeys(targets))):
            ids_by_space.setdefault(space, []).append(memory_id)
        for space, ids in ids_by_space.items():
            drafts.discard(config.home, ids, space)
        from_outbox: list[str] = []
        from_service: list[str] = []
        error = None
        # A batch on its way could land after the erasure. Satchel's own service would refuse it; others would not.
        with self._delivery.lock(_AWAIT_DELIVERY_SECONDS):
            stored: dict[str, list[_Target]] = {}
            with self._state.transaction() as tx:
                for space, ids in ids_by_space.items():
                    withdrawn, stored[space] = _erase_in_home(tx, config, ids, space)
                    from_outbox += withdrawn
            try:
                for gone in self._erase_in_service(stored, query, deadline):
                    from_service += gone
            except SatchelError as failure:
                error = failure
        with self._state.transaction() as tx:
            tx.marks.outdate_briefs()
        self._state.database.scrub()
        return Erasure(list(dict.fromkeys([*from_outbox, *from_service])), error, reached_service=bool(from_service))

    def _erase_in_service(
        self, stored: dict[str, list[_Target]], query: str | None, deadline: Deadline
    ) -> Iterator[list[str]]:
        """Yield the ids erased, batch by batch. A memory's queued edits are dropped only once it is really gone."""
        if not any(stored.values()):
            return
        config, client = self._config(), self._connection.client(deadline)
        for space, targets in stored.items():
            for batch in in_groups(targets, _batch_size(config, targets)):
                gone = set(client.forget([target.stored_as for target in batch], spaces=[space], subject=query))
                with self._state.transaction() as tx:
                    for target in batch:
                        for memory_id in target.sent_as:
                            tx.outbox.withdraw(memory_id, space)
                            tx.sources.drop(memory_id, space)
                yield [target.id for target in batch if target.stored_as in gone]


def _erase_in_home(tx: Transaction, config: Config, ids: Sequence[str], space: str) -> tuple[list[str], list[_Target]]:
    """Erase what can go whatever the service does. Returns the ids that left the outbox, and what it may hold."""
    aliases = tx.outbox.aliases_in(space)
    targets = [
        _Target(memory_id, tx.outbox.stored_as(memory_id, space), frozenset([memory_id, *aliases.get(memory_id, [])]))
        for memory_id in ids
    ]
    _drop_traces(tx, [memory_id for target in targets for memory_id in target.sent_as], space)
    withdrawn, stored = [], []
    for target in targets:
        if any(write.action == "store" and write.space == space for write in tx.outbox.about(target.id)):
            withdrawn.append(target.id)
            tx.sources.drop(target.id, space)
            if tx.outbox.withdraw(target.id, space):
                continue  # The service never heard of it.
            if config.can(Capability.BATCH):  # It may have arrived, so its removal must arrive too.
                tx.outbox.append(config, [Write("forget", target.id, space)])
        elif config.can(Capability.DELETE):
            for memory_id in target.sent_as:
                tx.outbox.blank_removals(memory_id, space)
        stored.append(target)
    return withdrawn, stored


def _drop_traces(tx: Transaction, ids: Sequence[str], space: str) -> None:
    """Drop the copies, hashes and proposals that were made from these memories."""
    tx.outbox.discard_citing(ids, space)
    tx.contexts.forget(ids)
    tx.undistilled.drop(ids, space)
    for memory_id in ids:
        tx.imports.forget(memory_id, space)
        tx.mirrored.stop_mirroring(memory_id, space)
    # Some services rename turns, so no hash can be tied to these. Without any, saying them anew is captured.
    tx.recent.clear(space)


def _batch_size(config: Config, targets: Sequence[_Target]) -> int:
    if not config.can(Capability.DELETE):
        return max(1, len(targets))  # It erases all that match a subject, or none.
    return MAX_BATCH if config.can(Capability.BATCH) else _SLOW_BATCH
