"""Chats as they were held: the end of the last one, of the last on a project, or those of a period."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import compress

import numpy as np

from satchel.models import MAX_BATCH, Listing, Memory, MemoryType, Query
from satchel.text import split, words
from satchel.visibility import Visibility
from satchel_server.classifiers.bundle import words_only
from satchel_server.index.base import Flags, Period
from satchel_server.index.passages import Trait
from satchel_server.index.terms import terms
from satchel_server.ranking.evidence import Evidence
from satchel_server.ranking.notes import Note
from satchel_server.store.base import Store

_END_MESSAGES = 10
_CHATS_TRIED = 8
_SOME_SUBSTANCE = 0.5
_REAL_WORK = 2
_JUST_BEFORE = timedelta(days=4)
_SAID: list[MemoryType] = ["episode", "fact", "preference", "emotion"]
_SHOWN_CHARS = {"user": 400, "assistant": 260}
# A word that speaks this much for one of these labels is part of the asking, and names no project.
_LABELS = ("resume", "period")
_ASKING_ODDS = 0.6


class PastChats:
    def __init__(self, store: Store, account: int, query: Query) -> None:
        self._store = store
        self._account = account
        self._query = query
        self._visibility = Visibility.of(query)

    def last(self, evidence: Evidence) -> list[Note]:
        """The end of the last chat on the project named, or else of the last of any substance. The latest first."""
        if session := self._session_on_project(evidence):
            return _as_notes(self._said(session=session)[:_END_MESSAGES])
        chats: dict[str | None, list[Memory]] = {}
        for message in self._said():
            if message.type == "episode":
                chats.setdefault(message.origin.session, []).append(message)
        latest = list(chats.values())[:_CHATS_TRIED]
        ends: list[Memory] = []
        substance = 0.0
        for chat in latest:
            if ends and ends[0].said_at - chat[0].said_at > _JUST_BEFORE:
                break
            if (more := _substance(chat)) >= _SOME_SUBSTANCE:
                ends += chat[:_END_MESSAGES]
                substance += more
            # After a quick errand, the work before it may be what is meant.
            if substance >= _REAL_WORK:
                break
        return _as_notes(ends or [message for chat in latest[:1] for message in chat[:_END_MESSAGES]])

    def during(self, periods: Sequence[Period], subject: set[str]) -> list[Note]:
        """What was said then. The user's own words come first, and of those the ones with a term of the subject."""

        def order(message: Memory) -> tuple[bool, bool]:
            opening = message.text[: _SHOWN_CHARS["user"]]
            return message.origin.role == "assistant", not subject or subject.isdisjoint(terms(opening))

        messages = [message for period in periods for message in reversed(self._said(period))]
        return _as_notes(sorted(messages, key=order))

    def naming(self, evidence: Evidence) -> Flags:
        """Which of the query's terms name a subject, rather than ask to resume or for a period."""
        classifier, question = words_only().messages, evidence.question
        spelled = words(self._query.text)
        asking = [
            word for word in spelled if max(classifier.word_odds(word, label) for label in _LABELS) >= _ASKING_ODDS
        ]
        of_asking = terms(" ".join(asking))
        naming: Flags = np.array([term not in of_asking for term in question.terms], dtype=bool) & question.subject
        return naming

    def _session_on_project(self, evidence: Evidence) -> str | None:
        pool = evidence.pool
        coverage = pool.holds @ (evidence.shares * self.naming(evidence)) * ~evidence.has(Trait.ESSAY)
        if not coverage.any():
            return None
        rows = np.flatnonzero(coverage >= 0.6 * coverage.max())
        rows = rows[np.argsort(-pool.said_at[rows])][:_CHATS_TRIED]
        numbers = pool.numbers[rows].tolist()
        excerpts = self._store.index.excerpts(numbers)
        memories = (excerpts[number].memory for number in numbers if number in excerpts)
        return next((memory.origin.session for memory in memories if memory.type == "episode"), None)

    def _said(self, period: Period | None = None, session: str | None = None) -> list[Memory]:
        """The latest first."""
        since, until = (period.start, period.end) if period else (None, None)
        listing = Listing(spaces=self._query.spaces, types=_SAID, since=since, until=until, session=session)
        found = self._store.page(self._account, listing, None, MAX_BATCH)
        return list(compress(found, map(self._visibility.admits, found)))


def _substance(chat: list[Memory]) -> float:
    """About how many of the user's last messages in a chat are more than a question that anyone could have asked."""
    said = [message.text for message in chat if message.origin.role == "user"][:_END_MESSAGES]
    intents = (words_only().messages.chances(text, None) for text in said)
    return sum(intent["task"] + intent["remark"] + intent["about"] + intent["followup"] for intent in intents)


def _as_notes(messages: Sequence[Memory]) -> list[Note]:
    found = []
    for message in messages:
        opening = split(message.text[: 2 * _SHOWN_CHARS["user"]], _SHOWN_CHARS[message.origin.role or "user"])
        if opening:
            found.append(Note(message, 0, message.text.index(opening[0]) + len(opening[0].rstrip())))
    return found
