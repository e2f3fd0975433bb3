"""How each candidate passage answers to a query: by its words, its meaning, its date and the highlights in it."""

import numpy as np

from satchel_server.classifiers.bundle import Classifiers
from satchel_server.embedding.embedder import Calibration
from satchel_server.index.base import Flags, Floats, Integers, Pool, concatenated_ranges, rarity
from satchel_server.index.passages import Trait
from satchel_server.ranking.question import Question
from satchel_server.store.highlight_set import HighlightSet
from satchel_server.store.sql.rows import spans_of

_WEEK_SECONDS = 7 * 24 * 3600


class Bearing:
    """Two cosines for each highlight: `likeness` to the query's vector, and `relevance` to `Classifiers.bridged`."""

    def __init__(
        self,
        highlights: HighlightSet,
        vector: Floats | None,
        classifiers: Classifiers,
        scale: Calibration,
        *,
        english: bool,
    ) -> None:
        self.highlights = highlights
        self.classifiers = classifiers
        self.bridged: Floats | None = None
        self.likeness: Floats = np.zeros(len(highlights), dtype=np.float32)
        self.relevance: Floats = self.likeness
        if vector is not None:
            self.bridged = classifiers.bridged(vector)
            self.likeness = scale.standardise(highlights.vectors @ vector, english=english)
            self.relevance = scale.standardise(highlights.vectors @ self.bridged, english=english)


class Evidence:
    """Each array has an entry for each passage of the pool."""

    def __init__(
        self, pool: Pool, question: Question, vector: Floats | None, calibration: Calibration, bearing: Bearing
    ) -> None:
        self.pool = pool
        self.question = question
        self.vector = vector
        self.calibration = calibration
        self.bearing = bearing
        self.is_readable = question.english or calibration.multilingual  # The model knows the query's language.
        self.before, self.after = _neighbours(pool)
        self.within, self.soon_after = _timing(pool, question)

        # In a chat that names the project at hand.
        self.on_project: Flags = np.isin(pool.threads, pool.threads[pool.holds[:, question.project].any(axis=1)])

        worth = question.weights * rarity(np.maximum(pool.frequencies, 1), pool.total)
        self.shares = _shares(worth)
        self.coverage: Floats = pool.holds @ _shares(worth * (question.subject if question.subject.any() else 1))

        # Words stand in for meaning while a passage has no vector, and in a language that the model cannot read.
        self.meaning: Floats = 0.1 + 0.6 * self.coverage
        self.embedded: Flags = np.vecdot(pool.vectors, pool.vectors) > 0
        if not calibration.multilingual:
            self.embedded &= ~self.has(Trait.NOT_LATIN)
        if vector is not None:
            cosines = calibration.standardise(pool.vectors @ vector, english=question.english)
            self.meaning = np.where(self.embedded, cosines, self.meaning)
        self.bridged = self.meaning
        if bearing.bridged is not None:
            cosines = calibration.standardise(pool.vectors @ bearing.bridged, english=question.english)
            self.bridged = np.where(self.embedded, cosines, self.meaning)

        # Each pair of a passage and a highlight that stands in it.
        self.holder, self.held = _pairs(pool, bearing.highlights)
        self.denials, self.corrections = self.marked("denies"), self.marked("corrects")
        self.lasting = self.best(bearing.highlights.confidence)
        self.likeness = self._likeness(bearing.likeness)
        self.relevance = self._relevance(bearing.relevance)
        # The same without the cues that a language model wrote. They are many, so any message is like one of them.
        written = bearing.highlights.written
        self.said_likeness = self._likeness(bearing.likeness * ~written) if written.any() else self.likeness
        self.said_relevance = self._relevance(bearing.relevance * ~written) if written.any() else self.relevance
        self.best_cue = float(bearing.likeness[written].max()) if written.any() and vector is not None else None

    def has(self, trait: Trait) -> Flags:
        found: Flags = self.pool.traits & trait.value != 0
        return found

    def best(self, of_highlights: Floats | Flags) -> Floats:
        """For each passage, the highest of these values among its highlights, or 0."""
        found = np.zeros(len(self.pool.numbers))
        np.maximum.at(found, self.holder, of_highlights[self.held].astype(float))
        return found

    def marked(self, *names: str) -> Flags:
        """The passages with a highlight of one of these kinds or effects."""
        found = np.zeros(len(self.pool.numbers), dtype=bool)
        found[self.holder[self.bearing.highlights.having(*names)[self.held]]] = True
        return found

    def _likeness(self, of_highlights: Floats) -> Floats:
        found: Floats = np.maximum(self.meaning, self.best(of_highlights) * self.embedded)
        return found

    def _relevance(self, of_highlights: Floats) -> Floats:
        return np.where(self.embedded, self.best(of_highlights), self.meaning * (self.lasting > 0))


def due_within(highlights: HighlightSet, question: Question) -> Flags:
    """The highlights that fall due in a period that the query names."""
    found = np.zeros(len(highlights), dtype=bool)
    for start, end in spans_of(question.coming):
        found |= (highlights.due >= start) & (highlights.due < end)
    return found


def _pairs(pool: Pool, highlights: HighlightSet) -> tuple[Integers, Integers]:
    first = highlights.sorted_memories.searchsorted(pool.memories)
    beyond = highlights.sorted_memories.searchsorted(pool.memories, side="right")
    holder = np.arange(len(first)).repeat(beyond - first)
    held = highlights.by_memory[concatenated_ranges(first, beyond)]
    middle = highlights.starts[held] + highlights.chars[held] // 2 - pool.starts[holder]
    inside = (middle >= 0) & (middle < pool.chars[holder])
    return holder[inside], held[inside]


def _shares(worth: Floats) -> Floats:
    shares: Floats = worth / (worth.sum() or 1)
    return shares


def _neighbours(pool: Pool) -> tuple[Integers, Integers]:
    """The rows before and after each row. A passage stands in for a neighbour that it lacks."""
    rows = np.arange(len(pool.numbers))
    order = np.argsort(pool.numbers)
    found = order[np.minimum(np.searchsorted(pool.numbers, pool.previous, sorter=order), len(rows) - 1)]
    linked = pool.numbers[found] == pool.previous
    after = rows.copy()
    after[found[linked]] = rows[linked]
    return np.where(linked, found, rows), after


def _timing(pool: Pool, question: Question) -> tuple[Flags, Floats]:
    """Which passages were said in a period that the query names, and how soon after one the others were."""
    within, soon_after = np.zeros(len(pool.said_at), dtype=bool), np.zeros(len(pool.said_at))
    for period in question.periods:
        seconds = pool.said_at / 1e6
        late = seconds - period.end.timestamp()
        within |= (seconds >= period.start.timestamp()) & (late < 0)
        soon_after = np.maximum(soon_after, (late >= 0) * np.exp(-np.abs(late) / _WEEK_SECONDS))
    return within, soon_after * ~within
