"""Reads memory as it will be once the outbox is delivered: the service's answer, amended by what is still queued."""

import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import NamedTuple

from satchel import Capability, Match, Memory, NotFoundError, SatchelError, UnsupportedError, internal
from satchel.models import Listing, Page, Query, in_profile
from satchel.visibility import Visibility
from satchel.wire import Brief, BriefRequest, RecallRequest
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.queued import Queued, read_queued
from satchel_hermes.errors import OutboxError
from satchel_hermes.screen.screening import screened_query
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.state.transaction import State

_REPLY_SECONDS = 0.6  # Of a deadline, what is kept back from waiting for a model that is loading.
_MOST_DEPENDENCIES = 8
_LOOK_BACK_MESSAGES = 12
_RECHECK_SECONDS = 300  # How long a service that had no highlights is taken to have none.
_FRESH_SECONDS = 60  # How long after a recall the service is taken to be running still, with the same spaces loaded.


class Found(NamedTuple):
    """The result of a search. With an `error`, `matches` are only those still in the outbox."""

    matches: list[Match]
    error: SatchelError | None = None
    brief: Brief | None = None


class Listed(NamedTuple):
    """A page of memories. With an `error`, they are only those still in the outbox."""

    memories: list[Memory]
    next_cursor: str | None = None
    error: SatchelError | None = None


class Reader:
    # The queue is always read first, so that a write delivered meanwhile is seen twice rather than not at all.

    def __init__(self, config: LiveConfig, state: State, connection: Connection) -> None:
        self._config = config
        self._state = state
        self._connection = connection
        self._no_highlights_until: dict[str, float] = {}  # By the address of the service.
        self._last_answered: tuple[str, list[str], float] = ("", [], 0)  # The route, spaces and time of a recall.

    def search(self, query: Query, deadline: Deadline) -> Found:
        queued = self.queued(query.spaces)
        local = queued.search(query, self._config())
        try:
            client = self._connection.client(deadline)
            remote = client.search(**dict(_in_time(query, deadline)))
        except SatchelError as error:
            return Found(local, error)
        return Found(_merged(query, local, queued.amend(remote)))

    def recall(self, request: RecallRequest, deadline: Deadline) -> Found:
        """A message's notes and the brief, in one request. Raises UnsupportedError if the service has no highlights."""
        config, query = self._config(), request.query
        if time.monotonic() < self._no_highlights_until.get(config.address, 0):
            raise UnsupportedError(f"{config.service_title} has no highlights.")
        wanted = query or request.brief
        spaces = wanted.spaces if wanted else []
        queued = self.queued(spaces)
        local = queued.search(query, config) if query else []
        try:
            client = self._connection.client(deadline)
            answer = internal.recall(client, request.model_copy(update={"query": query and _in_time(query, deadline)}))
        except UnsupportedError:
            self._last_answered = ("", [], 0)
            self._no_highlights_until[config.address] = time.monotonic() + _RECHECK_SECONDS
            raise
        except SatchelError as error:
            self._last_answered = ("", [], 0)
            return Found(local, error)
        self._last_answered = (config.route, spaces, time.monotonic())
        matches = _merged(query, local, queued.amend(answer.matches)) if query else []
        return Found(matches, brief=answer.brief and queued.amend_brief(answer.brief))

    def has_just_recalled(self, spaces: Sequence[str]) -> bool:
        """Whether the service answered a recall from these spaces a moment ago, and so has highlights and is ready."""
        route, asked, moment = self._last_answered
        return (route, asked) == (self._config().route, list(spaces)) and time.monotonic() - moment < _FRESH_SECONDS

    def check_for_highlights(self, spaces: Sequence[str], deadline: Deadline) -> bool:
        """Ask the service afresh whether it has highlights. That also has it load those of `spaces`."""
        self._no_highlights_until.clear()
        try:
            found = self.recall(RecallRequest(brief=BriefRequest(spaces=list(spaces), max_chars=1)), deadline)
        except UnsupportedError:
            return False
        if found.error:
            raise found.error
        return True

    def search_queued(self, query: Query) -> list[Match]:
        return self.queued(query.spaces).search(query, self._config())

    def page(self, listing: Listing, deadline: Deadline) -> Listed:
        """A page, newest first. The first also has what is still queued, so a later one may repeat some of that."""
        queued = self.queued(listing.spaces)
        page, failure = Page(memories=[]), None
        try:
            page = self._connection.client(deadline).page(**dict(listing))
        except SatchelError as error:
            failure = error
        waiting = [] if listing.cursor else list(queued.memories.values())
        amended = queued.amend([*page.memories, *waiting])
        unique = {(memory.id, memory.space): memory for memory in amended if listing.admits(memory)}
        newest_first = sorted(unique.values(), key=lambda memory: memory.said_at, reverse=True)
        return Listed(newest_first, page.next_cursor, failure)

    def get(self, memory_id: str, spaces: Sequence[str], deadline: Deadline) -> Memory:
        queued = self.queued(spaces)
        memory = queued.memories.get(memory_id)
        if memory is None:
            with self._state.read_only() as tx:
                stored_as = tx.outbox.stored_among(memory_id, spaces)
            memory = self._connection.client(deadline).get(stored_as, spaces=spaces)
        amended = queued.amend([memory])
        if not amended:
            raise NotFoundError(f"There is no memory {memory_id}.")
        return amended[0]

    def with_dependencies(self, matches: Sequence[Match], spaces: Sequence[str], deadline: Deadline) -> list[Match]:
        """Each match, followed by what it depends on, as far as that can be had in time."""
        result = list(matches)
        seen = {match.id for match in matches}
        fetches_left = _MOST_DEPENDENCIES if self._config().can(Capability.GET) else 0
        for position, match in enumerate(result):  # The list grows, so dependencies of dependencies are reached.
            missing = [memory_id for memory_id in match.depends_on if memory_id not in seen]
            for memory_id in missing[:fetches_left]:
                seen.add(memory_id)
                fetches_left -= 1
                try:
                    memory = self.get(memory_id, spaces, deadline)
                except NotFoundError:
                    continue
                except SatchelError:
                    return result
                if memory.status == "active":
                    result.insert(position + 1, Match(**dict(memory), score=match.score))
        return result

    def brief(self, spaces: Sequence[str], deadline: Deadline) -> list[Memory]:
        """The pinned memories and preferences, which the SDK calls the profile."""
        queued = self.queued(spaces)
        stored = self._connection.client(deadline).profile(spaces=spaces)
        fresh = [memory for memory in queued.memories.values() if in_profile(memory)]
        merged = {memory.id: memory for memory in queued.amend([*fresh, *stored])}
        return [memory for memory in merged.values() if memory.status == "active"]

    def last_messages(self, session: str, spaces: Sequence[str], deadline: Deadline | None) -> list[str]:
        """What the user last said in a session, newest first. Without a `deadline`, the service is not asked."""
        memories = list(reversed(self.queued(spaces).memories.values()))
        if deadline and self._config().can(Capability.LIST):
            with suppress(SatchelError):  # The search that follows meets the same failure, and reports it.
                client = self._connection.client(deadline, retries=0)
                memories += client.page(spaces=spaces, session=session, page_size=_LOOK_BACK_MESSAGES).memories
        return [memory.text for memory in memories if memory.origin.session == session and memory.origin.role == "user"]

    def has_meetings(self) -> bool:
        """Whether the account had recorded meetings when it was last checked."""
        if not self._config().can(Capability.MEETINGS):
            return False
        try:
            with self._state.read_only() as tx:
                return tx.routes.has_meetings()
        except OutboxError:
            return False

    def ask_meetings(self, question: str, deadline: Deadline) -> str:
        return self._connection.client(deadline).ask_meetings(screened_query(question, self._config()))

    def queued_edits(self, spaces: Sequence[str]) -> list[Memory]:
        """The new text of each queued edit, as a memory of which nothing else is known."""
        queued = self.queued(spaces)
        return [edit for edit in queued.amend(list(queued.edits.values())) if edit.id not in queued.memories]

    def queued(self, spaces: Sequence[str]) -> Queued:
        try:
            with self._state.read_only() as tx:
                return read_queued(tx.outbox, spaces)
        except OutboxError:
            return Queued()  # Reading goes on without the queue; the next write reports it, as does `status`.


def _in_time(query: Query, deadline: Deadline) -> Query:
    """The query, waiting for a model that is loading no longer than the deadline allows."""
    return query.model_copy(update={"wait": min(60.0, max(0.0, deadline.left() - _REPLY_SECONDS))})


def _merged(query: Query, local: Sequence[Match], remote: Sequence[Match]) -> list[Match]:
    """The outbox's matches and the service's. Scores from two rankers do not compare, so they are merged by rank."""
    delivered = {match.id for match in remote}
    local = [match for match in local if match.id not in delivered]
    merged = [match for pair in zip_longest(local, remote) for match in pair if match]
    visibility = Visibility.of(query)
    return [match for match in merged if visibility.admits(match)][: query.limit]
