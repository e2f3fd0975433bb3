"""Sends the outbox to the service: in order, in batches, one process at a time."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile

from pydantic import ValidationError

import satchel
from satchel import (
    Capability,
    DeadlineError,
    InvalidRequestError,
    NotFoundError,
    Receipt,
    SatchelError,
    UnavailableError,
    UnsupportedError,
)
from satchel.filelock import FileLock
from satchel.models import MAX_BATCH
from satchel_hermes.errors import OutboxError
from satchel_hermes.home.config import Config, digest
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.state import routes
from satchel_hermes.state.database import Database
from satchel_hermes.state.health import Health
from satchel_hermes.state.outbox import Outbox, Write
from satchel_hermes.writing.writer import Writer, late_hold_reason

SEND_SECONDS = 120.0  # Some services run a language model before they answer a write.
_SUSPECT_AFTER_SECONDS = 60  # Until a write has failed for this long, the fault is taken to be the service's.


class Courier:
    def __init__(
        self, config: Callable[[], Config], database: Database, connection: Connection, writer: Writer
    ) -> None:
        self._config = config
        self._database = database
        self._connection = connection
        self._unsaved = writer.unsaved
        self._outbox = Outbox(database)
        self._health = Health(database)
        self._batch_size = MAX_BATCH
        self._overtaken: str | None = None  # The key of a failing write, once the service has taken a later one.

    def deliver(self, *, patience: float = 0, send_seconds: float = SEND_SECONDS) -> bool:
        """Send all that is due. False if another deliverer was still at work after `patience` seconds.

        A failure is recorded for `status` and raised, and leaves the writes where they were.
        """
        try:
            self._rescue_unsaved(send_seconds)
            if not self._outbox.has_queued():
                return True
            with self.delivery_lock(patience) as mine:
                while mine and self._deliver_batch(Deadline(send_seconds)):
                    pass
                return mine
        except SatchelError as error:
            self._health.failed("write", self._connection.explain(error))
            raise

    @contextmanager
    def delivery_lock(self, patience: float) -> Iterator[bool]:
        """Try to be the home's only deliverer for the length of the block."""
        lock = FileLock(self._database.path.with_name("delivery.lock"))
        try:
            yield lock.acquire(patience)
        finally:
            lock.release()

    def _deliver_batch(self, deadline: Deadline) -> bool:
        config = self._config()
        if not routes.is_verified(self._database, config):
            self._connection.account(deadline, config)
        due = self._outbox.due(config, self._batch_size)
        if not due:
            return False
        suspects = [(write, reason) for write in due if (reason := late_hold_reason(write, config))]
        for write, hold in suspects:
            self._outbox.set_aside(write, "held", hold)
        if suspects:
            return True
        head = due[0]
        batch = [*takewhile(lambda write: _travel_together(head, write, config), due)] or [head]
        client = self._connection.client(deadline, retries=0, config=config)
        if self._outbox.claim(batch):
            self._attempt(client, config, batch)
        return True

    def _attempt(self, client: "satchel.Client", config: Config, batch: Sequence[Write]) -> None:
        """Deliver `batch`, or narrow down which of its writes is at fault, or raise."""
        head, halved = batch[0], max(1, len(batch) // 2)
        try:
            receipts = self._send(client, batch)
        except (InvalidRequestError, UnsupportedError, ValidationError) as error:
            if len(batch) == 1:
                reason = self._connection.explain(error) if isinstance(error, SatchelError) else "It is damaged."
                self._outbox.set_aside(head, "refused", reason)
            self._batch_size = halved
        except UnavailableError as error:
            if not _may_be_its_fault(error, head):
                raise
            if len(batch) == 1 and not self._single_out(client, config, head, error):
                raise
            self._batch_size = halved
        except DeadlineError:
            self._batch_size = halved
            raise
        else:
            self._outbox.settle(batch, receipts)
            self._health.wrote()
            self._batch_size = min(MAX_BATCH, self._batch_size * 2)

    def _single_out(self, client: "satchel.Client", config: Config, head: Write, error: UnavailableError) -> bool:
        """Set `head` aside if the service fails on it both before and after taking a later turn. False if stuck."""
        if self._overtaken == head.key:
            self._outbox.set_aside(head, "refused", self._connection.explain(error))
            return True
        turns = (w for w in self._outbox.due(config, MAX_BATCH)[:0:-1] if w.stores and w.fields()["origin"]["turn"])
        later = next((write for write in turns if not late_hold_reason(write, config)), None)
        if later is None or not self._outbox.claim([later]):
            return False
        self._outbox.settle([later], self._send(client, [later]))
        self._overtaken = head.key
        return True

    def _send(self, client: "satchel.Client", batch: Sequence[Write]) -> list[Receipt]:
        client = client.with_options(
            idempotency_key=digest(*(write.key for write in batch)), resend=any(write.attempted for write in batch)
        )
        head = batch[0]
        if head.stores:
            return client.store_many([write.memory() for write in batch], replace=head.action == "replace")
        target = self._outbox.stored_as(head.memory_id, head.space)
        if head.action == "forget":
            client.forget([target], spaces=[head.space], subject=head.text or None)
            return []
        try:
            client.update(target, spaces=[head.space], **head.fields())
        except NotFoundError as error:
            raise InvalidRequestError(f"The memory to change is gone. {error}") from error
        return []

    def _rescue_unsaved(self, send_seconds: float) -> None:
        """Turns that the outbox could not take go there if it has recovered, else straight to the service."""
        for _ in range(len(self._unsaved)):
            config, write = self._unsaved.popleft()
            try:
                self._rescue(config, write, send_seconds)
            except SatchelError:
                self._unsaved.appendleft((config, replace(write, attempted=True)))
                raise

    def _rescue(self, config: Config, write: Write, send_seconds: float) -> None:
        try:
            with self._database.transaction(patient=False) as connection:
                Outbox.append(connection, config, [write])
        except OutboxError:
            if not late_hold_reason(write, config):
                self._send(self._connection.client(Deadline(send_seconds), config=config), [write])
            else:
                self._unsaved.append((config, write))


def _may_be_its_fault(error: UnavailableError, write: Write) -> bool:
    """The service itself answered with a failure, as it may do for ever when its model chokes on one text."""
    return error.status in (200, 500) and time.time() - write.queued_at > _SUSPECT_AFTER_SECONDS


def _travel_together(head: Write, write: Write, config: Config) -> bool:
    if not (head.stores and write.action == head.action):
        return False
    if config.can(Capability.BATCH):
        return True
    turn = head.fields()["origin"]["turn"]  # Elsewhere a batch can fail half-way, so only one turn is at stake.
    return turn is not None and write.fields()["origin"]["turn"] == turn
