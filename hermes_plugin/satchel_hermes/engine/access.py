"""Who has used this profile, and which spaces each caller may use."""

from satchel import UnsupportedError
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.screen.defuse import storable
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.spaces import OWNER, Caller, VisibleSpaces, belongs_to_profile, own_space, visible_spaces
from satchel_hermes.state.callers import SeenCaller
from satchel_hermes.state.transaction import State

WITH_THREADS = "platforms with threads"
WITHOUT_USER = "platforms without a user"


class SpaceAccess:
    def __init__(self, config: LiveConfig, state: State, connection: Connection) -> None:
        self._config = config
        self._state = state
        self._connection = connection

    def visible_to(self, caller: Caller, session: str | None = None) -> VisibleSpaces:
        config = self._config()
        if caller.kind != "unattended":
            return visible_spaces(caller, config, session)
        with self._state.read_only() as tx:
            others_present = tx.callers.any_but(config.is_owner)
        return visible_spaces(caller, config, session, others_present=others_present)

    def note_caller(self, caller: Caller) -> None:
        """Record that someone other than the owner has opened a chat."""
        self._note_for_status(caller)
        if caller.kind == "unknown" and caller.identity == caller.platform:
            return  # It may well be the owner, so it does not count as someone else.
        space = own_space(caller, self._config()) or caller.identity
        seen = SeenCaller(storable(caller.identity), space, caller.name and storable(caller.name))
        with self._state.read_only() as tx:
            is_known = tx.callers.has(space)
        # The first sighting decides what unattended runs may read, so it is worth waiting for.
        writing = self._state.best_effort if is_known else self._state.transaction
        with writing() as tx:
            tx.callers.put(seen)

    def _note_for_status(self, caller: Caller) -> None:
        """Record the platforms on which a setting would give the user more memory."""
        if caller.channel:
            mark = WITH_THREADS
        elif caller.identity == caller.platform:
            mark = WITHOUT_USER
        else:
            return
        with self._state.best_effort() as tx:
            tx.marks.set(mark, sorted({*(tx.marks.get(mark) or []), storable(caller.platform)}))

    def callers(self) -> list[SeenCaller]:
        with self._state.read_only() as tx:
            return tx.callers.all()

    def all_spaces(self, deadline: Deadline) -> list[str]:
        """The owner's spaces, then those of everyone else who has used this profile."""
        owners = self.visible_to(OWNER).reads
        seen = [caller.space for caller in self.callers()]
        return list(dict.fromkeys([*owners, *seen, *self._stored_spaces(deadline)]))

    def _stored_spaces(self, deadline: Deadline) -> list[str]:
        """The spaces of this profile that the service holds. Other profiles may use the same account."""
        try:
            spaces = self._connection.client(deadline).spaces()
        except UnsupportedError:
            return []
        config = self._config()
        return [space.name for space in spaces if belongs_to_profile(space.name, config)]
