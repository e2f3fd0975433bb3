"""A note is a stretch of a memory that is to be shown. Here each gets its corrections, and becomes a match."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import islice

import numpy as np

from satchel.models import Match, Memory
from satchel.text import words
from satchel.visibility import Visibility
from satchel_server.classifiers.bundle import words_only
from satchel_server.index.base import Floats
from satchel_server.ranking import weights
from satchel_server.store.base import Store
from satchel_server.store.highlight_set import SURE, HighlightSet
from satchel_server.store.sql.rows import from_micros, to_micros

LABEL_CHARS = 17  # About what a client adds to a note to show its date and source.
# A message up to this long is shown whole, since its other sentences say what a highlight refers to.
SHORT_MESSAGE = 200

# A port, an address, a version or a reference, but not a year, a count or a round figure.
_PARTICULAR_NUMBER = re.compile(r"(?<![\d.])(?:\d+(?:\.\d+){2,}|(?!(?:19|20)\d\d\b)\d{4,}(?<!00))(?!\d)")
_DIGITS = re.compile(r"[\d.]{4,}\w?")  # Far quicker to look for.
_MOST_COMPARED = 4
_MOST_LIKELY_REVISIONS = 2
_MOST_LATER_VERSIONS = 5  # With all the versions of a figure that changes daily, an early one would never fit.


@dataclass(eq=False)
class Note:
    memory: Memory
    start: int
    stop: int
    score: float = 1
    number: int = 0  # That of the memory, if it is known.
    vector: Floats = field(default_factory=lambda: np.zeros(0))
    due: int | None = None
    is_rule: bool = False
    context: list["Note"] = field(default_factory=list)  # Without these it could not be understood.
    corrected_by: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.memory.text[self.start : self.stop]

    @cached_property
    def words(self) -> set[str]:
        return set(words(self.text))

    @cached_property
    def rare_words(self) -> set[str]:
        return set(words_only().sentences.unknown([word for word in self.words if len(word) > 2]))

    @cached_property
    def numbers(self) -> set[str]:
        return {number for run in _DIGITS.findall(self.text) for number in _PARTICULAR_NUMBER.findall(run)}

    @property
    def cost(self) -> int:
        return self.stop - self.start + LABEL_CHARS

    def covers(self, other: "Note") -> bool:
        same_memory = (self.memory.id, self.memory.space) == (other.memory.id, other.memory.space)
        return same_memory and self.start <= other.start and other.stop <= self.stop


class Notes:
    """Makes notes of highlights, and packs notes so that none stands without what corrects it."""

    def __init__(self, store: Store, highlights: HighlightSet, visibility: Visibility) -> None:
        self._store = store
        self._visibility = visibility
        self._highlights = highlights
        self._sources: dict[int, Memory] = {}

    def quoting(self, rows: Sequence[int], *, in_context: bool = True) -> dict[int, Note]:
        """A note for each of these highlights whose source is visible."""
        sources, highlights = self._sources, self._highlights
        numbers = [highlights.memories.item(row) for row in rows]
        if missing := set(numbers) - sources.keys():
            sources |= self._store.by_number(sorted(missing))
        found = {}
        for row, number in zip(rows, numbers, strict=True):
            if (memory := sources.get(number)) and self._visibility.admits(memory):
                whole = in_context and len(memory.text) <= SHORT_MESSAGE
                span = (0, len(memory.text)) if whole else highlights.span(row)
                found[row] = Note(memory, *span, number=number, vector=highlights.vectors[row])
        return found

    def pack(
        self, notes: Sequence[Note], room: float, *, guess: bool = True, beside: Sequence[Note] = ()
    ) -> list[Note]:
        """Take each note in turn with all that must go with it, if that fits. `guess` adds likely revisions too."""
        packed: list[Note] = []
        shown: dict[str, list[Note]] = defaultdict(list)  # By the id of the memory.
        for note in beside:
            shown[note.memory.id].append(note)

        def is_new(note: Note) -> bool:
            return not any(other.covers(note) for other in shown[note.memory.id])

        likely = self._likely_revisions(notes) if guess else {}
        for note in notes:
            if note.cost > room and is_new(note):
                continue
            new = list(filter(is_new, self._bundle(note, likely.get(note, []))))
            if (cost := sum(each.cost for each in new)) <= room:
                room -= cost
                packed += new
                for each in new:
                    shown[each.memory.id].append(each)
        return packed

    def _bundle(self, note: Note, likely_revisions: list[int]) -> list[Note]:
        """A note, its context, and whatever amends any of those. A rule that was replaced gives way altogether."""
        bundle, revoked = [note, *note.context], []
        for each in bundle:  # The list grows, so a correction's own correction is reached.
            rows, is_revoked = self._amending(each)
            if each is note:
                rows += likely_revisions
            if is_revoked:
                revoked.append(each)
            for amendment in self.quoting(rows).values() if rows else ():
                # Ahead of what it amends, for a client that keeps only the best few.
                amendment.score = min(1, each.score + 1e-6)
                each.corrected_by.append(amendment.memory.id)
                if not any(other.covers(amendment) for other in bundle):
                    bundle.append(amendment)
        return [each for each in bundle if each not in revoked]

    def _amending(self, note: Note) -> tuple[list[int], bool]:
        """The rows that are known to amend a note, and whether it says nothing but a rule that they revoke."""
        highlights, memory = self._highlights, note.memory
        rows = highlights.amending(memory.space, memory.origin.session, to_micros(memory.said_at))
        own = highlights.within(note.number, note.start, note.stop)
        histories = filter(None, map(highlights.later_versions, own))
        replacing = [versions[-_MOST_LATER_VERSIONS:][0] for versions in histories]  # It brings those after it.
        is_revoked = False
        if replacing and len(replacing) == len(own):
            is_sure_rule = highlights.having("rule") & (highlights.confidence >= SURE)
            is_revoked = bool(is_sure_rule[own + replacing].all())
        return [row for row in rows if highlights.memories[row] != note.number] + replacing, is_revoked

    def _likely_revisions(self, notes: Sequence[Note]) -> dict[Note, list[int]]:
        """For each note, the later sentences that change or correct something, and seem to be about it."""
        rows, vectors = self._highlights.revisions
        notes = [note for note in notes if len(note.vector) == vectors.shape[1]]
        if not (notes and len(rows)):
            return {}
        said_at = np.array([to_micros(note.memory.said_at) for note in notes])
        is_later = self._highlights.said_at[rows] > said_at[:, None]
        cosines = (np.array([note.vector for note in notes]) @ vectors.T) * is_later
        nearest = np.argsort(-cosines)[:, :_MOST_COMPARED]
        cosines = np.take_along_axis(cosines, nearest, axis=1)
        quoted = self.quoting(sorted(set(rows[nearest][cosines >= weights.REVISION_COSINE_WITH_NUMBER].tolist())))
        corrects = self._highlights.having("corrects")
        found = {}
        for note, own_rows, own_cosines in zip(notes, rows[nearest].tolist(), cosines.tolist(), strict=True):
            pairs = ((row, cosine) for row, cosine in zip(own_rows, own_cosines, strict=True) if row in quoted)
            revising = (row for row, cosine in pairs if _revises(quoted[row], note, cosine, corrects=corrects[row]))
            chosen = list(islice(revising, _MOST_LIKELY_REVISIONS))
            # "Except for the printer" is understood only with the change that it corrects.
            found[note] = chosen + [other for row in chosen for other in self._highlights.changes_corrected_by(row)]
        return found


def _revises(later: Note, note: Note, cosine: float, *, corrects: bool) -> bool:
    """Whether `later` seems to be about `note`. The lower the cosine, the rarer must be a word that they share."""
    if cosine >= weights.REVISION_COSINE_WITH_NUMBER and later.numbers and later.numbers & note.numbers:
        return True
    least = weights.CORRECTION_COSINE_WITH_NAME if corrects else weights.REVISION_COSINE_WITH_NAME
    if cosine < least or len(note.text) > SHORT_MESSAGE:  # A long one is like too many.
        return False
    if cosine >= weights.REVISION_COSINE:
        return True
    return bool(later.rare_words and later.rare_words & note.words)


def as_matches(notes: Sequence[Note]) -> list[Match]:
    """A match for each memory, best first. The rules in a memory make a match of their own."""
    groups: dict[tuple[str, str, bool], list[Note]] = {}
    for note in notes:
        groups.setdefault((note.memory.space, note.memory.id, note.is_rule), []).append(note)
    return sorted(map(_match, groups.values()), key=lambda match: -match.score)


def _match(notes: list[Note]) -> Match:
    """The notes of one memory in their own order, with an ellipsis for what lies between."""
    memory = notes[0].memory
    spans: list[list[int]] = []
    for start, stop in sorted((note.start, note.stop) for note in notes):
        if spans and start - spans[-1][1] < LABEL_CHARS and not memory.text[spans[-1][1] : start].strip():
            spans[-1][1] = max(stop, spans[-1][1])
        else:
            spans.append([start, stop])
    text = " … ".join(memory.text[start:stop] for start, stop in spans)
    excerpt = text.strip() != memory.text.strip()
    due = min((note.due for note in notes if note.due), default=None)
    return Match(
        **{**vars(memory), "text": text if excerpt else memory.text},
        score=max(note.score for note in notes),
        excerpt=excerpt,
        is_rule=notes[0].is_rule,
        due=due_date(due, memory),
        corrected_by=sorted({other for note in notes for other in note.corrected_by} - {memory.id}),
    )


def due_date(due: int | None, source: Memory) -> date | None:
    """The day on the calendar of the person who said it."""
    return from_micros(due).astimezone(source.said_at.tzinfo).date() if due else None
