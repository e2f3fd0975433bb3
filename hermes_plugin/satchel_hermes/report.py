"""How a home's memory is really doing: a live check, and the record of actual deliveries and recalls."""

import time
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from satchel import Account, Capability, SatchelError, __version__
from satchel_hermes.errors import OutboxError
from satchel_hermes.home import builtin, envfile, plugin_folder, settings
from satchel_hermes.home.config import Config
from satchel_hermes.home.paths import Home
from satchel_hermes.runtime import Runtime
from satchel_hermes.service.connection import Deadline
from satchel_hermes.service.private_service import service_home
from satchel_hermes.state.health import Failure
from satchel_hermes.state.outbox import Backlog
from satchel_hermes.state.pause import INDEFINITELY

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
    paused: bool = False
    paused_until: str | None = None
    pending: int = 0
    oldest_pending_seconds: float | None = None
    held: int = 0
    refused: int = 0
    indexing: int = 0
    distilling: int = 0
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


def report(runtime: Runtime) -> Report:
    result = Report(str(runtime.home.path))
    try:
        config = runtime.config()
    except SatchelError as error:
        result.problems.append(str(error))
    else:
        _add_settings(result, config)
        _add_service(result, runtime, config)
        try:
            _add_records(result, runtime, config)
        except OutboxError as error:
            result.problems.append(f"Turns cannot be kept on disk. {error}")
        plugin_problems = plugin_folder.problems(runtime.home)
        result.plugin_ok = not plugin_problems
        result.problems += plugin_problems
        result.notes += plugin_folder.untried(runtime.home)
    result.notes += plugin_folder.stranded_siblings(runtime.home)
    result.problems = [*dict.fromkeys(result.problems)]
    result.healthy = not result.problems
    result.last_error = result.last_error or next(iter(result.problems), None)
    return result


def _add_settings(result: Report, config: Config) -> None:
    values, home = config.settings, config.home
    result.service, result.url, result.space = values.service, values.url and config.redact(values.url), values.space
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


def _add_service(result: Report, runtime: Runtime, config: Config) -> None:
    deadline = Deadline(_PRIVATE_START_SECONDS if config.is_private else _CHECK_SECONDS)
    try:
        account = _account(runtime, deadline)
    except SatchelError as error:
        result.problems.append(runtime.connection.explain(error))
        return
    result.reachable, result.indexing, result.distilling = True, account.indexing, account.distilling
    result.sends_text_to = [
        *([result.url or config.service_title] if not config.is_private else []),
        *account.sends_text_to,
    ]
    if account.problem:
        result.problems.append(account.problem)
    if account.read_only:
        result.problems.append("The key is read-only, so nothing new is remembered. Install with one that may write.")
    if config.is_private and account.version != __version__:
        result.notes.append(f"The private service is version {account.version}. `satchel install` restarts it.")


def _account(runtime: Runtime, deadline: Deadline) -> Account:
    try:
        return runtime.connection.account(deadline)
    except OutboxError:  # Reported with the records; the service may be well all the same.
        return runtime.connection.client(deadline).check()


def _add_records(result: Report, runtime: Runtime, config: Config) -> None:
    health, backlog = runtime.health, runtime.outbox.backlog(config)
    result.pending, result.held, result.refused = backlog.pending, backlog.held, backlog.refused
    if backlog.oldest_queued_at:
        result.oldest_pending_seconds = round(max(0.0, time.time() - backlog.oldest_queued_at), 1)
    result.last_write, result.last_recall = _iso(health.last_success("write")), _iso(health.last_success("recall"))
    result.recall = health.recall_figures()
    internal = health.last_failure("internal")
    failures = filter(None, [health.last_failure("write"), health.last_failure("recall"), internal])
    if last := max(failures, key=lambda failure: failure.at, default=None):
        result.last_error, result.last_error_at = last.message, _iso(last.at)
    if internal and time.time() - internal.at < _INTERNAL_ERROR_STANDS_SECONDS:
        result.problems.append(f"Satchel failed unexpectedly within the last hour: {internal.message}")
    _add_backlog_problems(result, backlog, health.standing_failure("write"))
    if result.reachable and health.standing_failure("recall"):
        try:  # The key check passed, so see whether searching still fails.
            runtime.try_search()
        except SatchelError as error:
            result.problems.append(f"Recall is failing. {runtime.connection.explain(error)}")
    result.paused = runtime.pause.is_on()
    if result.paused and runtime.pause.until() != INDEFINITELY:
        result.paused_until = _iso(runtime.pause.until())
    result.identities = [
        {
            "identity": seen.identity,
            "name": seen.name,
            "space": seen.space,
            "owner": seen.identity in config.settings.owners,
        }
        for seen in runtime.callers.all()
    ]
    for copy in runtime.database.damaged_copies():
        result.problems.append(
            f"The outbox was damaged, and writes in it may be lost. Delete {copy} once you have seen this."
        )
    runtime.database.set_mark("checked", time.time())  # Only a real write shows that the disk has room.


def _add_backlog_problems(result: Report, backlog: Backlog, failure: Failure | None) -> None:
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
