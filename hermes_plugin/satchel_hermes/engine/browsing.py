"""Reading chats as they were held, with no subject to search for: a period, or what surrounds one message."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import chain, zip_longest

from satchel import Memory
from satchel.models import MAX_BATCH, Listing
from satchel_hermes.engine.reader import Reader
from satchel_hermes.service.connection import Deadline

_MOST_PAGES = 5


@dataclass(frozen=True)
class InChat:
    """A memory and its neighbours in its chat, oldest first. `has_earlier` and `has_later` say if the chat goes on."""

    memory: Memory
    before: list[Memory] = field(default_factory=list)
    after: list[Memory] = field(default_factory=list)
    has_earlier: bool = False
    has_later: bool = False

    @property
    def messages(self) -> list[Memory]:
        return [*self.before, self.memory, *self.after]


class Browsing:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def period(
        self, spaces: Sequence[str], since: datetime | None, until: datetime | None, most: int, deadline: Deadline
    ) -> tuple[list[Memory], bool]:
        """Up to `most` memories of a period, oldest first, and whether there are more.

        Every chat gets its turn, and the user's words come before replies, since they say what a chat was about.
        """
        listing = Listing(spaces=list(spaces), since=since, until=until, page_size=MAX_BATCH)
        found: dict[str, Memory] = {}
        for _ in range(_MOST_PAGES):
            memories, cursor = self._page(listing, deadline)
            found |= {memory.id: memory for memory in memories}
            listing = listing.model_copy(update={"cursor": cursor})
            if cursor is None:
                break
        chats: dict[str | None, list[Memory]] = {}
        for memory in _oldest_first(list(found.values())):
            chats.setdefault(memory.origin.session, []).append(memory)
        in_turn = [memory for memory in chain(*zip_longest(*reversed(chats.values()))) if memory]
        in_turn.sort(key=lambda memory: memory.origin.role == "assistant")
        return _oldest_first(in_turn[:most]), len(in_turn) > most or listing.cursor is not None

    def around(self, memory: Memory, each_side: int, deadline: Deadline) -> InChat:
        """A memory with up to `each_side` of its neighbours in its chat on each side."""
        if not memory.origin.session:
            return InChat(memory)
        # Messages of an import may share one time, so those of the memory's own moment are read whole.
        chat = Listing(spaces=[memory.space], session=memory.origin.session, page_size=min(each_side + 1, MAX_BATCH))
        start, end = memory.said_at, memory.said_at + timedelta(microseconds=1)
        periods = (
            {"until": start},
            {"since": start, "until": end, "page_size": MAX_BATCH},
            {"since": end, "oldest_first": True},
        )
        found = [other for period in periods for other in self._page(chat.model_copy(update=period), deadline)[0]]
        ordered = _oldest_first([memory, *(other for other in found if other.id != memory.id)])
        before, after = ordered[: ordered.index(memory)], ordered[ordered.index(memory) + 1 :]
        return InChat(
            memory,
            before=before[max(0, len(before) - each_side) :],
            after=after[:each_side],
            has_earlier=len(before) > each_side,
            has_later=len(after) > each_side,
        )

    def _page(self, listing: Listing, deadline: Deadline) -> tuple[list[Memory], str | None]:
        page = self._reader.page(listing, deadline)
        if page.error:
            raise page.error
        return page.memories, page.next_cursor


def _oldest_first(memories: Sequence[Memory]) -> list[Memory]:
    return sorted(memories, key=lambda memory: (memory.said_at, memory.id))
