"""Repairs a home's two databases, and corrects the records that take a lost memory to be still there."""

from pathlib import Path

from satchel_hermes.errors import SetupError
from satchel_hermes.home import builtin
from satchel_hermes.home.paths import Home
from satchel_hermes.home.settings import PRIVATE, earlier_settings
from satchel_hermes.service.private_database import PrivateDatabase, Salvage
from satchel_hermes.state.transaction import State


class Repair:
    """It also works in a home that was uninstalled, since installing fails while the database is damaged."""

    def __init__(self, home: Home, state: State) -> None:
        self._home = home
        self._state = state

    def private_database(self) -> PrivateDatabase | None:
        """The database that holds this home's memories, or None if they are with a service elsewhere."""
        settings = earlier_settings(self._home)
        if settings is None:
            raise SetupError(f"Satchel is not installed in {self._home.path}. Run `{self._home.command('install')}`.")
        return PrivateDatabase(self._home, settings) if settings.service == PRIVATE else None

    def outbox(self) -> list[Path]:
        """Replace the outbox if it is damaged, and return the damaged files that are kept."""
        self._state.database.check()
        return self._state.database.damaged_copies()

    def memories(self, database: PrivateDatabase) -> Salvage:
        salvage = database.repair()
        if salvage.lost or salvage.may_have_lost_more:
            _note_losses(self._state, salvage)
            for sibling in self._home.siblings():
                if _uses(sibling, database):
                    state = State(sibling.state)
                    _note_losses(state, salvage)
                    state.database.close_idle()
        return salvage


def _uses(home: Home, database: PrivateDatabase) -> bool:
    try:
        settings = earlier_settings(home)
    except SetupError:
        return False
    return bool(settings and settings.service == PRIVATE and PrivateDatabase(home, settings).path == database.path)


def _note_losses(state: State, salvage: Salvage) -> None:
    """The account is the same as before, so without this a lost memory would count as one that the user removed."""
    lost_ids = {lost["id"] for lost in salvage.lost}
    with state.transaction() as tx:
        tx.marks.outdate_briefs()
        tx.marks.drop_all("export ")  # An export may now hold the only copy, so the next must not overwrite it.
        tx.imports.mark_lost(None if salvage.may_have_lost_more else lost_ids)
        mirrored_ids = {entry.memory_id for target in builtin.TARGETS for entry in tx.mirrored.of(target)}
        mirrored_to = tx.marks.get("mirrored to")
        if mirrored_to and (salvage.may_have_lost_more or lost_ids & mirrored_ids):
            tx.marks.set("mirrored to", ["a lost database", mirrored_to[1]])  # The mirror then copies them again.
