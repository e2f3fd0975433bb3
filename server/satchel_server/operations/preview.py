"""Finds the memories that a request to forget would erase.

It judges the texts themselves, and not by their search terms, so nothing that ranking leaves out can escape it.
"""

from contextlib import closing

from satchel.models import Memory, Query
from satchel.subject import Subject
from satchel_server.store.base import Store


def preview_forget(store: Store, account: int, query: Query) -> list[Memory]:
    """The memories that mention the subject, each user message with the answer to it, oldest first."""
    found: dict[tuple[str, str], Memory] = {}
    for space, memory_id in _mentioning(store, account, query):
        if memory := store.get(account, memory_id, [space]):
            # Answers go first: one that the limit cut off could not be found again without its question.
            for reached in (*_answers(store, account, memory), memory):
                found[space, reached.id] = reached
    within_limit = list(found.values())[: query.limit]
    return sorted(within_limit, key=lambda memory: (memory.said_at, memory.id))


def _mentioning(store: Store, account: int, query: Query) -> list[tuple[str, str]]:
    subject = Subject(query.text)
    places = []
    with closing(store.texts(account, query, subject)) as texts:
        for space, memory_id, text in texts:
            if subject.stands_in(text):
                places.append((space, memory_id))
                if len(places) == query.limit:
                    break
    return places


def _answers(store: Store, account: int, memory: Memory) -> list[Memory]:
    if memory.origin.role != "user" or memory.origin.turn is None:
        return []
    turn = store.turn(account, memory.space, memory.origin.turn)
    return [message for message in turn if message.origin.role == "assistant"]
