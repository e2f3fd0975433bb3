"""`satchel install`: plan, show, apply, prove; and undo if any of it fails."""

import compileall
import shutil
from contextlib import ExitStack, suppress

from satchel_hermes.errors import SetupError
from satchel_hermes.home import first_release
from satchel_hermes.home.config import Config
from satchel_hermes.home.paths import Home
from satchel_hermes.service.private_database import PrivateDatabase
from satchel_hermes.service.private_service import PrivateService, service_home
from satchel_hermes.setup import plugin_folder, steps
from satchel_hermes.setup.changes import applied
from satchel_hermes.setup.install_lock import install_lock
from satchel_hermes.terminal.output import say, tell
from satchel_installer import importable
from satchel_installer.plan import InstallRequest, make_plan


def install(home: Home, request: InstallRequest) -> None:
    with install_lock(home):
        _install(home, request)


def _install(home: Home, request: InstallRequest) -> None:
    say(f"Hermes home: {home.path} (profile {home.profile})")
    plan = make_plan(home, request)
    steps.show(home, plan.changes)
    if request.dry_run:
        say("This was a dry run: nothing was changed.")
        return
    was_first_release = first_release.is_plugin_of(home)
    with steps.fresh_start(home), applied(plan.changes) as undo:
        if not home.state.exists():
            undo.callback(shutil.rmtree, home.state, ignore_errors=True)
        _renew_private_service(plan.config, undo)
        steps.prove(plan.config)
    _keep_from_others(home)
    compileall.compile_dir(home.plugin, quiet=2)  # Or the first chat would have to.
    say(f"Satchel is installed. Hermes remembers from its next chat on; `{home.command('status')}` shows how it does.")
    for note in (steps.RESTART_NOTE, *plan.notes, *plugin_folder.stranded_siblings(home), *importable.offer(home)):
        say(note)
    if was_first_release:
        tell("Warning: Restart any chat or gateway that is open. It runs 0.1.0, which can no longer remember here.")
    for problem in plugin_folder.problems(home):
        tell(f"Warning: {problem}")


def _renew_private_service(config: Config, undo: ExitStack) -> None:
    """A running one may be of an older release, or know another key. Chats that use it find the new one."""
    if config.is_private and service_home(config) == config.home:
        database = PrivateDatabase(config.home, config.settings)
        if config.home.state.exists() and (fault := database.fault()):
            cure = f"Restore it from a backup, or run `{config.home.command('repair')}`. Then install again."
            raise SetupError(f"The database {database.path} is {fault}. {cure}")
        service = PrivateService(config.home)
        undo.callback(service.stop)
        service.restart_with_key(config)


def _keep_from_others(home: Home) -> None:
    """`hermes import` restores the databases with the default modes, which let every user read them."""
    with suppress(OSError):  # Not every file system has modes.
        home.state.chmod(0o700)
        for database in home.state.glob("*.db"):
            database.chmod(0o600)
