"""What a request to forget would reach.

It reads the texts themselves, not the search index, so nothing that ranking leaves out can escape it.
"""

import re
from contextlib import closing

from satchel._text import fold, keywords
from satchel.models import Memory, Query
from satchel_server.store.base import Store

_NEAR_CHARS = 500


def preview_forget(store: Store, account: int, query: Query) -> list[Memory]:
    """The memories that mention the subject, each user message with the answer to it, oldest first."""
    found: dict[tuple[str, str], Memory] = {}
    for space, memory_id in _mentioning(store, account, query):
        if memory := store.get(account, memory_id, [space]):
            # Answers go first: one that the limit cut off could not be found again without its question.
            for reached in (*_answers(store, account, memory), memory):
                found[space, reached.id] = reached
    return sorted(list(found.values())[: query.limit], key=lambda memory: (memory.said_at, memory.id))


def _mentioning(store: Store, account: int, query: Query) -> list[tuple[str, str]]:
    subject = _Subject(query.text)
    places = []
    with closing(store.texts(account, query)) as texts:
        for space, memory_id, text in texts:
            if subject.stands_in(text):
                places.append((space, memory_id))
                if len(places) == query.limit:
                    break
    return places


def _answers(store: Store, account: int, memory: Memory) -> list[Memory]:
    if memory.origin.role != "user" or memory.origin.turn is None:
        return []
    return [
        other for other in store.turn(account, memory.space, memory.origin.turn) if other.origin.role == "assistant"
    ]


class _Subject:
    def __init__(self, text: str) -> None:
        self._wanted = keywords(text)
        self._reach = max(_NEAR_CHARS, 2 * len(text))

    def stands_in(self, text: str) -> bool:
        """Whether `text` mentions the subject, with all of its keywords within reach of each other."""
        if not self._wanted or not self._may_stand_in(text) or not self._wanted <= keywords(text):
            return False
        last_seen: dict[str, int] = {}
        for word in re.finditer(r"\S+", text):
            if hits := self._wanted & keywords(word[0]):
                last_seen |= dict.fromkeys(hits, word.end())
                if len(last_seen) == len(self._wanted) and word.start() - min(last_seen.values()) <= self._reach:
                    return True
        return False

    def _may_stand_in(self, text: str) -> bool:
        """A test far cheaper than finding the keywords, which few texts pass and none fails wrongly."""
        folded = fold(text)
        return all(word in folded for word in self._wanted)
