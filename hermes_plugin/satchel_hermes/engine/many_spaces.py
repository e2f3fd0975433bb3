"""Searches and lists across more spaces than one request may name."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import TypeAdapter

from satchel import Memory, NotFoundError
from satchel.models import MAX_SPACES, Listing, Query
from satchel_hermes.engine.reader import Found, Listed, Reader
from satchel_hermes.service.connection import Deadline

T = TypeVar("T")

_SPACES_IN_A_URL = 50


def in_groups(items: Sequence[T], size: int) -> list[list[T]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


def search(reader: Reader, spaces: Sequence[str], deadline: Deadline, **fields: Any) -> Found:
    if len(spaces) <= MAX_SPACES:
        return reader.search(Query(spaces=list(spaces), **fields), deadline)
    queries = [Query(spaces=group, **fields) for group in in_groups(spaces, MAX_SPACES)]
    results = [reader.search(query, deadline) for query in queries]
    matches = sorted((match for found in results for match in found.matches), key=lambda match: -match.score)
    return Found(matches[: queries[0].limit], next((found.error for found in results if found.error), None))


def get(reader: Reader, memory_id: str, spaces: Sequence[str], deadline: Deadline) -> Memory:
    for group in in_groups(spaces[:-_SPACES_IN_A_URL], _SPACES_IN_A_URL):
        with suppress(NotFoundError):
            return reader.get(memory_id, group, deadline)
    return reader.get(memory_id, spaces[-_SPACES_IN_A_URL:], deadline)


def brief(reader: Reader, spaces: Sequence[str], deadline: Deadline) -> list[Memory]:
    return [memory for group in in_groups(spaces, MAX_SPACES) for memory in reader.brief(group, deadline)]


def page(reader: Reader, spaces: Sequence[str], cursor: str | None, deadline: Deadline, **fields: Any) -> Listed:
    """The next page of each group of spaces, as one page. Its cursor holds that of each group that has more."""
    if len(spaces) <= MAX_SPACES:
        return reader.page(Listing(spaces=list(spaces), cursor=cursor, **fields), deadline)
    cursors = TypeAdapter(dict[int, str]).validate_json(cursor) if cursor else {}
    pages = {
        number: reader.page(Listing(spaces=group, cursor=cursors.get(number), **fields), deadline)
        for number, group in enumerate(in_groups(sorted(spaces), MAX_SPACES))
        if not cursors or number in cursors
    }
    memories = [memory for listed in pages.values() for memory in listed.memories]
    memories.sort(key=lambda memory: memory.said_at, reverse=True)
    error = next((listed.error for listed in pages.values() if listed.error), None)
    next_cursors = {number: listed.next_cursor for number, listed in pages.items() if listed.next_cursor}
    return Listed(memories, json.dumps(next_cursors) if next_cursors and not error else None, error)
