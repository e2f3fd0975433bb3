"""Everything that the chats and commands of one home share within a process."""

import logging
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from satchel import Account, SatchelError
from satchel_hermes.errors import OutboxError, SetupError
from satchel_hermes.home import settings
from satchel_hermes.home.config import Config, load_config, with_credentials
from satchel_hermes.home.files import stamp
from satchel_hermes.home.paths import Home
from satchel_hermes.reading.profile_cache import LOAD_SECONDS, ProfileCache
from satchel_hermes.reading.reader import Reader
from satchel_hermes.screen.redact import redact
from satchel_hermes.service.breaker import Breaker
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.spaces import Caller, Reach, reach_of
from satchel_hermes.state.callers import Callers
from satchel_hermes.state.context import Contexts
from satchel_hermes.state.database import Database, marking
from satchel_hermes.state.health import Activity, Health
from satchel_hermes.state.outbox import Outbox
from satchel_hermes.state.pause import Pause
from satchel_hermes.state.recent import Recent
from satchel_hermes.state.watched import Watched
from satchel_hermes.worker import Outcome, Worker
from satchel_hermes.writing.delivery import Courier
from satchel_hermes.writing.mirror import Mirror
from satchel_hermes.writing.writer import Writer

logger = logging.getLogger(__name__)

_FIRST_PROBE_PAUSE = 0.5
_LONGEST_PROBE_PAUSE = 10.0
_LONGEST_HOLD_OFF = 900
_PRUNE_EVERY_SECONDS = 3600


class Runtime:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.database = Database(home.state)
        self.outbox = Outbox(self.database)
        self.health = Health(self.database)
        self.contexts = Contexts(self.database)
        self.callers = Callers(self.database)
        self.recent = Recent(self.database)
        self.pause = Pause(home.state)
        self.watched = Watched(self.database)
        self.breaker = Breaker()
        self.worker = Worker(self._work, self._release)
        self.connection = Connection(self.config, self.database)
        self.writer = Writer(self.config, self.database, self.worker.wake)
        self.reader = Reader(self.config, self.connection, self.outbox)
        self.courier = Courier(self.config, self.database, self.connection, self.writer)
        self.mirror = Mirror(self.config, self.database, self.writer)
        self.profiles = ProfileCache(self.config, self.database, self.reader, self._in_background)
        self._config: tuple[object, Config] | None = None
        self._probing = threading.Lock()
        self._prune_at = 0.0

    def config(self) -> Config:
        """The settings and credentials as they are on disk now, so that a change reaches running chats."""
        version = (stamp(self.home.settings), stamp(self.home.env))
        if self._config is None or self._config[0] != version:
            self._config = (version, self._load_config())
        return self._config[1]

    def reach(self, caller: Caller, session: str | None = None) -> Reach:
        config = self.config()
        others = caller.kind != "unattended" or self.callers.any_but(config.settings.owners)
        return reach_of(caller, config, session, others_present=others)

    def account(self, seconds: float = 30) -> Account:
        return self.connection.account(Deadline(seconds))

    def try_search(self) -> None:
        """Raise whatever a recall would meet now."""
        current = self.config().settings
        self.worker.keep_alive(current.recall_deadline)
        client = self.connection.client(Deadline(current.recall_deadline), retries=0)
        client.search("ready", spaces=[current.space], limit=1, wait=0)

    def probe(self) -> None:
        """Keep trying a failing service off the turn, until it is back or nobody is chatting."""
        if self._probing.acquire(blocking=False):
            self._in_background(self._probe)

    @contextmanager
    def guard(self, activity: Activity) -> Iterator[None]:
        """The boundary around each hook and background task: nothing escapes to Hermes, and `status` hears of it."""
        try:
            yield
        except SatchelError as error:
            logger.warning("Satchel: %s", message := self._explain(error))
            self._report(activity, message)
        except Exception as error:  # noqa: BLE001
            # The traceback is logged without the exception's own words, which may quote the user's.
            logger.error("Satchel failed unexpectedly:\n%s", "".join(traceback.format_tb(error.__traceback__)))
            where = traceback.extract_tb(error.__traceback__)[-1]
            self._report("internal", f"{type(error).__name__} in {where.name}. Hermes's log has the traceback.")

    def _explain(self, error: SatchelError) -> str:
        with suppress(SetupError):
            return self.connection.explain(error)
        return redact(str(error))

    def _report(self, activity: Activity, message: str) -> None:
        if self.home.settings.exists():  # After an uninstall, a running chat must not bring the folder back.
            self.health.failed(activity, message)

    def _load_config(self) -> Config:
        try:
            config = load_config(self.home)
        except SetupError as error:
            # A slip in the file must not cost turns: chats go on with the last good settings, and `status` says so.
            values = None
            with suppress(OutboxError):
                values = self.database.mark("settings") if self.home.settings.exists() else None
            if values is None:
                raise
            return with_credentials(self.home, settings.parse(values, self.home.settings), str(error))
        self.database.jot(marking("settings", config.settings.model_dump(exclude_unset=True)))
        return config

    def _work(self) -> Outcome:
        if not self.home.settings.exists():
            return "done"
        settled = True
        with self.guard("write"):
            settled = self.mirror.reconcile()
        with self.guard("write"):
            self._prune()
            try:
                delivered = self.courier.deliver()
            except SatchelError as error:
                self.worker.hold_off(min(error.retry_after or 0, _LONGEST_HOLD_OFF))
                raise
            return "done" if delivered and settled else "again"
        return "failed"

    def _prune(self) -> None:
        if time.monotonic() >= self._prune_at:
            self._prune_at = time.monotonic() + _PRUNE_EVERY_SECONDS
            self.contexts.prune()
            self.recent.prune()

    def _probe(self) -> None:
        pause = _FIRST_PROBE_PAUSE
        try:
            while self.breaker.needs_probe() and self.home.settings.exists():
                try:
                    self.try_search()
                except SatchelError as error:
                    time.sleep(min(60, error.retry_after or pause))
                    pause = min(pause * 1.2, _LONGEST_PROBE_PAUSE)
                else:
                    self.breaker.record(succeeded=True)
                    self.worker.wake()
        finally:
            self._probing.release()

    def _in_background(self, task: Callable[[], None]) -> None:
        def guarded() -> None:
            with self.guard("recall"):
                task()

        self.worker.keep_alive(LOAD_SECONDS / 2)
        self.worker.spawn(guarded, "satchel-task").start()

    def _release(self) -> None:
        self.connection.release()
        self.database.close_idle()


_runtimes: dict[Home, Runtime] = {}


def runtime_for(home: Home) -> Runtime:
    return _runtimes.get(home) or _runtimes.setdefault(home, Runtime(home))


def close_databases() -> None:
    """Python's exit may not, and a log left behind would be played onto a file that `hermes import` restores."""
    for runtime in list(_runtimes.values()):
        runtime.database.close_idle()
