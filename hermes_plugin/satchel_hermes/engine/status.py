"""How a home's memory is really doing: a live check, and the record of actual deliveries and recalls."""

import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from satchel import Account, Capability, SatchelError, UnsupportedError, __version__
from satchel_hermes.engine.access import WITH_THREADS, WITHOUT_USER
from satchel_hermes.engine.availability import Availability
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.recall import Recall
from satchel_hermes.errors import OutboxError, SetupError
from satchel_hermes.home import builtin, envfile, settings
from satchel_hermes.home.config import Config
from satchel_hermes.home.paths import Home
from satchel_hermes.screen.screening import screened
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.service.private_database import PrivateDatabase
from satchel_hermes.service.private_service import service_home
from satchel_hermes.spaces import OWNER, belongs_to_profile, visible_spaces
from satchel_hermes.state.health import Failure, Health
from satchel_hermes.state.outbox import Backlog
from satchel_hermes.state.pause import INDEFINITELY, Pause
from satchel_hermes.state.transaction import State

_CHECK_SECONDS = 5
_PRIVATE_START_SECONDS = 20
_STUCK_SECONDS = 60
_INTERNAL_ERROR_STANDS_SECONDS = 3600


@dataclass
class Report:
    """`problems` make it unhealthy and `notes` do not. Each is a sentence with its cure."""

    home: str
    version: str = __version__
    healthy: bool = False
    service: str | None = None
    url: str | None = None
    reachable: bool = False
    key_source: str | None = None
    space: str | None = None
    memories: int | None = None  # In the owner's spaces. None where the service cannot count.
    memories_of_others: int | None = None
    paused: bool = False
    paused_until: str | None = None
    pending: int = 0
    oldest_pending_seconds: float | None = None
    held: int = 0
    refused: int = 0
    indexing: int = 0
    distilling: int = 0
    distill: dict[str, Any] = field(default_factory=dict)
    last_write: str | None = None
    last_recall: str | None = None
    last_error: str | None = None
    last_error_at: str | None = None
    recall: dict[str, Any] = field(default_factory=dict)
    plugin_ok: bool = False
    sends_text_to: list[str] = field(default_factory=list)
    identities: list[dict[str, Any]] = field(default_factory=list)
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class PluginCheck:
    """What `setup` found when it looked at the plugin folder and at Hermes's configuration."""

    problems: list[str]
    notes: list[str]
    about_other_profiles: list[str]


class Status:
    def __init__(
        self,
        config: LiveConfig,
        state: State,
        connection: Connection,
        availability: Availability,
        pause: Pause,
        recall: Recall,
    ) -> None:
        self._config = config
        self._state = state
        self._connection = connection
        self._availability = availability
        self._pause = pause
        self._recall = recall

    def report(self, plugin: PluginCheck) -> Report:
        result = Report(str(self._config.home.path))
        try:
            config = self._config()
        except SatchelError as error:
            result.problems.append(str(error))
        else:
            _add_settings(result, config)
            if config.is_private:
                _add_private_database(result, config)
            self._add_service(result, config)
            if result.reachable:
                self._add_counts(result, config)
                self._add_brief(result, config)
            try:
                self._add_state(result, config)
                if config.settings.distill == "hermes":
                    self._add_distilling(result, config)
            except OutboxError as error:
                result.problems.append(f"Turns cannot be kept on disk. {error}")
            result.plugin_ok = not plugin.problems
            result.problems += plugin.problems
            result.notes += plugin.notes
        result.notes += plugin.about_other_profiles
        result.problems = list(dict.fromkeys(result.problems))
        result.healthy = not result.problems
        if result.problems and not result.last_error:
            result.last_error = result.problems[0]
        return result

    def _add_service(self, result: Report, config: Config) -> None:
        deadline = Deadline(_PRIVATE_START_SECONDS if config.is_private else _CHECK_SECONDS)
        try:
            account = self._account(deadline)
        except SatchelError as error:
            result.problems.append(self._connection.explain(error))
            return
        result.reachable = True
        result.indexing = account.indexing
        result.distilling = account.distilling
        if not config.is_private:
            result.sends_text_to.append(result.url or config.service_title)
        result.sends_text_to += account.sends_text_to
        if account.model_change:
            result.notes.append(account.model_change)
        if account.problem:
            result.problems.append(account.problem)
        if account.read_only:
            result.problems.append(
                "The key is read-only, so nothing new is remembered. Install with one that may write."
            )
        if config.is_private and account.version != __version__:
            result.notes.append(f"The private service is version {account.version}. `satchel install` restarts it.")

    def _add_counts(self, result: Report, config: Config) -> None:
        try:
            spaces = self._connection.client(Deadline(_CHECK_SECONDS)).spaces()
        except UnsupportedError:
            return
        except SatchelError as error:
            result.notes.append(f"The memories could not be counted. {self._connection.explain(error)}")
            return
        own = visible_spaces(OWNER, config).reads
        others = [space for space in spaces if space.name not in own and belongs_to_profile(space.name, config)]
        result.memories = sum(space.memories for space in spaces if space.name in own)
        result.memories_of_others = sum(space.memories for space in others)

    def _add_brief(self, result: Report, config: Config) -> None:
        try:
            left_out = self._recall.pins_left_out(visible_spaces(OWNER, config), Deadline(_CHECK_SECONDS))
        except SatchelError as error:
            result.notes.append(f"The brief could not be checked. {self._connection.explain(error)}")
            return
        if left_out:
            result.notes.append(
                f"The brief has no room for {left_out} of your pins, which are shown only when they bear on a message. "
                "Unpin some, or raise `max_brief_tokens` and keep `max_recall_tokens` at twice that."
            )

    def _account(self, deadline: Deadline) -> Account:
        try:
            return self._connection.account(deadline)
        except OutboxError:  # Reported with the local state; the service may be well all the same.
            return self._connection.client(deadline).check()

    def _add_distilling(self, result: Report, config: Config) -> None:
        """Its failures are notes, since memory works without it."""
        with self._state.read_only() as tx:
            usage = tx.undistilled.usage(config.now().date())
            owed, set_aside = tx.undistilled.turns(), tx.undistilled.turns(set_aside=True)
        result.sends_text_to.append("Hermes's model")
        result.distilling += owed
        result.distill = {
            "requests_today": usage.requests_today,
            "tokens_today": usage.tokens_today,
            "requests": usage.requests,
            "tokens": usage.tokens,
            "owed": owed,
            "set_aside": set_aside,
            "last_error": usage.last_error,
            "last_error_at": _iso(usage.last_error_at),
        }
        if set_aside:
            result.notes.append(
                f"Distilling has set {set_aside} of your turns aside after three tries; they are still remembered. "
                "`hermes satchel distill --since DATE` tries them again."
            )

    def _add_state(self, result: Report, config: Config) -> None:
        self._state.database.check()
        with self._state.read_only() as tx:
            _add_activity(result, tx.health)
            _add_backlog(result, tx.outbox.backlog(config), tx.health.standing_failure("write"))
            recall_failed = tx.health.standing_failure("recall")
            callers = tx.callers.all()
            _add_platforms(result, config, tx.marks.get(WITHOUT_USER) or [], tx.marks.get(WITH_THREADS) or [])
        if result.reachable and recall_failed:
            try:  # The key check passed, so see whether searching still fails.
                self._availability.try_search()
            except SatchelError as error:
                result.problems.append(f"Recall is failing. {self._connection.explain(error)}")
        result.paused = self._pause.is_on()
        if result.paused and self._pause.until() != INDEFINITELY:
            result.paused_until = _iso(self._pause.until())
        result.identities = [seen._asdict() | {"owner": config.is_owner(seen.identity)} for seen in callers]
        for copy in self._state.database.damaged_copies():
            result.problems.append(
                f"The outbox was damaged, and writes in it may be lost. Delete {copy} once you have seen this."
            )
        with self._state.transaction() as tx:
            tx.marks.set("checked", time.time())  # Only a real write shows that the disk has room.


def _add_settings(result: Report, config: Config) -> None:
    values, home = config.settings, config.home
    result.service = values.service
    result.url = values.url and screened(values.url, config)
    result.space = values.space
    result.key_source = config.key_source if any(map(config.variables.get, envfile.CREDENTIALS)) else None
    shown = values.model_dump(mode="json") | {"url": result.url}
    for key in settings.KEYS:
        result.settings[key] = {
            "value": shown[key],
            "from": "satchel.json" if key in values.model_fields_set else "default",
        }
    if config.problem:
        result.problems.append(f"{config.problem} Until then, chats use the last good settings.")
    if values.mirror:
        result.problems += builtin.problems(home)
    # A private database is copied or moved with its profiles, so only a profile copied beside its host shares one.
    installed_at = Home(Path(values.install.home)) if values.install.home else home
    came_with_database = config.is_private and not (
        values.install.service_home and service_home(config).root == installed_at.root
    )
    if installed_at != home and not came_with_database:
        result.notes.append(
            f"This home was installed at {values.install.home}. If it is a copy, it shares that one's space until "
            f"you run `{home.command('install')}`; if it has moved, the same command records the new path."
        )
    if not config.can(Capability.SPACES):
        result.notes.append(f"{config.service_title} cannot keep people apart, so only the owner has memory.")


def _add_private_database(result: Report, config: Config) -> None:
    database = PrivateDatabase(config.home, config.settings)
    try:
        check = database.quick_check()
        if fault := check.fault:
            cure = f"Restore it from a backup, or run `{config.home.command('repair')}`."
            result.problems.append(f"The database {database.path} is {fault}. New turns wait in the outbox. {cure}")
        elif check.sampled:
            result.notes.append(_about_sampling(check.in_full_at, config.home))
    except UnsupportedError as error:
        result.notes.append(str(error))
    except SatchelError as error:
        result.problems.append(str(error))
    for copy in database.damaged_copies():
        result.notes.append(
            f"{copy} is left from a repair. Forgetting cannot reach into it, so delete it when you can."
        )


def _about_sampling(in_full_at: float | None, home: Home) -> str:
    last = f"was whole when last read in full, at {_iso(in_full_at)}" if in_full_at else "has yet to be read in full"
    return (
        f"The database is large, so only a sample was checked now. It {last}. "
        f"The service does that once a day when it is idle, and `{home.command('repair')}` does it now."
    )


def _add_platforms(result: Report, config: Config, without_user: list[str], with_threads: list[str]) -> None:
    for platform in without_user:
        if config.is_owner(platform):
            continue
        note = f"Chats on {platform} got no memory, because Hermes did not say who was speaking."
        with suppress(SetupError):  # A platform with many users cannot be linked as a whole.
            owners = ",".join(settings.parse_value("owners", [*config.settings.owners, platform]))
            note += f" If only you can use it, run `{config.home.command(f'config owners {owners}')}`."
        result.notes.append(note)
    if with_threads and not config.settings.share_threads:
        result.notes.append(
            f"Each thread on {', '.join(with_threads)} has a memory of its own. For one memory in each channel, "
            f"private threads included, run `{config.home.command('config share_threads true')}`."
        )


def _add_activity(result: Report, health: Health) -> None:
    result.last_write = _iso(health.last_success("write"))
    result.last_recall = _iso(health.last_success("recall"))
    result.recall = health.recall_figures()
    internal = health.last_failure("internal")
    failures = filter(None, [health.last_failure("write"), health.last_failure("recall"), internal])
    if last := max(failures, key=lambda failure: failure.at, default=None):
        result.last_error, result.last_error_at = last.message, _iso(last.at)
    if internal and time.time() - internal.at < _INTERNAL_ERROR_STANDS_SECONDS:
        result.problems.append(f"Satchel failed unexpectedly within the last hour: {internal.message}")


def _add_backlog(result: Report, backlog: Backlog, failure: Failure | None) -> None:
    result.pending, result.held, result.refused = backlog.pending, backlog.held, backlog.refused
    if backlog.oldest_queued_at:
        result.oldest_pending_seconds = round(max(0.0, time.time() - backlog.oldest_queued_at), 1)
    deliverable = backlog.pending - backlog.stranded
    if deliverable and failure:
        result.problems.append(f"Writes are failing, and wait on disk. {failure.message} `satchel sync` tries again.")
    elif deliverable and (result.oldest_pending_seconds or 0) > _STUCK_SECONDS:
        result.problems.append("Writes have waited on disk for over a minute. Run `satchel sync`.")
    if backlog.stranded:
        result.problems.append(
            f"{backlog.stranded} queued for another service or account. Switch back, or decide in `satchel review`."
        )
    if backlog.refused:
        result.problems.append(f"{backlog.refused} refused by the service and set aside. See `satchel review`.")


def _iso(moment: float | None) -> str | None:
    return None if moment is None else datetime.fromtimestamp(min(moment, 2**33), UTC).isoformat(timespec="seconds")
