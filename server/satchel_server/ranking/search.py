"""One search from start to finish: read the query, gather candidates, score them, and choose what is shown."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress
from typing import get_args

import numpy as np

from satchel.models import HighlightKind, Match, Query
from satchel.visibility import Visibility
from satchel_server.classifiers.bundle import Classifiers
from satchel_server.classifiers.linear import Chances
from satchel_server.embedding.embedder import Calibration, Embedder, Vectors
from satchel_server.index.base import Wanted
from satchel_server.ranking import scoring
from satchel_server.ranking.agenda import agenda, may_be_known, may_be_open, portrait
from satchel_server.ranking.evidence import Bearing, Evidence
from satchel_server.ranking.notes import Note, Notes, as_matches
from satchel_server.ranking.question import Question, read
from satchel_server.ranking.recalling import Recalling, room_for
from satchel_server.ranking.resuming import PastChats
from satchel_server.ranking.selection import select
from satchel_server.store.base import Store
from satchel_server.store.highlight_set import HighlightSet
from satchel_server.store.sql.rows import spans_of

_FOLLOWS_UP = 0.3
_LIKELY_INTENT = 0.3
_SURE_INTENT = 0.7
_SOURCES = 40
_CONFIDENCE_BOOST = 0.2
_REVISIONS = 32
_PORTRAYED = 300


@dataclass(frozen=True)
class Situation:
    """What a client knows of the chat in which a message was sent."""

    earlier: Sequence[str] = ()  # The user's last messages, the latest last.
    project: str = ""  # The name of the working directory.
    own_spaces: Collection[str] = ()  # Those in which only the asker speaks.
    brief_chars: Callable[[], int] = lambda: 0  # The length of the brief, if that goes with this message.


class Search:
    """Searches one account. Without an embedder, it goes by words alone."""

    def __init__(self, store: Store, account: int, embedder: Embedder | None, classifiers: Classifiers) -> None:
        self._store = store
        self._account = account
        self._embedder = embedder
        self._classifiers = classifiers

    def matches(self, query: Query, situation: Situation) -> list[Match]:
        evidence = self.weigh(query, situation)
        return self.choose(evidence, query, situation) if evidence else []

    def weigh(self, query: Query, situation: Situation) -> Evidence | None:
        """The evidence on a query's candidates, if it has any."""
        text, vector, intent = self._understand(query.text, situation.earlier)
        project = " ".join([*reversed(situation.earlier), situation.project])
        question = read(text, query.now, intent, project, followed=text.removesuffix(query.text))
        embedder = self._embedder
        calibration = embedder.calibration if embedder else Calibration()
        if not (question.latin or calibration.multilingual):
            vector = None
        promising = cache(lambda: self._promising(query.spaces, question, vector, calibration))
        pool = self._store.index.gather(self._account, Visibility.of(query), question, vector, lambda: promising()[0])
        if pool is None:
            return None
        _, revising = promising()
        highlights = self._highlights(query.spaces, [*pool.memories.tolist(), *revising])
        bearing = Bearing(highlights, vector, self._classifiers, calibration, english=question.english)
        return Evidence(pool, question, vector, calibration, bearing)

    def choose(self, evidence: Evidence, query: Query, situation: Situation) -> list[Match]:
        merits = scoring.lift_later_versions(evidence, scoring.merit(evidence))
        scores = scoring.score(evidence, merits, query)
        if query.purpose != "recall":
            chosen = select(self._store.index, evidence, np.flatnonzero(scores), merits, evidence.pool.chars, query)
            excerpts = ((choice.excerpt, float(scores[choice.row])) for choice in chosen)
            return as_matches([Note(each.memory, each.start, each.stop, score) for each, score in excerpts])

        room = room_for(query, evidence, situation.brief_chars())
        asked_for, certainty = self._asked_for(evidence, query)
        for note in asked_for:
            note.score = min(1, certainty / _SURE_INTENT)
        packed = self._pack(asked_for, (room or np.inf) * min(1, certainty + 0.2), query)
        left = None if room is None else room - sum(note.cost for note in packed)
        if certainty < _SURE_INTENT and (left is None or left > 0):
            recalling = Recalling(self._store, self._account, evidence, self._classifiers, situation.own_spaces)
            found = recalling.notes(scores, merits, query.model_copy(update={"max_chars": left}))
            notes = Notes(self._store, evidence.bearing.highlights, Visibility.of(query))
            packed += notes.pack(found, left or np.inf, beside=packed)
        return as_matches(packed)[: query.limit]

    def _promising(
        self, spaces: Sequence[str], question: Question, vector: Vectors | None, calibration: Calibration
    ) -> tuple[list[int], list[int]]:
        """The memories that are candidates for their highlights alone, and those that may revise a note."""
        if vector is None:
            return [], []
        wanted = [
            Wanted(get_args(HighlightKind), _SOURCES, boost=_CONFIDENCE_BOOST / calibration.stretch),
            Wanted(("changes", "corrects"), _REVISIONS),
        ]
        bridged = self._classifiers.bridged(vector)
        sources, revising = self._store.index.nearest_highlights(self._account, spaces, bridged, wanted)
        if question.coming:
            sources += self._store.highlights.due(self._account, spaces, spans_of(question.coming), _SOURCES)
        return sources, revising

    def _highlights(self, spaces: Sequence[str], memories: Sequence[int]) -> HighlightSet:
        model = (self._embedder.name, self._embedder.dimension) if self._embedder else ("", 0)
        return self._store.highlights.around(self._account, spaces, memories, model=model)

    def _pack(self, notes: list[Note], room: float, query: Query) -> list[Note]:
        """Pack notes that were not among the candidates, after reading the highlights that amend them."""
        if not notes:
            return []
        sessions = {note.memory.origin.session for note in notes if note.memory.origin.session}
        numbers = [note.number for note in notes]
        highlights = self._store.highlights.around(self._account, query.spaces, numbers, sessions=sessions)
        return Notes(self._store, highlights, Visibility.of(query)).pack(notes, room, guess=False)

    def _understand(self, text: str, earlier: Sequence[str]) -> tuple[str, Vectors | None, Chances]:
        """The text to search for, with its vector and its intent. A follow-up is joined to what it follows."""
        vector = self._embedder.embed_query(text) if self._embedder else None
        intent = self._classifiers.messages.chances(text, vector)
        if earlier and intent["followup"] >= _FOLLOWS_UP:
            return self._understand(f"{earlier[-1]}\n{text}", earlier[:-1])
        return text, vector, intent

    def _asked_for(self, evidence: Evidence, query: Query) -> tuple[list[Note], float]:
        """The notes for a message that asks to resume, or for a period or what is open; and how surely it does."""
        question, intent = evidence.question, evidence.question.intent
        looks_back = intent["resume"] + intent["period"]
        if intent["about"] >= _SURE_INTENT and not (question.subject.any() or question.periods):
            known = self._highlights(query.spaces, may_be_known(self._store, self._account, query.spaces, _PORTRAYED))
            return portrait(Notes(self._store, known, Visibility.of(query)), known), intent["about"]
        if max(looks_back, intent["open"]) < _LIKELY_INTENT:
            return [], 0
        if intent["open"] > looks_back:
            found = self._agenda(evidence, query)
            if not found:
                return [], 0
            return found, (intent["open"] + intent["period"] if question.coming else intent["open"])
        chats = PastChats(self._store, self._account, query)
        if question.periods:
            subject = set(compress(question.terms, chats.naming(evidence) & (evidence.pool.frequencies > 0)))
            if subject and intent["period"] < _SURE_INTENT:
                return [], 0
            return chats.during(question.periods, subject), looks_back
        found = chats.last(evidence) if intent["resume"] >= _LIKELY_INTENT else []
        return found, intent["resume"] if found else 0

    def _agenda(self, evidence: Evidence, query: Query) -> list[Note]:
        question = evidence.question
        numbers = may_be_open(self._store, self._account, query.spaces, query.now, question.coming)
        highlights = self._highlights(query.spaces, numbers)
        bearing = Bearing(
            highlights, evidence.vector, self._classifiers, evidence.calibration, english=question.english
        )
        notes = Notes(self._store, highlights, Visibility.of(query))
        return agenda(notes, highlights, bearing.relevance, query.now, question.coming)
