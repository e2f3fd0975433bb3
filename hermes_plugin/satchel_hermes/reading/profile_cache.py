"""Each reader's profile, loaded off the turn and kept for an hour or until a write outdates it."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass

from satchel import Memory
from satchel_hermes.errors import OutboxError
from satchel_hermes.home.config import Config
from satchel_hermes.reading.reader import Reader
from satchel_hermes.service.connection import Deadline
from satchel_hermes.state.database import Database

_KEPT_SECONDS = 3600
LOAD_SECONDS = 10


@dataclass(frozen=True)
class _Load:
    version: object
    began: float
    profile: Future[list[Memory] | None]


class ProfileCache:
    def __init__(
        self,
        config: Callable[[], Config],
        database: Database,
        reader: Reader,
        in_background: Callable[[Callable[[], None]], None],
    ) -> None:
        self._config = config
        self._database = database
        self._reader = reader
        self._in_background = in_background
        self._loads: dict[tuple[str, ...], _Load] = {}
        self._lock = threading.Lock()

    def get(self, spaces: tuple[str, ...], wait_seconds: float = 0) -> list[Memory] | None:
        """The profile if it is ready in time. If not, it is on its way for the next call."""
        revision = None
        with suppress(OutboxError):  # A full disk must not cost the turn its recall.
            revision = self._database.mark("revision")
        version = (self._config().route, revision)
        with self._lock:
            load = self._loads.get(spaces)
            if load is None or load.version != version or _is_spent(load):
                self._loads = {key: other for key, other in self._loads.items() if not _is_spent(other)}
                load = self._loads[spaces] = _Load(version, time.monotonic(), Future())
                self._in_background(lambda: self._load(spaces, load.profile))
        return load.profile.result() if wait([load.profile], wait_seconds).done else None

    def clear(self) -> None:
        with self._lock:
            self._loads.clear()

    def _load(self, spaces: tuple[str, ...], result: Future[list[Memory] | None]) -> None:
        profile = None
        try:
            profile = self._reader.profile(spaces, Deadline(LOAD_SECONDS))
        finally:
            result.set_result(profile)


def _is_spent(load: _Load) -> bool:
    return time.monotonic() - load.began > _KEPT_SECONDS or (load.profile.done() and load.profile.result() is None)
