"""Connecting a home to a service: all of `hermes memory setup satchel`, and the heart of `satchel install`."""

from collections.abc import Iterable

from satchel_hermes.errors import SetupError
from satchel_hermes.home.config import Config
from satchel_hermes.home.paths import Home
from satchel_hermes.home.settings import PRIVATE, earlier_settings
from satchel_hermes.memory import memory_for
from satchel_hermes.setup import activation, destination, proof
from satchel_hermes.setup.changes import Change, applied
from satchel_hermes.setup.install_lock import install_lock
from satchel_hermes.terminal.output import say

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
    changes = activation.changes_for(config)
    proof.check(config)
    show(home, changes)
    with applied(changes):
        prove(config)
    say(f"Satchel is Hermes's memory from the next chat on. {RESTART_NOTE}")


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
