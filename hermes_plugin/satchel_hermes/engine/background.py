"""What a home does off the turn: the worker's rounds, and single tasks on threads of their own."""

import time
from collections.abc import Callable

from satchel import SatchelError
from satchel_hermes.engine.delivery import Delivery
from satchel_hermes.engine.guard import Guard
from satchel_hermes.engine.mirror import Mirror
from satchel_hermes.engine.worker import Outcome, Worker
from satchel_hermes.state.transaction import State

_LONGEST_HOLD_OFF = 900
_PRUNE_EVERY_SECONDS = 3600
_TASK_SECONDS = 5


class Round:
    """What the worker does each time that it wakes: mirror, prune and deliver."""

    def __init__(self, state: State, mirror: Mirror, delivery: Delivery, guard: Guard, worker: Worker) -> None:
        self._state = state
        self._mirror = mirror
        self._delivery = delivery
        self._guard = guard
        self._worker = worker
        self._prune_at = 0.0

    def run(self) -> Outcome:
        if not self._guard.home.is_installed():
            return "done"
        settled = True
        with self._guard("write"):
            settled = self._mirror.reconcile()
        with self._guard("write"):
            self._prune()
            delivered = self._deliver()
            return "done" if delivered and settled else "again"
        return "failed"

    def _deliver(self) -> bool:
        try:
            return self._delivery.deliver()
        except SatchelError as error:
            self._worker.hold_off(min(error.retry_after or 0, _LONGEST_HOLD_OFF))
            raise

    def _prune(self) -> None:
        if time.monotonic() < self._prune_at:
            return
        self._prune_at = time.monotonic() + _PRUNE_EVERY_SECONDS
        with self._state.best_effort() as tx:
            tx.contexts.prune()
            tx.recent.prune()
            tx.turns.prune()


class Tasks:
    """Starts work that recall needs but must not wait for."""

    def __init__(self, worker: Worker, guard: Guard) -> None:
        self._worker = worker
        self._guard = guard

    def start(self, task: Callable[[], None]) -> None:
        def guarded() -> None:
            with self._guard("recall"):
                task()

        self._worker.keep_alive(_TASK_SECONDS)
        self._worker.spawn(guarded, "satchel-task").start()
