"""Finds what a request to forget would erase, in the service and in the outbox."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from satchel import (
    AuthenticationError,
    Capability,
    DeadlineError,
    Memory,
    NotFoundError,
    SatchelError,
    UnavailableError,
    UnsupportedError,
)
from satchel.models import MAX_BATCH, MAX_QUERY, MAX_SPACES
from satchel_hermes.engine import many_spaces
from satchel_hermes.engine.forgetting.criteria import Mention, Selection
from satchel_hermes.engine.forgetting.imported import ImportedFrom
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.many_spaces import in_groups
from satchel_hermes.engine.reader import Reader
from satchel_hermes.errors import UnknownIdError, UsageError
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.state.transaction import State


@dataclass(frozen=True)
class Preview:
    """With an `error`, the service could not be asked, and `memories` are only those still in the outbox."""

    memories: list[Memory]
    error: SatchelError | None = None
    may_have_more: bool = False  # The service cannot list, so these are only what its search found.

    @property
    def targets(self) -> list[tuple[str, str]]:
        return [(memory.id, memory.space) for memory in self.memories]


class Previewing:
    """A `deadline` here bounds each request. A listing takes as many requests as it has pages."""

    def __init__(self, config: LiveConfig, state: State, connection: Connection, reader: Reader) -> None:
        self._config = config
        self._state = state
        self._connection = connection
        self._reader = reader

    def mentioning(self, subject: str, spaces: Sequence[str], deadline: Deadline) -> Preview:
        if len(subject) > MAX_QUERY or not (mention := Mention(subject, self._config())).names_something():
            raise UsageError('Say what to forget in a few of its own words, such as "shed code". Nothing was erased.')
        # The outbox is read first, so that a write delivered meanwhile is seen twice rather than not at all.
        unsent = self._unsent(spaces, with_changes=True)
        try:
            stored, may_have_more = self._stored_mentioning(mention, spaces, deadline)
            replies = self._stored_replies_to(list(mention.among(unsent)), deadline)
        except SatchelError as error:
            return Preview(_unique(mention.among(unsent)), error)
        return Preview(_unique([*stored, *mention.among([*stored, *unsent, *replies])]), may_have_more=may_have_more)

    def passing(self, selection: Selection, spaces: Sequence[str], deadline: Deadline) -> Preview:
        config = self._config()
        if not config.can(Capability.LIST):
            raise UnsupportedError(
                f"{config.service_title} cannot list its memories, so they cannot be forgotten by a filter. "
                'Forget them by their words, as in `satchel forget "shed code"`. Nothing was erased.'
            )
        imported = None
        if selection.imported_from:
            with self._state.read_only() as tx:
                imported = ImportedFrom(selection.imported_from, tx.sources.all())

        def passes(memory: Memory) -> bool:
            return selection.admits(memory) and (imported is None or imported.admits(memory))

        unsent = list(filter(passes, self._unsent(spaces, with_changes=False)))
        try:
            stored = list(filter(passes, self._listed(spaces, deadline, selection)))
        except SatchelError as error:
            return Preview(_unique(unsent), error)
        return Preview(_unique([*stored, *unsent]))

    def with_ids(self, ids: Sequence[str], spaces: Sequence[str], deadline: Deadline) -> Preview:
        memories = []
        failure = None
        for memory_id in ids:
            with self._state.read_only() as tx:
                writes = tx.outbox.about(memory_id)
            unsent = [write.memory() for write in writes if write.stores and write.space in spaces]
            try:
                memories += unsent or [many_spaces.get(self._reader, memory_id, spaces, deadline)]
            except NotFoundError as error:
                raise UnknownIdError(memory_id) from error
            except (UnavailableError, DeadlineError, AuthenticationError) as error:
                failure = error
        return Preview(_unique(memories), failure)

    def _stored_mentioning(
        self, mention: Mention, spaces: Sequence[str], deadline: Deadline
    ) -> tuple[list[Memory], bool]:
        """What the service holds on a subject, and whether it may hold more."""
        config = self._config()
        if mention.query is None:
            if not config.can(Capability.LIST):
                raise UnsupportedError(
                    f"{config.service_title} cannot list its memories, and a secret is never sent as a query. "
                    "Forget the memory by other words that it holds, and change the secret."
                )
            return list(mention.among(self._listed(spaces, deadline))), False
        if config.can(Capability.BATCH):
            # Satchel's own preview reads every text, so below its limit it is complete. An older one matches loosely.
            previewed = self._previewed(mention.query, spaces, deadline)
            if len(previewed) < MAX_BATCH:
                return list(mention.among(previewed)), False
        if config.can(Capability.LIST):
            with suppress(UnsupportedError):  # Some services stop listing once they hold very many.
                return list(mention.among(self._listed(spaces, deadline))), False
        previewed = self._previewed(mention.query, spaces, deadline)
        return previewed, bool(previewed)

    def _stored_replies_to(self, unsent: Sequence[Memory], deadline: Deadline) -> list[Memory]:
        """The replies that the service took while their messages were held or refused."""
        if not self._config().can(Capability.LIST):
            return []
        answered = {memory.origin.turn for memory in unsent if memory.origin.role == "assistant"}
        messages = [each for each in unsent if each.origin.role == "user" and each.origin.turn not in answered]
        turns = {message.origin.turn for message in messages if message.origin.turn}
        chats = {(message.space, message.origin.session) for message in messages if message.origin.session}
        replies = []
        with suppress(UnsupportedError):  # Some services stop listing once they hold very many.
            for space, session in chats:
                in_chat = self._listed([space], deadline, Selection(session=session))
                replies += [each for each in in_chat if each.origin.role == "assistant" and each.origin.turn in turns]
        return replies

    def _previewed(self, query: str, spaces: Sequence[str], deadline: Deadline) -> list[Memory]:
        client = self._connection.client(deadline)
        return [
            memory for group in in_groups(spaces, MAX_SPACES) for memory in client.preview_forget(query, spaces=group)
        ]

    def _listed(self, spaces: Sequence[str], deadline: Deadline, within: Selection | None = None) -> Iterator[Memory]:
        client = self._connection.client(deadline, retries=3)
        within = within or Selection()
        for group in in_groups(spaces, MAX_SPACES):
            yield from client.list(
                spaces=group,
                session=within.session,
                since=within.since,
                until=within.until,
                oldest_first=True,
                page_size=MAX_BATCH,
            )

    def _unsent(self, spaces: Sequence[str], *, with_changes: bool) -> list[Memory]:
        """The memories in the outbox. `with_changes`, also the text of each edit or removal, as its memory's."""
        memories = []
        with self._state.read_only() as tx:
            for write in tx.outbox.everything_in(spaces):
                if write.stores:
                    memories.append(write.memory())
                elif with_changes and write.text:
                    memories.append(Memory(id=write.memory_id, space=write.space, text=write.text))
        return memories


def _unique(memories: Iterable[Memory]) -> list[Memory]:
    return list({(memory.id, memory.space): memory for memory in memories}.values())
