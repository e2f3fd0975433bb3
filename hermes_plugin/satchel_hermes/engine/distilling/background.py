"""Answers jobs on a thread of its own as chats go quiet. Nothing waits for it, and it ends when nothing is owed."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from satchel import SatchelError
from satchel_hermes.engine.distilling.jobs import JobRunner
from satchel_hermes.engine.distilling.model import Ask, LentModelError
from satchel_hermes.engine.guard import Guard
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.worker import Worker
from satchel_hermes.state.distilling import OwedChat, Priority
from satchel_hermes.state.pause import Pause

QUIET_SECONDS = 600
_START_SECONDS = 2  # A chat's first message goes first, and a process that ends at once has paid for nothing.
_BUSY_SECONDS = 30
_LOOK_AGAIN_SECONDS = 120  # For turns that wait for delivery, for review or for the next day.
_SHARE_KEPT_FOR_OWNER = 0.2


class Background:
    def __init__(
        self,
        config: LiveConfig,
        jobs: JobRunner,
        pause: Pause,
        guard: Guard,
        worker: Worker,
        explain: Callable[[SatchelError], str],
    ) -> None:
        self._config = config
        self._jobs = jobs
        self._pause = pause
        self._guard = guard
        self._worker = worker
        self._explain = explain
        self._woken = threading.Event()
        self._lock = threading.Lock()
        self._is_running = False

    def wake(self, borrow: Callable[[], Ask]) -> None:
        """`borrow` is called on the thread before each request. It raises if the model is not this home's to use."""
        with self._lock:
            self._woken.set()
            if not self._is_running:
                with suppress(RuntimeError):  # Python is exiting. What is owed waits on disk.
                    self._worker.spawn(lambda: self._run(borrow), "satchel-distilling").start()
                    self._is_running = True

    def _run(self, borrow: Callable[[], Ask]) -> None:
        time.sleep(_START_SECONDS)
        while True:
            self._woken.clear()
            seconds = None
            with self._guard("internal"):
                seconds = self._step(borrow)
            if seconds is not None:
                self._woken.wait(min(seconds, QUIET_SECONDS))
                continue
            with self._lock:
                if not self._woken.is_set():
                    self._is_running = False
                    return

    def _step(self, borrow: Callable[[], Ask]) -> float | None:
        """Answer one job if one is due. Returns the seconds until the next step, or None if there is to be none."""
        if not self._config.home.is_installed() or self._config().settings.distill == "off":
            return None
        self._worker.keep_alive()  # Its end closes the files and sockets that this opens.
        if not self._jobs.turns():
            return None
        self._worker.flush(_BUSY_SECONDS)  # A turn can be claimed only once it has been delivered.
        with self._jobs.lock(patience=0) as acquired:
            if not acquired or self._pause.is_on():
                return _BUSY_SECONDS
            if backoff := self._jobs.budget.seconds_of_backoff():
                return backoff
            waits = {chat: _seconds_until_quiet(chat) for chat in self._affordable()}
            due = [chat for chat, seconds in waits.items() if not seconds]
            return self._answer_one(due, borrow) if due else min(waits.values(), default=_LOOK_AGAIN_SECONDS)

    def _affordable(self) -> list[OwedChat]:
        """The owed chats that the budget allows. The last of the day's requests are kept for the owner."""
        left = self._jobs.budget.requests_left()
        kept = int(_SHARE_KEPT_FOR_OWNER * self._config().settings.distill_daily_requests)
        return [chat for chat in self._jobs.chats() if left > (0 if chat.priority == Priority.OWNER else kept)]

    def _answer_one(self, due: list[OwedChat], borrow: Callable[[], Ask]) -> float:
        try:
            ask = borrow()
        except SatchelError as error:  # No backoff: another process may be able to do it.
            self._jobs.budget.note(str(error))
            return QUIET_SECONDS
        try:
            return 0 if self._jobs.answer_next(due[0], ask) == "done" else _BUSY_SECONDS
        except LentModelError:
            return 0  # It is on record, with its backoff.
        except SatchelError as error:
            self._jobs.budget.failed(self._explain(error), error.retry_after)
            return 0
        finally:
            self._worker.keep_alive()


def _seconds_until_quiet(chat: OwedChat) -> float:
    left = chat.last_turn_at + QUIET_SECONDS - time.time()
    return left if 0 < left <= QUIET_SECONDS else 0
