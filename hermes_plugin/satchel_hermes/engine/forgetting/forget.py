"""Forgetting as the ways in use it."""

from collections.abc import Iterable, Sequence

from satchel import DeadlineError, Memory, SatchelError, UnsupportedError
from satchel_hermes.engine.forgetting.criteria import Mention, Selection
from satchel_hermes.engine.forgetting.erasing import Erasing, Erasure
from satchel_hermes.engine.forgetting.previewing import Preview, Previewing
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.mirror import Mirror
from satchel_hermes.home import builtin
from satchel_hermes.screen.screening import screened_query
from satchel_hermes.service.connection import Deadline
from satchel_hermes.service.private_database import PrivateDatabase
from satchel_hermes.state.transaction import State

_MOST_SESSIONS_NAMED = 5


class Forgetting:
    def __init__(
        self, config: LiveConfig, state: State, mirror: Mirror, previewing: Previewing, erasing: Erasing
    ) -> None:
        self._config = config
        self._state = state
        self._mirror = mirror
        self._previewing = previewing
        self._erasing = erasing

    def preview(self, subject: str, spaces: Sequence[str], deadline: Deadline) -> Preview:
        """The memories that hold every word of `subject`, and the replies to them."""
        self._mirror.catch_up()  # Or a built-in entry that it has yet to see would be copied afterwards.
        return self._previewing.mentioning(subject, spaces, deadline)

    def preview_all(self, selection: Selection, spaces: Sequence[str], deadline: Deadline) -> Preview:
        """Every memory in `spaces` that passes a filter."""
        self._mirror.catch_up()
        return self._previewing.passing(selection, spaces, deadline)

    def preview_ids(self, ids: Sequence[str], spaces: Sequence[str], deadline: Deadline) -> Preview:
        """The memories with these ids. Raises NotFoundError if one is in neither the outbox nor the service."""
        return self._previewing.with_ids(ids, spaces, deadline)

    def offer(self, session: str, memories: Sequence[Memory]) -> None:
        """Record that the agent of a session was shown these for forgetting. It may erase no others."""
        with self._state.transaction() as tx:
            tx.contexts.add_previewed(session, memories)

    def offered(self, session: str) -> list[tuple[str, str]]:
        with self._state.read_only() as tx:
            return tx.contexts.previewed(session)

    def erase(self, targets: Iterable[tuple[str, str]], subject: str | None, deadline: Deadline) -> Erasure:
        """Erase memories, each given by its id and space. `subject` is what found them, if anything did."""
        config = self._config()
        query = Mention(subject, config).query if subject else None
        return self._erasing.erase(targets, query and screened_query(query, config), deadline)

    def drop_name(self, space: str) -> None:
        """Forget the name of a space's person or group. Their id stays, since it keeps their chats apart."""
        with self._state.transaction() as tx:
            tx.callers.drop_name(space)
        self._state.database.scrub()

    def explain(self, error: SatchelError) -> str:
        """What a failure means for an erasure. A request that ran out of time may have arrived."""
        if isinstance(error, UnsupportedError):
            return "The service is untouched."
        state = "may still hold it" if isinstance(error, DeadlineError) else "is untouched"
        return f"The service {state}; try again when it is back."

    def still_in_hermes(self, subject: str | None, memories: Sequence[Memory]) -> list[str]:
        """Sentences on where Hermes's own files, which Satchel never changes, still hold what was forgotten."""
        home = self._config.home
        mention = Mention(subject or "", self._config())
        texts = {memory.text for memory in memories}
        places = []
        for target in builtin.TARGETS:
            entries = builtin.read_entries(home, target) or []
            if any(entry in texts or mention.stands_in(entry) for entry in entries):
                path = builtin.path_of(home, target)
                places.append(f"It still stands in {path}. Remove it there; Satchel will not copy it again.")
        sessions = sorted({memory.origin.session for memory in memories if memory.origin.session})
        if sessions and home.transcripts.exists():
            named = ", ".join(sessions[:_MOST_SESSIONS_NAMED])
            if len(sessions) > _MOST_SESSIONS_NAMED:
                named += " and others"
            places.append(
                f"Hermes keeps its own transcript of the chat ({named}). `hermes sessions delete ID` removes one."
            )
        return places

    def out_of_reach(self) -> list[str]:
        """Sentences on Satchel's own files that forgetting cannot reach into, and that may hold what was forgotten."""
        config = self._config()
        database = PrivateDatabase(config.home, config.settings)
        damaged = self._state.database.damaged_copies() + (database.damaged_copies() if config.is_private else [])
        places = [
            f"A damaged file that was set aside may still hold it. Delete {copy}* to be sure." for copy in damaged
        ]
        own = config.home.state / database.path.name
        if own.exists() and not (config.is_private and database.path == own):
            places.append(
                "The private service that this profile used before may still hold it. "
                f"If no profile needs its memories, delete {own}* to be sure."
            )
        return places
