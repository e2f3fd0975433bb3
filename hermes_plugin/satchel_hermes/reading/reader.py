"""Reads memory as it will be once the outbox is delivered: the service's answer, amended by what is still queued."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import TypeVar

from satchel import Capability, Match, Memory, NotFoundError, SatchelError, UnsupportedError
from satchel.models import MAX_QUERY, Query, in_profile
from satchel.text import keywords, split
from satchel.visibility import Visibility
from satchel_hermes.errors import OutboxError
from satchel_hermes.home.config import Config
from satchel_hermes.screen.defuse import storable
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.spaces import belongs_to_profile
from satchel_hermes.state.outbox import Outbox, Write
from satchel_hermes.writing.writer import late_hold_reason

M = TypeVar("M", bound=Memory)

_MOST_QUEUED = 400
_MOST_QUEUED_CHARS = 200_000  # Matching more by keyword would eat into the deadline.
_PASSAGE_CHARS = 600
_REPLY_SECONDS = 0.6  # Of a deadline, what is kept back from waiting for a model that is loading.
_MOST_DEPENDENCIES = 8


@dataclass
class Queued:
    """The net effect of the queued writes to some spaces."""

    memories: dict[str, Memory] = field(default_factory=dict)
    unvetted: dict[str, Write] = field(default_factory=dict)
    gone: set[str] = field(default_factory=set)
    changes: dict[str, dict[str, object]] = field(default_factory=dict)

    def amend(self, memories: Sequence[M]) -> list[M]:
        return [
            m.model_copy(update=self.changes[m.id]) if m.id in self.changes else m
            for m in memories
            if m.id not in self.gone
        ]


@dataclass(frozen=True)
class Found:
    """`matches` may hold queued memories even when the service gave `error`."""

    matches: list[Match]
    error: SatchelError | None = None


class Reader:
    def __init__(self, config: Callable[[], Config], connection: Connection, outbox: Outbox) -> None:
        self._config = config
        self._connection = connection
        self._outbox = outbox

    def query_text(self, text: str) -> str:
        """Screened, and if too long, its two ends: that is where people put the question."""
        text = self._config().redact(storable(text)).strip()
        half = MAX_QUERY // 2 - 1
        return text if len(text) <= MAX_QUERY else f"{text[:half]}\n{text[-half:]}"

    def search(self, query: Query, deadline: Deadline) -> Found:
        # The queue is read first, so that a write delivered meanwhile is seen twice rather than not at all.
        queued = self.queued(query.spaces)
        local = self._matches_among(queued, query)
        try:
            client = self._connection.client(deadline)
            fields = dict(query)
            fields["wait"] = min(60.0, max(0.0, deadline.left() - _REPLY_SECONDS))
            remote = queued.amend(client.search(**fields))
        except SatchelError as error:
            return Found(local, error)
        known = {match.id for match in remote}
        # Scores from two rankers do not compare, so the lists are merged by rank.
        pairs = zip_longest([match for match in local if match.id not in known], remote)
        return Found(
            [match for pair in pairs for match in pair if match and Visibility.of(query).admits(match)][: query.limit]
        )

    def search_queued(self, query: Query) -> list[Match]:
        return self._matches_among(self.queued(query.spaces), query)

    def get(self, memory_id: str, spaces: Sequence[str], deadline: Deadline) -> Memory:
        queued = self.queued(spaces)
        memory = queued.memories.get(memory_id)
        if memory is None:
            aliases = (self._outbox.stored_as(memory_id, space) for space in spaces)
            stored_as = next((alias for alias in aliases if alias != memory_id), memory_id)
            memory = self._connection.client(deadline).get(stored_as, spaces=spaces)
        for amended in queued.amend([memory]):
            return amended
        raise NotFoundError(f"There is no memory {memory_id}.")

    def with_dependencies(self, matches: Sequence[Match], spaces: Sequence[str], deadline: Deadline) -> list[Match]:
        """Each match, followed by what it depends on, as far as that can be had in time."""
        result = list(matches)
        seen = {match.id for match in matches}
        fetches = _MOST_DEPENDENCIES if self._config().can(Capability.GET) else 0
        for position, match in enumerate(result):  # The list grows, so dependencies of dependencies are reached.
            for needed in [i for i in match.depends_on if i not in seen][:fetches]:
                seen.add(needed)
                fetches -= 1
                try:
                    memory = self.get(needed, spaces, deadline)
                except NotFoundError:
                    continue
                except SatchelError:
                    return result
                if memory.status == "active":
                    result.insert(position + 1, Match(**dict(memory), score=match.score))
        return result

    def profile(self, spaces: Sequence[str], deadline: Deadline) -> list[Memory]:
        queued = self.queued(spaces)
        stored = self._connection.client(deadline).profile(spaces=spaces)
        fresh = [m for m in queued.memories.values() if in_profile(m)]
        merged = {memory.id: memory for memory in queued.amend([*fresh, *stored])}
        return [memory for memory in merged.values() if memory.status == "active"]

    def profile_spaces(self, deadline: Deadline) -> list[str]:
        """The spaces of this profile that the service holds. Other profiles may use the same account."""
        try:
            names = [space.name for space in self._connection.client(deadline).spaces()]
        except UnsupportedError:
            return []
        return [name for name in names if belongs_to_profile(name, self._config())]

    def queued(self, spaces: Sequence[str]) -> Queued:
        queued = Queued()
        try:
            for write in self._outbox.queued_in(spaces, _MOST_QUEUED):
                if write.stores:
                    memory = queued.memories[write.memory_id] = write.memory()
                    if not write.vetted:
                        queued.unvetted[write.memory_id] = write
                    for older in memory.supersedes:
                        queued.changes.setdefault(older, {})["status"] = "superseded"
                    continue
                for memory_id in {write.memory_id, self._outbox.stored_as(write.memory_id, write.space)}:
                    if write.action == "forget":
                        queued.gone.add(memory_id)
                    else:
                        queued.changes.setdefault(memory_id, {}).update(write.fields())
        except OutboxError:
            pass  # Reading goes on without the queue; the next write reports it, as does `status`.
        return queued

    def _matches_among(self, queued: Queued, query: Query) -> list[Match]:
        return [
            match
            for match in _match_queued(queued, query)[: query.limit]
            if match.id not in queued.unvetted or not late_hold_reason(queued.unvetted[match.id], self._config())
        ]


def _match_queued(queued: Queued, query: Query) -> list[Match]:
    """Keyword matches, best and then newest first. Recall needs more than one word in common out of many."""
    wanted = keywords(query.text) if queued.memories else set()
    matches = []
    chars = 0
    for memory in reversed(queued.amend([*queued.memories.values()]) if wanted else []):
        if chars > _MOST_QUEUED_CHARS:
            break
        chars += len(memory.text)
        passages = split(memory.text, _PASSAGE_CHARS)
        shared, passage = max(((len(wanted & keywords(p)), p) for p in passages), key=lambda pair: pair[0])
        enough = (
            shared >= 1 if query.purpose != "recall" else shared * 2 >= len(wanted) or shared >= 2 + len(wanted) // 8
        )
        if enough and Visibility.of(query).admits(memory):
            fields = dict(memory) | {"text": passage}
            matches.append(Match(**fields, score=shared / len(wanted), excerpt=len(passages) > 1))
    return sorted(matches, key=lambda match: -match.score)
