"""The net effect of the writes that are still queued, and a keyword search among them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from satchel import Match, Memory
from satchel.models import Query
from satchel.text import keywords, split
from satchel.visibility import Visibility
from satchel_hermes.engine.holding import late_hold_reason
from satchel_hermes.home.config import Config
from satchel_hermes.state.outbox import Outbox, Write

M = TypeVar("M", bound=Memory)

_MOST_WRITES = 400
_MOST_CHARS = 200_000  # Matching more by keyword would eat into the deadline.
_PASSAGE_CHARS = 600


@dataclass
class Queued:
    """Each collection is keyed by the id of a memory."""

    memories: dict[str, Memory] = field(default_factory=dict)
    unvetted: dict[str, Write] = field(default_factory=dict)
    gone: set[str] = field(default_factory=set)
    changes: dict[str, dict[str, object]] = field(default_factory=dict)

    def amend(self, memories: Sequence[M]) -> list[M]:
        """`memories` as they will be once the queue is delivered."""
        amended = []
        for memory in memories:
            if memory.id in self.gone:
                continue
            changes = self.changes.get(memory.id)
            amended.append(memory.model_copy(update=changes) if changes else memory)
        return amended

    def search(self, query: Query, config: Config) -> list[Match]:
        """Keyword matches, best and then newest first, without those that delivery will hold for review."""
        matches = sorted(self._matches(query), key=lambda match: -match.score)
        return [match for match in matches[: query.limit] if not self._will_be_held(match.id, config)]

    def _matches(self, query: Query) -> list[Match]:
        wanted = keywords(query.text) if self.memories else set()
        if not wanted:
            return []
        visibility = Visibility.of(query)
        matches = []
        chars = 0
        for memory in reversed(self.amend(list(self.memories.values()))):
            if chars > _MOST_CHARS:
                break
            chars += len(memory.text)
            passages = split(memory.text, _PASSAGE_CHARS)
            counts = [len(wanted & keywords(passage)) for passage in passages]
            shared = max(counts)
            if _is_enough(shared, len(wanted), query) and visibility.admits(memory):
                fields = dict(memory) | {"text": passages[counts.index(shared)]}
                matches.append(Match(**fields, score=shared / len(wanted), excerpt=len(passages) > 1))
        return matches

    def _will_be_held(self, memory_id: str, config: Config) -> bool:
        return memory_id in self.unvetted and late_hold_reason(self.unvetted[memory_id], config) is not None


def read_queued(outbox: Outbox, spaces: Sequence[str]) -> Queued:
    queued = Queued()
    for write in outbox.queued_in(spaces, _MOST_WRITES):
        if write.stores:
            memory = queued.memories[write.memory_id] = write.memory()
            if not write.vetted:
                queued.unvetted[write.memory_id] = write
            for older in memory.supersedes:
                queued.changes.setdefault(older, {})["status"] = "superseded"
            continue
        for memory_id in {write.memory_id, outbox.stored_as(write.memory_id, write.space)}:
            if write.action == "forget":
                queued.gone.add(memory_id)
            else:
                queued.changes.setdefault(memory_id, {}).update(write.fields())
    return queued


def _is_enough(shared: int, wanted: int, query: Query) -> bool:
    """Whether a passage has enough of the query's keywords. Recall needs more than one out of many."""
    if query.purpose != "recall":
        return shared >= 1
    return shared * 2 >= wanted or shared >= 2 + wanted // 8
