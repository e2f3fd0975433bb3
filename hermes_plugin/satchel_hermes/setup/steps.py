"""Connecting a home to a service: all of `hermes memory setup satchel`, and the heart of `satchel install`."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from satchel_hermes.errors import SetupError
from satchel_hermes.home import clones, envfile
from satchel_hermes.home.config import Config
from satchel_hermes.home.paths import Home
from satchel_hermes.home.settings import PRIVATE, earlier_settings
from satchel_hermes.memory import memory_for
from satchel_hermes.service.private_service import PrivateService
from satchel_hermes.setup import activation, destination, joining, proof
from satchel_hermes.setup.changes import Change, applied
from satchel_hermes.setup.install_lock import install_lock
from satchel_hermes.terminal.output import say

_SPACE_VARIABLE = "SATCHEL_SPACE"
RESTART_NOTE = "If a gateway is running, restart it: `hermes gateway restart`."


def run_setup(home: Home) -> None:
    """Check and activate a home that has settings; ask for a key and a URL in one that has none."""
    with install_lock(home):
        _set_up(home)


def _set_up(home: Home) -> None:
    earlier = earlier_settings(home)
    chosen = destination.choose(home, destination.Destination(), earlier, key_prompt="API key: ")
    config = activation.configure(home, chosen, earlier, {})
    if chosen.service == PRIVATE and not (home.settings.exists() and config.settings.install.python):
        raise SetupError(
            f"There is no API key. Run this on a terminal, or set SATCHEL_API_KEY and {destination.URL_VARIABLE}. "
            f"For the private service, install Satchel with its `server` extra and run `{home.command('install')}`."
        )
    if not (config.is_private and clones.source_of(home)):  # That would start a service on the source's database.
        proof.check(config)
    others = joining.joinable(config, earlier)
    if space := os.environ.get(_SPACE_VARIABLE) or joining.offer(others):
        config = activation.joined(config, joining.checked_name(space, config.settings.service))
    changes = activation.changes_for(config)
    show(home, changes)
    with fresh_start(home), applied(changes):
        prove(config)
    if space and not config.is_private:
        say(joining.outcome(config))
    elif others:
        say(joining.hint(others, f"{_SPACE_VARIABLE}=NAME hermes memory setup satchel"))
    say(f"Satchel is Hermes's memory from the next chat on. {RESTART_NOTE}")


def connect_unproven(home: Home, url: str) -> None:
    """Give a home its first settings. Hermes's dashboard saves the key only afterwards, so nothing can be tried."""
    with install_lock(home):
        config = activation.configure(home, destination.Destination("satchel", url), earlier_settings(home), {})
        replace(config, variables={envfile.API_KEY: "unused"}).client().close()  # Refuses a malformed URL.
        with applied(change for change in activation.changes_for(config) if change.path == home.settings):
            pass


@contextmanager
def fresh_start(home: Home) -> Iterator[None]:
    """Rid a cloned profile of its source's state, and put that back if the block fails."""
    if not clones.source_of(home):
        yield
        return
    with ExitStack() as undo:
        note = clones.set_aside(home, undo)
        undo.callback(shutil.rmtree, home.state, ignore_errors=True)
        undo.callback(PrivateService(home).stop)
        yield
        undo.pop_all()
    say(note)


def show(home: Home, changes: Iterable[Change]) -> None:
    for change in changes:
        say(change.describe(home.path))


def prove(config: Config) -> None:
    """Raise unless memory works. This is the last step of a setup."""
    say(proof.round_trip(config))
    memory = memory_for(config.home)
    try:
        memory.connection.account()  # Notes whose account the writes queued from now on belong to.
    finally:
        memory.release()  # On Windows an open file could not be deleted again.
