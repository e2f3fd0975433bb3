"""Where a service has no highlights, the brief is its profile. That is loaded off the turn, and cached."""

import threading
import time
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import NamedTuple

from satchel import Capability, Memory, SatchelError
from satchel_hermes.engine.background import Tasks
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.reader import Reader
from satchel_hermes.errors import OutboxError
from satchel_hermes.service.connection import Deadline
from satchel_hermes.state.transaction import State

_KEPT_SECONDS = 3600
_LOAD_SECONDS = 10
_PREVIEW_SECONDS = 3


class _Load(NamedTuple):
    version: object
    began: float
    brief: Future[list[Memory] | None]  # None if loading failed.

    def is_stale(self) -> bool:
        has_failed = self.brief.done() and self.brief.result() is None
        return has_failed or time.monotonic() - self.began > _KEPT_SECONDS


class BriefCache:
    """Keeps the brief of each set of spaces for an hour, or until a write outdates it."""

    def __init__(self, config: LiveConfig, state: State, reader: Reader, tasks: Tasks) -> None:
        self._config = config
        self._state = state
        self._reader = reader
        self._tasks = tasks
        self._loads: dict[tuple[str, ...], _Load] = {}
        self._lock = threading.Lock()

    def is_enabled(self) -> bool:
        config = self._config()
        return config.settings.profile_warmup and config.can(Capability.PROFILE)

    def get(self, spaces: tuple[str, ...], wait_seconds: float = 0) -> list[Memory] | None:
        """The brief if it is ready in time. If not, it is on its way for the next call."""
        version = (self._config().route, self._revision())
        with self._lock:
            load = self._loads.get(spaces)
            if load is None or load.version != version or load.is_stale():
                self._loads = {key: other for key, other in self._loads.items() if not other.is_stale()}
                load = self._loads[spaces] = _Load(version, time.monotonic(), Future())
                self._tasks.start(lambda: self._load(spaces, load.brief))
        return load.brief.result() if wait([load.brief], wait_seconds).done else None

    def renew(self, spaces: tuple[str, ...], *, wait: bool = False) -> None:
        """Get ready for a new chat. The service may have been upgraded, or another home may have forgotten a pin."""
        with self._lock:
            self._loads.pop(spaces, None)
        if not self.is_enabled() or self._reader.has_just_recalled(spaces):
            return
        if wait:
            with suppress(SatchelError):  # The recall that follows meets the same failure, and reports it.
                self._prepare(spaces, _PREVIEW_SECONDS)
        else:
            self._tasks.start(lambda: self._prepare(spaces, 0))

    def _prepare(self, spaces: tuple[str, ...], wait_seconds: float) -> None:
        if not self._reader.check_for_highlights(spaces, Deadline(wait_seconds or _LOAD_SECONDS)):
            self.get(spaces, wait_seconds)

    def _revision(self) -> object:
        try:
            with self._state.read_only() as tx:
                return tx.marks.brief_revision()
        except OutboxError:
            return None  # A full disk must not cost the turn its recall.

    def _load(self, spaces: tuple[str, ...], result: Future[list[Memory] | None]) -> None:
        brief = None
        try:
            brief = self._reader.brief(spaces, Deadline(_LOAD_SECONDS))
        finally:
            result.set_result(brief)
