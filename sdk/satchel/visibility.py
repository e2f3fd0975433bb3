"""Which memories a query may see. The outbox, the other makers' services and both databases apply this one rule."""

from dataclasses import dataclass
from datetime import datetime

from satchel.models import Memory, MemoryType, Query


@dataclass(frozen=True)
class Visibility:
    """A memory is visible if it meets every condition here. An empty or missing condition is always met."""

    spaces: list[str]
    types: list[MemoryType]
    since: datetime | None
    until: datetime | None
    active_only: bool
    # The asker already has the turns of this session: all of them, or those said from `hidden_since` on.
    hidden_session: str | None
    hidden_since: datetime | None

    @classmethod
    def of(cls, query: Query) -> "Visibility":
        return cls(
            spaces=query.spaces,
            types=query.types,
            since=query.since,
            until=query.until,
            active_only=query.purpose != "search",
            hidden_session=query.skip_session,
            hidden_since=query.skip_since,
        )

    def admits(self, memory: Memory) -> bool:
        if memory.space not in self.spaces:
            return False
        if self.types and memory.type not in self.types:
            return False
        if self.since and memory.said_at < self.since:
            return False
        if self.until and memory.said_at >= self.until:
            return False
        if self.active_only and memory.status != "active":
            return False
        return not self._is_hidden(memory)

    def objection(self, memory: Memory) -> str | None:
        """Why a memory of these spaces and this period is not visible, as the reason for a near miss."""
        if self.active_only and memory.status != "active":
            return memory.status
        if self.types and memory.type not in self.types:
            return "type"
        return "in this chat" if self._is_hidden(memory) else None

    def _is_hidden(self, memory: Memory) -> bool:
        if self.hidden_session is None or memory.origin.kind != "turn" or memory.origin.session != self.hidden_session:
            return False
        return self.hidden_since is None or memory.said_at >= self.hidden_since
