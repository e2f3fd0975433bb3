"""A search within one chat. No service can be asked for that, so it is made of a search and a listing."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from satchel import Capability, Memory
from satchel.models import MAX_BATCH, Query
from satchel_hermes.engine import many_spaces
from satchel_hermes.engine.queued import Queued
from satchel_hermes.engine.reader import Found, Reader
from satchel_hermes.home.config import Config
from satchel_hermes.service.connection import Deadline

_MOST_PAGES = 25
_MATCHED_AT_ONCE = 20


def search(
    reader: Reader, config: Config, session: str, spaces: Sequence[str], deadline: Deadline, **fields: Any
) -> Found:
    """The service's matches from the time of the chat, and then those of its other messages that have the words."""
    query = Query(**fields)
    messages: list[Memory] = []
    if config.can(Capability.LIST):
        messages, is_all = _messages(reader, session, spaces, query, deadline)
        if messages:
            times = [message.said_at for message in messages]
            fields |= {"since": min(times) if is_all else query.since, "until": max(times) + timedelta(microseconds=1)}
    found = many_spaces.search(reader, spaces, deadline, **fields | {"limit": MAX_BATCH})
    matches = {(match.id, match.space): match for match in found.matches if match.origin.session == session}

    # Other chats of the same days may have crowded this one out of the search.
    anywhere = query.model_copy(update={"spaces": list(spaces)})
    by_words = []
    for group in many_spaces.in_groups(messages, _MATCHED_AT_ONCE):
        by_words += Queued({message.id: message for message in group}).search(anywhere, config)
    for match in sorted(by_words, key=lambda match: -match.score):
        matches.setdefault((match.id, match.space), match)
    return Found(list(matches.values())[: query.limit], found.error)


def _messages(
    reader: Reader, session: str, spaces: Sequence[str], query: Query, deadline: Deadline
) -> tuple[list[Memory], bool]:
    """The chat's latest messages in the query's period, and whether those are all."""
    wanted = {"session": session, "since": query.since, "until": query.until, "page_size": MAX_BATCH}
    messages, cursor = [], None
    for _ in range(_MOST_PAGES):
        page = many_spaces.page(reader, spaces, cursor, deadline, **wanted)
        messages += page.memories
        cursor = page.next_cursor
        if cursor is None:
            break
    return messages, cursor is None and page.error is None
