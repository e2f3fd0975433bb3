"""A home's one background thread. Hermes often never calls `shutdown`, so it ends by itself when idle."""

import atexit
import random
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

Outcome = Literal["done", "again", "failed"]
Spawn = Callable[[Callable[[], None], str], threading.Thread]

IDLE_SECONDS = 5.0
_GATHER_SECONDS = 0.05
_AGAIN_SECONDS = 0.25
_LAST_CHANCE_SECONDS = 0.2
_FIRST_BACKOFF = 0.5
_LONGEST_BACKOFF = 15.0


def plain_thread(target: Callable[[], None], name: str) -> threading.Thread:
    return threading.Thread(target=target, name=name, daemon=True)


class Worker:
    def __init__(self, work: Callable[[], Outcome], on_idle: Callable[[], None]) -> None:
        self.spawn: Spawn = plain_thread
        self._work = work
        self._on_idle = on_idle
        self._changed = threading.Condition()
        self._thread: threading.Thread | None = None
        self._due: float | None = None  # When the next round starts, if there is to be one.
        self._not_before = 0.0
        self._idle_at = 0.0
        self._working = False
        self._failures = 0

    def wake(self) -> None:
        """Start a round in a moment, so that writes made together travel together."""
        self._schedule(time.monotonic() + _GATHER_SECONDS)

    def keep_alive(self, seconds: float = 0) -> None:
        """Keep the thread for `seconds` and a little more. When it ends, it releases the home's connections."""
        with self._changed:
            self._idle_at = max(self._idle_at, time.monotonic() + seconds + IDLE_SECONDS)
            if self._thread is None:
                thread = self.spawn(self._run, "satchel-worker")
                with suppress(RuntimeError):  # Python is exiting. What is queued waits on disk for the next run.
                    thread.start()
                    self._thread = thread
                    atexit.register(self.flush, _LAST_CHANCE_SECONDS)

    def hold_off(self, seconds: float) -> None:
        """Start no round for `seconds`, as the service has asked."""
        self._not_before = time.monotonic() + seconds

    def flush(self, timeout: float) -> None:
        """Try the work in hand now, and wait until it is done, has failed once more, or `timeout` is up."""
        with self._changed:
            if time.monotonic() < self._not_before:
                return
            if self._due is not None:
                self._schedule(time.monotonic())
            failures = self._failures
            self._changed.wait_for(lambda: self._failures > failures or not (self._working or self._due), timeout)

    def _schedule(self, due: float) -> None:
        with self._changed:
            due = max(due, self._not_before)
            if self._due is None or due < self._due:
                self._due = due
                self._changed.notify_all()
        self.keep_alive()

    def _run(self) -> None:
        while self._await_round():
            outcome = self._work()
            with self._changed:
                self._working = False
                self._failures = self._failures + 1 if outcome == "failed" else 0
                if outcome == "failed":
                    self._due = None
                    backoff = min(_LONGEST_BACKOFF, _FIRST_BACKOFF * 2 ** min(self._failures - 1, 10))
                    self._schedule(time.monotonic() + backoff * random.uniform(0.5, 1))
                elif outcome == "again":
                    self._schedule(time.monotonic() + _AGAIN_SECONDS)
                self._idle_at = max(self._idle_at, time.monotonic() + IDLE_SECONDS)
                self._changed.notify_all()

    def _await_round(self) -> bool:
        with self._changed:
            while (left := (self._due or self._idle_at) - time.monotonic()) > 0:
                self._changed.wait(min(left, threading.TIMEOUT_MAX))
            if self._due is None:
                self._on_idle()
                self._thread = None
                atexit.unregister(self.flush)
                return False
            self._due, self._working = None, True
            return True
