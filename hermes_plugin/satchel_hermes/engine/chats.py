"""The chats that memory holds, the latest first. They are read off the listing, so any service that lists has them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from satchel import Capability, Memory, SatchelError
from satchel.models import MAX_BATCH, Listing
from satchel_hermes.engine import many_spaces
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.reader import Reader
from satchel_hermes.service.connection import Deadline

_ENOUGH_CHATS = 15
_MOST_PAGES = 5
_MOST_LOOKED_UP = 30
_OPENING_MESSAGES = 6
_TELLING_CHARS = 16  # A shorter message, such as a greeting, does not say what a chat is about.


@dataclass(frozen=True)
class ChatSummary:
    session: str
    opening: Memory  # The user's first message that says something.
    latest: Memory


@dataclass(frozen=True)
class ChatPage:
    """A later page may name a chat again. With an `error`, the chats are only those still in the outbox."""

    chats: list[ChatSummary]
    next_cursor: str | None
    error: SatchelError | None


class Chats:
    def __init__(self, config: LiveConfig, reader: Reader) -> None:
        self._config = config
        self._reader = reader

    def page(self, spaces: Sequence[str], cursor: str | None, deadline: Deadline, **period: Any) -> ChatPage:
        """The next few chats that have a message between `since` and `until`."""
        seen: dict[tuple[str, str], list[Memory]] = {}  # By space and session, the newest message first.
        for _ in range(_MOST_PAGES):
            listed = many_spaces.page(
                self._reader, spaces, cursor, deadline, types=["episode"], page_size=MAX_BATCH, **period
            )
            for memory in listed.memories:
                if memory.origin.session:
                    seen.setdefault((memory.space, memory.origin.session), []).append(memory)
            cursor = listed.next_cursor
            if cursor is None or len(seen) >= _ENOUGH_CHATS:
                break
        # Other makers' services read everything for each listing, so there a chat opens with what was seen of it.
        may_begin_earlier = (cursor or period.get("since")) and self._config().can(Capability.BATCH)
        oldest_first = sorted(seen, key=lambda chat: seen[chat][-1].said_at)
        for space, session in oldest_first[:_MOST_LOOKED_UP] if may_begin_earlier and not listed.error else []:
            seen[space, session] += self._first_messages(space, session, deadline)
        chats = [ChatSummary(session, _opening_of(messages), messages[0]) for (_, session), messages in seen.items()]
        return ChatPage(chats, cursor, listed.error)

    def opening(self, space: str, session: str, deadline: Deadline) -> tuple[Memory, Memory] | None:
        """A chat's first memory, and the message that says what it is about. None if nothing of it is left."""
        first = self._first_messages(space, session, deadline)
        return (min(first, key=lambda memory: (memory.said_at, memory.id)), _opening_of(first)) if first else None

    def _first_messages(self, space: str, session: str, deadline: Deadline) -> list[Memory]:
        listing = Listing(spaces=[space], session=session, oldest_first=True, page_size=_OPENING_MESSAGES)
        listed = self._reader.page(listing, deadline)
        if listed.error:
            raise listed.error
        return listed.memories


def _opening_of(messages: Sequence[Memory]) -> Memory:
    first = sorted(messages, key=lambda memory: memory.said_at)[:_OPENING_MESSAGES]
    return min(first, key=lambda memory: (memory.origin.role != "user", len(memory.text) < _TELLING_CHARS))
