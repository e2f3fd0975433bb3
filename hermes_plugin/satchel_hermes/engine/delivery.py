"""Sends the outbox to the service: in order, in batches, one process at a time."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import takewhile
from typing import Literal

from pydantic import ValidationError

import satchel
from satchel import (
    Capability,
    DeadlineError,
    InvalidRequestError,
    NotFoundError,
    RateLimitError,
    Receipt,
    SatchelError,
    UnavailableError,
    UnsupportedError,
    internal,
)
from satchel.filelock import FileLock
from satchel.models import MAX_BATCH
from satchel_hermes.engine.holding import late_hold_reason
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.writer import Unsaved
from satchel_hermes.errors import OutboxError
from satchel_hermes.home.config import Config, digest
from satchel_hermes.service.connection import LONGEST_RETRY_AFTER, Connection, Deadline
from satchel_hermes.state.outbox import Backlog, Write
from satchel_hermes.state.transaction import State

SEND_SECONDS = 120.0  # Some services run a language model before they answer a write.
_SUSPECT_AFTER_SECONDS = 60  # Until a write has failed for this long, the fault is taken to be the service's.
_STALLED_SECONDS = 300
_FRUITLESS_ATTEMPTS = 3
_RETRY_SECONDS = 0.25


class Delivery:
    def __init__(self, config: LiveConfig, state: State, connection: Connection, unsaved: Unsaved) -> None:
        self._config = config
        self._state = state
        self._connection = connection
        self._unsaved = unsaved
        self._batch_size = MAX_BATCH
        self._overtaken: str | None = None  # The key of a failing write, once the service has taken a later one.

    def deliver(self, *, patience: float = 0, send_seconds: float = SEND_SECONDS) -> bool:
        """Send all that is due. False if another deliverer was still at work after `patience` seconds.

        A failure is recorded for `status` and raised, and leaves the writes where they were.
        """
        try:
            self._rescue_unsaved(send_seconds)
            if not self.has_queued():
                return True
            with self.lock(patience) as acquired:
                while acquired and self._deliver_batch(Deadline(send_seconds)):
                    pass
                return acquired
        except SatchelError as error:
            message = self._connection.explain(error)
            with self._state.best_effort() as tx:
                tx.health.failed("write", message)
            raise

    def deliver_all(self) -> None:
        """`deliver`, waiting out rate limits and passing failures for as long as writes keep going through."""
        from tenacity import Retrying, retry_if_exception  # Slow to import, and no chat needs it.

        last_success = self._last_success()
        fruitless = 0
        pause = _RETRY_SECONDS

        def is_worth_retrying(error: BaseException) -> bool:
            nonlocal last_success, fruitless, pause
            if not isinstance(error, RateLimitError | UnavailableError):
                return False
            before, last_success = last_success, self._last_success()
            fruitless = fruitless + 1 if last_success == before else 0
            pause = error.retry_after or _RETRY_SECONDS
            return fruitless < _FRUITLESS_ATTEMPTS and pause <= LONGEST_RETRY_AFTER

        retrying = Retrying(retry=retry_if_exception(is_worth_retrying), wait=lambda _: pause)
        if not retrying(self.deliver, patience=_STALLED_SECONDS):
            raise SatchelError("Another process has been delivering for five minutes. See `satchel status`.")

    def has_queued(self) -> bool:
        with self._state.read_only() as tx:
            return tx.outbox.has_queued()

    def backlog(self) -> Backlog:
        config = self._config()
        with self._state.read_only() as tx:
            return tx.outbox.backlog(config)

    @contextmanager
    def lock(self, patience: float) -> Iterator[bool]:
        """Try to be the home's only deliverer for the length of the block, and yield whether that worked."""
        lock = FileLock(self._config.home.state / "delivery.lock")
        try:
            yield lock.acquire(patience)
        finally:
            lock.release()

    def _deliver_batch(self, deadline: Deadline) -> bool:
        """Send, or hold for review, the writes at the head of the queue. False if there are none."""
        config = self._config()
        with self._state.read_only() as tx:
            is_verified = tx.routes.is_verified(config)
        if not is_verified:
            self._connection.account(deadline, config)
        due = self._due(config, self._batch_size)
        if not due:
            return False
        if self._hold_suspects(due, config):
            return True
        head = due[0]
        batch = list(takewhile(lambda write: _travel_together(head, write, config), due)) or [head]
        client = self._connection.client(deadline, retries=0, config=config)
        if self._claim(batch):
            self._attempt(client, config, batch)
        return True

    def _hold_suspects(self, writes: Sequence[Write], config: Config) -> bool:
        """Hold the turns that look like prompt injection. True if there were any."""
        held = False
        for write in writes:
            if reason := late_hold_reason(write, config):
                self._set_aside(write, "held", reason)
                held = True
        return held

    def _attempt(self, client: "satchel.Client", config: Config, batch: Sequence[Write]) -> None:
        """Deliver `batch`, or narrow down which of its writes is at fault, or raise."""
        head, halved = batch[0], max(1, len(batch) // 2)
        try:
            receipts = self._send(client, batch)
        except (InvalidRequestError, UnsupportedError, ValidationError) as error:
            if len(batch) == 1:
                reason = self._connection.explain(error) if isinstance(error, SatchelError) else "It is damaged."
                self._set_aside(head, "refused", reason)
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
            self._settle(batch, receipts)
            with self._state.best_effort() as tx:
                tx.health.wrote()
            self._batch_size = min(MAX_BATCH, self._batch_size * 2)

    def _single_out(self, client: "satchel.Client", config: Config, head: Write, error: UnavailableError) -> bool:
        """Set `head` aside if the service fails on it both before and after taking a later turn. False if stuck."""
        if self._overtaken == head.key:
            self._set_aside(head, "refused", self._connection.explain(error))
            return True
        behind_head = self._due(config, MAX_BATCH)[1:]
        turns = (write for write in reversed(behind_head) if _turn_of(write))
        later = next((write for write in turns if not late_hold_reason(write, config)), None)
        if later is None or not self._claim([later]):
            return False
        self._settle([later], self._send(client, [later]))
        self._overtaken = head.key
        return True

    def _send(self, client: "satchel.Client", batch: Sequence[Write]) -> list[Receipt]:
        client = client.with_options(
            idempotency_key=digest(*(write.key for write in batch)), resend=any(write.attempted for write in batch)
        )
        head = batch[0]
        if head.stores:
            memories = [write.memory() for write in batch]
            return internal.store(client, memories, overwrite=head.action == "replace", imported=self._imported(batch))
        with self._state.read_only() as tx:
            target = tx.outbox.stored_as(head.memory_id, head.space)
        if head.action == "forget":
            client.forget([target], spaces=[head.space], subject=head.text or None)
            return []
        try:
            internal.update(client, target, head.space, head.fields(), head.made_at)
        except NotFoundError as error:
            raise InvalidRequestError(f"The memory to change is gone. {error}") from error
        return []

    def _imported(self, batch: Sequence[Write]) -> list[str]:
        """The ids of the turns that come from an import. One that was just captured has not been vetted."""
        turns = [write for write in batch if write.vetted and _turn_of(write)]
        if not turns:
            return []
        with self._state.read_only() as tx:
            return [write.memory_id for write in turns if write.space in tx.imports.of(write.memory_id)]

    def _rescue_unsaved(self, send_seconds: float) -> None:
        """Move the turns that the outbox could not take into it, or straight to the service if it still fails."""
        for _ in range(len(self._unsaved)):
            config, write = self._unsaved.popleft()
            try:
                self._rescue(config, write, send_seconds)
            except SatchelError:
                self._unsaved.appendleft((config, replace(write, attempted=True)))
                raise

    def _rescue(self, config: Config, write: Write, send_seconds: float) -> None:
        try:
            with self._state.transaction(patient=False) as tx:
                tx.outbox.append(config, [write])
        except OutboxError:
            if not late_hold_reason(write, config):
                self._send(self._connection.client(Deadline(send_seconds), config=config), [write])
            else:
                self._unsaved.append((config, write))

    def _due(self, config: Config, limit: int) -> list[Write]:
        with self._state.read_only() as tx:
            return tx.outbox.due(config, limit)

    def _claim(self, writes: Sequence[Write]) -> bool:
        with self._state.transaction() as tx:
            return tx.outbox.claim(writes)

    def _settle(self, writes: Sequence[Write], receipts: Sequence[Receipt]) -> None:
        with self._state.transaction() as tx:
            tx.outbox.settle(writes, receipts)

    def _set_aside(self, write: Write, state: Literal["held", "refused"], reason: str) -> None:
        with self._state.transaction() as tx:
            tx.outbox.set_aside(write, state, reason)

    def _last_success(self) -> float | None:
        with self._state.read_only() as tx:
            return tx.health.last_success("write")


def _may_be_its_fault(error: UnavailableError, write: Write) -> bool:
    """Whether the write itself may cause the failure. A service whose model chokes on one text fails for ever."""
    return error.status in (200, 500) and time.time() - write.queued_at > _SUSPECT_AFTER_SECONDS


def _travel_together(head: Write, write: Write, config: Config) -> bool:
    if not (head.stores and write.action == head.action):
        return False
    if config.can(Capability.BATCH):
        return True
    # Elsewhere a batch can fail half-way, so only one turn is put at stake.
    return _turn_of(head) is not None and _turn_of(write) == _turn_of(head)


def _turn_of(write: Write) -> str | None:
    turn: str | None = write.fields()["origin"]["turn"] if write.stores else None
    return turn
