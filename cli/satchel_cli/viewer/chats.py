"""Chats: the list of them, and one read as a conversation."""

from contextlib import suppress
from typing import Literal

from satchel import Capability, Memory, NotFoundError, SatchelError
from satchel.models import Id, Model, Name
from satchel_cli.viewer.editing import Editing
from satchel_cli.viewer.showing import SECONDS, Json, all_shown
from satchel_cli.viewer.spaces import Scope, Spaces
from satchel_cli.viewer.wording import problem
from satchel_hermes.memory import Deadline, HomeMemory, InChat

_EACH_SIDE = 40
_TITLE_CHARS = 200


class ChatsWanted(Scope):
    cursor: str | None = None


class ChatPlace(Model):
    """A chat, a memory, or a memory in its chat. The words of `query` are marked."""

    space: Name
    session: Name | None = None
    at: Id | None = None
    query: str = ""


class Edge(Model):
    """The first or last message that the page has."""

    memory: Memory
    side: Literal["earlier", "later"]
    query: str = ""


class ChatsView:
    def __init__(self, memory: HomeMemory, spaces: Spaces, editing: Editing) -> None:
        self._memory = memory
        self._spaces = spaces
        self._editing = editing

    def page(self, wanted: ChatsWanted) -> Json:
        deadline = Deadline(SECONDS)
        spaces = self._spaces.of(wanted, deadline)
        page = self._memory.chats.page(spaces, wanted.cursor, deadline, since=wanted.since, until=wanted.until)
        chats = [
            {
                "session": chat.session,
                "space": chat.latest.space,
                "title": _line_of(chat.opening),
                "began_at": chat.opening.said_at.isoformat(),
                "said_at": chat.latest.said_at.isoformat(),
                "latest": _line_of(chat.latest) if chat.latest.id != chat.opening.id else None,
                "latest_role": chat.latest.origin.role,
            }
            for chat in page.chats
        ]
        return {"chats": chats, "cursor": page.next_cursor, "problem": problem(self._memory, page.error)}

    def open(self, place: ChatPlace) -> Json:
        spaces = self._spaces.only(place.space)
        try:
            return self._read(place, Deadline(SECONDS))
        except SatchelError as error:
            queued = self._memory.reader.queued(spaces)
            unsent = [*queued.amend(list(queued.memories.values())), *self._editing.queued(spaces)]
            here = [m for m in unsent if m.id == place.at or (place.session and m.origin.session == place.session)]
            here.sort(key=lambda memory: memory.said_at)
            return {"messages": all_shown(self._memory, here, place.query), "problem": problem(self._memory, error)}

    def more(self, edge: Edge) -> Json:
        self._spaces.only(edge.memory.space)
        near = self._memory.browse.around(edge.memory, _EACH_SIDE, Deadline(SECONDS))
        messages, has_more = (near.before, near.has_earlier) if edge.side == "earlier" else (near.after, near.has_later)
        return {"messages": all_shown(self._memory, messages, edge.query), "has_more": has_more}

    def _read(self, place: ChatPlace, deadline: Deadline) -> Json:
        near: InChat | None = None
        if place.at:
            with suppress(NotFoundError):  # The rest of its chat is still worth showing.
                near = self._memory.in_chat(place.at, [place.space], _EACH_SIDE, deadline)
        title = None
        can_list = self._memory.config().can(Capability.LIST)
        if place.session and can_list and (opening := self._memory.chats.opening(place.space, place.session, deadline)):
            first, title_message = opening
            title = _line_of(title_message)
            near = near or self._memory.browse.around(first, _EACH_SIDE, deadline)
        if near is None:
            return {"messages": []}
        return {
            "title": title,
            "messages": all_shown(self._memory, near.messages, place.query),
            "has_earlier": near.has_earlier,
            "has_later": near.has_later,
        }


def _line_of(memory: Memory) -> str:
    line = " ".join(memory.text[: 2 * _TITLE_CHARS].split())
    return line if len(line) <= _TITLE_CHARS else f"{line[:_TITLE_CHARS]}…"
