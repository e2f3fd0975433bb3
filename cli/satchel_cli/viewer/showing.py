"""Memories as the page gets them, and how long it waits for them."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

from satchel import Memory
from satchel.text import fold, is_unspaced, keywords, pieces, written_words
from satchel.word_parts import is_part_of, parts_of
from satchel_hermes.memory import HomeMemory
from satchel_hermes.screen.labels import plain_tags, source_of

Json = dict[str, Any]

SECONDS = 15
SAVE_SECONDS = 3
_MOST_MARKS = 200


def shown(memory: Memory, query: str = "") -> Json:
    """The whole text goes along, so that it can be edited while the service is down. `marks` are what matched."""
    fields = memory.model_dump(mode="json") | {"source": source_of(memory), "labels": plain_tags(memory.tags)}
    return fields | {"marks": marks(memory.text, query)} if query else fields


def all_shown(home: HomeMemory, memories: Iterable[Memory], query: str = "") -> list[Json]:
    """`shown`, with a note on those that have a write in the outbox."""
    memories = list(memories)
    queued = home.reader.queued(list({memory.space for memory in memories}))
    unsent = queued.memories.keys() | queued.changes.keys()
    return [shown(memory, query) | {"queued": memory.id in unsent} for memory in memories]


def without_repeats(memories: Iterable[Memory]) -> list[Memory]:
    first_of_each: dict[tuple[str, str], Memory] = {}
    for memory in memories:
        first_of_each.setdefault((memory.id, memory.space), memory)
    return list(first_of_each.values())


def marks(text: str, query: str) -> list[tuple[int, int]]:
    """Where the words of `query` stand in `text`, whole, in part or with another ending."""
    parts, stems = parts_of(query), keywords(query)
    unspaced = [re.escape(piece) for piece in pieces(query) if is_unspaced(piece)]

    def places() -> Iterable[tuple[int, int]]:
        end = 0
        matches: dict[str, bool] = {}
        for word in written_words(text):
            start = text.index(word, end)
            end = start + len(word)
            if is_unspaced(word):
                found = re.finditer("|".join(unspaced), word) if unspaced else []
                yield from ((start + each.start(), start + each.end()) for each in found)
                continue
            if word not in matches:
                matches[word] = any(is_part_of(part, fold(word)) for part in parts) or bool(keywords(word) & stems)
            if matches[word]:
                yield start, end

    return list(islice(places(), _MOST_MARKS))
