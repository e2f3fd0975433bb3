"""The net effect of the writes that are still queued, and a keyword search among them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar

from satchel import Match, Memory
from satchel.models import Query, in_profile
from satchel.text import keywords, split
from satchel.visibility import Visibility
from satchel.wire import Brief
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
    edited_at: dict[str, datetime] = field(default_factory=dict)
    edits: dict[str, Memory] = field(default_factory=dict)

    def amend(self, memories: Sequence[M]) -> list[M]:
        """`memories` as they will be once the queue is delivered."""
        amended = []
        for memory in memories:
            if memory.id in self.gone:
                continue
            amended.append(self._changed(memory) if memory.id in self.changes else memory)
        return amended

    def amend_brief(self, brief: Brief) -> Brief:
        """`brief` with the pins and preferences that are on their way, and without those that are being taken back."""
        delivered = {match.id for match in brief.matches}
        waiting = [memory for memory in self.memories.values() if in_profile(memory) and memory.id not in delivered]
        matches = [*(Match(**dict(memory), score=1) for memory in waiting), *brief.matches]
        saved = {match.id for match in matches if in_profile(match)}
        active = [match for match in self.amend(matches) if match.status == "active"]
        kept = [match for match in active if in_profile(match) or match.id not in saved]
        return Brief(matches=kept, pins_left_out=brief.pins_left_out)

    def search(self, query: Query, config: Config) -> list[Match]:
        """Keyword matches, best and then newest first, without those that delivery will hold for review."""
        matches = sorted(self._matches(query), key=lambda match: -match.score)
        return [match for match in matches[: query.limit] if not self._will_be_held(match.id, config)]

    def _changed(self, memory: M) -> M:
        changes = dict(self.changes[memory.id])
        if memory.id in self.edited_at and memory.type != "episode":  # A message keeps its place in its chat.
            changes["said_at"] = max(memory.said_at, self.edited_at[memory.id])
        if isinstance(memory, Match) and ("text" in changes or "tags" in changes):
            changes |= {"is_rule": False, "due": None}  # It may have been dismissed, and is yet to be marked again.
        return memory.model_copy(update=changes)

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
        if write.action == "update" and write.text:
            edit = Memory(id=write.memory_id, space=write.space, text=write.text, said_at=write.made_at)
            queued.edits[edit.id] = edit
        for memory_id in {write.memory_id, outbox.stored_as(write.memory_id, write.space)}:
            if write.action == "forget":
                queued.gone.add(memory_id)
            else:
                queued.changes.setdefault(memory_id, {}).update(write.fields())
                if write.text:
                    queued.edited_at[memory_id] = write.made_at
    return queued


def _is_enough(shared: int, wanted: int, query: Query) -> bool:
    """Whether a passage has enough of the query's keywords. Recall needs more than one out of many."""
    if query.purpose != "recall":
        return shared >= 1
    return shared * 2 >= wanted or shared >= 2 + wanted // 8
