"""What recall nearly showed, and why it did not. Each reason comes from running a step of recall again.

Recall itself keeps no record, so it costs nothing until somebody asks.
"""

from functools import cached_property

import numpy as np

from satchel.models import MAX_BATCH, Match, Memory, Query
from satchel.visibility import Visibility
from satchel.wire import NearMiss
from satchel_server.classifiers.bundle import Classifiers
from satchel_server.index.base import Excerpt
from satchel_server.index.passages import Trait
from satchel_server.ranking import scoring
from satchel_server.ranking.evidence import Evidence
from satchel_server.ranking.notes import Note, Notes, as_matches
from satchel_server.ranking.recalling import Recalling
from satchel_server.ranking.search import Search, Situation
from satchel_server.ranking.selection import ChosenPassage, select
from satchel_server.store.base import Store

_MOST_MISSES = 12
_ALWAYS_NAMED = 3  # Of the best candidates, even if a search would not list them.
_MOST_SEARCHED = 20

_Key = tuple[str, str]


class NearMissExplainer:
    def __init__(self, store: Store, account: int, search: Search, classifiers: Classifiers) -> None:
        self._store = store
        self._account = account
        self._search = search
        self._classifiers = classifiers

    def of(self, query: Query, situation: Situation) -> list[NearMiss]:
        misses = self._out_of_sight(query, situation)
        if evidence := self._search.weigh(query, situation):
            recalling = Recalling(self._store, self._account, evidence, self._classifiers, situation.own_spaces)
            misses += _Replay(self._store, self._search, recalling, evidence, query, situation).misses()
        return misses

    def _out_of_sight(self, query: Query, situation: Situation) -> list[NearMiss]:
        """What a search finds, and recall may not even look at."""
        unfiltered = Query(text=query.text, spaces=query.spaces, now=query.now, limit=_MOST_SEARCHED)
        visibility = Visibility.of(query)
        reasons = [(match, visibility.objection(match)) for match in self._search.matches(unfiltered, situation)]
        return [NearMiss(match=match, reason=reason) for match, reason in reasons if reason][:_MOST_MISSES]


class _Replay:
    """One recall, step by step, and again without each of its limits."""

    def __init__(
        self, store: Store, search: Search, recalling: Recalling, evidence: Evidence, query: Query, situation: Situation
    ) -> None:
        self._store = store
        self._recalling = recalling
        self._evidence = evidence
        self._query = query
        self._roomy = query.model_copy(update={"limit": MAX_BATCH, "max_chars": None})
        self._merits = scoring.lift_later_versions(evidence, scoring.merit(evidence))
        self._scores = scoring.score(evidence, self._merits, query)
        self._without_floor = scoring.score(evidence, self._merits, query.model_copy(update={"min_score": 0}))
        self._with_default_floor = scoring.score(evidence, self._merits, query.model_copy(update={"min_score": None}))

        def shown_for(variant: Query) -> set[_Key]:
            return {_key(match) for match in search.choose(evidence, variant, situation)}

        self._shown = shown_for(query)
        self._with_more_places = shown_for(query.model_copy(update={"limit": MAX_BATCH}))
        self._with_more_room = shown_for(self._roomy)

    def misses(self) -> list[NearMiss]:
        """For each memory, the passage that got furthest."""
        pool = self._evidence.pool
        as_search = self._query.model_copy(update={"purpose": "search", "min_score": None})
        is_near = (self._without_floor > 0) | (scoring.score(self._evidence, self._merits, as_search) > 0)
        is_near[np.argsort(-self._merits)[:_ALWAYS_NAMED]] = True
        furthest_first = np.lexsort((-self._merits, -self._without_floor))
        rows = furthest_first[is_near[furthest_first]][:MAX_BATCH].tolist()
        excerpts = self._store.index.excerpts(pool.numbers[rows].tolist())
        found: dict[_Key, NearMiss] = {}
        for row in rows:
            excerpt = excerpts.get(int(pool.numbers[row]))
            if excerpt is None or _key(excerpt.memory) in self._shown or _key(excerpt.memory) in found:
                continue
            reason, other = self._reason(row, excerpt)
            found[_key(excerpt.memory)] = NearMiss(match=self._match(row, excerpt), reason=reason, other=other)
            if len(found) == _MOST_MISSES:
                break
        return list(found.values())

    def _reason(self, row: int, excerpt: Excerpt) -> tuple[str, str | None]:
        key = _key(excerpt.memory)
        if key in self._with_more_places:
            return "limit", None
        if key in self._with_more_room:
            return "no room", None
        if not self._scores[row]:
            return self._why_unscored(row), None
        if not any(_key(choice.excerpt.memory) == key for choice in self._selected):
            choice = ChosenPassage(row, excerpt, int(self._evidence.pool.traits[row]))
            return "copy", next((other.excerpt.text for other in self._selected if choice.repeats(other)), None)
        notes = [note for note in self._notes if _key(note.memory) == key]
        if not notes:
            whole = Note(excerpt.memory, excerpt.start, excerpt.stop)
            return "other project" if self._recalling.is_of_another_project(whole, row) else "question", None
        packed = Notes(self._store, self._evidence.bearing.highlights, Visibility.of(self._query)).pack(notes, np.inf)
        if packed and not any(_key(note.memory) == key for note in packed):
            return "replaced", packed[-1].text
        return "other request", None

    def _why_unscored(self, row: int) -> str:
        if self._evidence.denials[row]:
            return "denial"
        if self._evidence.has(Trait.FILLER)[row]:
            return "filler"
        if not self._without_floor[row]:
            return "weak"
        if self._shown and not self._scores.any():  # What is shown was asked for outright, such as the last chat.
            return "other request"
        if self._with_default_floor[row]:
            return "min score"
        # The best score is the chance that the message bears on memory at all.
        return "outranked" if self._scores.any() else "silent"

    def _match(self, row: int, excerpt: Excerpt) -> Match:
        return as_matches([Note(excerpt.memory, excerpt.start, excerpt.stop, float(self._without_floor[row]))])[0]

    @cached_property
    def _selected(self) -> list[ChosenPassage]:
        rows, lengths = np.flatnonzero(self._scores), self._evidence.pool.chars
        return select(self._store.index, self._evidence, rows, self._merits, lengths, self._roomy)

    @cached_property
    def _notes(self) -> list[Note]:
        return self._recalling.notes(self._scores, self._merits, self._roomy)


def _key(memory: Memory) -> _Key:
    return memory.space, memory.id
