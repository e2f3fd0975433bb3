"""Chooses which scored passages fill the room."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from satchel.models import Query
from satchel.text import fold, initials, swaps_words
from satchel_server.index import lexicon
from satchel_server.index.base import Excerpt, Floats, Integers, SearchIndex
from satchel_server.index.passages import LEAD_SHIFT, Trait
from satchel_server.index.terms import terms
from satchel_server.ranking import weights
from satchel_server.ranking.evidence import Evidence
from satchel_server.ranking.notes import LABEL_CHARS

_MOST_TO_VARY = 200
_DETAIL = re.compile(r"\d+|\b(?:not?|never|without)\b|n['’]t\b|[不没沒]|ない|ません|않")


@dataclass
class ChosenPassage:
    """A row of the pool, with its text."""

    row: int
    excerpt: Excerpt
    traits: int
    copy_row: int | None = None  # The row of a better copy, whose text it now has.

    @cached_property
    def terms(self) -> set[str]:
        return set(terms(self.excerpt.text)) - lexicon.ASKING

    @cached_property
    def details(self) -> set[str]:
        """Numbers, initials and negations, which change a meaning while hardly moving its vector."""
        return set(_DETAIL.findall(fold(self.excerpt.text))) | initials(self.excerpt.text)

    def repeats(self, other: "ChosenPassage") -> bool:
        answers_it = other.traits & ~self.traits & Trait.ASKS
        adds_little = len(self.terms - other.terms) <= weights.REPEAT_NEW_TERMS * len(self.terms)
        if answers_it or not adds_little or self.details != other.details:
            return False
        return not swaps_words(self.excerpt.text, other.excerpt.text)

    def standing(self) -> tuple[bool, object]:
        """A sort key for passages that say the same: the user's own words win, and then the later."""
        return not self.traits & Trait.ASSISTANT, self.excerpt.memory.said_at


def select(
    index: SearchIndex, evidence: Evidence, rows: Integers, merits: Floats, lengths: Integers, query: Query
) -> list[ChosenPassage]:
    """Take these rows, the most deserving first, while they fit. `lengths` is how much of each would be shown."""
    pool, room = evidence.pool, query.max_chars or np.inf
    waiting = _priority(evidence, rows, merits, lengths, query)
    costs, numbers, traits = (lengths + LABEL_CHARS).tolist(), pool.numbers.tolist(), pool.traits.tolist()
    chosen: list[ChosenPassage] = []
    memories: set[tuple[str, str]] = set()
    while batch := _take(waiting, costs, room, query.limit - len(memories)):
        excerpts = index.excerpts([numbers[row] for row in batch])
        twins = _twins(evidence, batch, [choice.row for choice in chosen])
        for row in (row for row in batch if numbers[row] in excerpts):
            choice = ChosenPassage(row, excerpts[numbers[row]], traits[row])
            memory = (choice.excerpt.memory.space, choice.excerpt.memory.id)
            # A search shows every memory, but only one passage of each.
            if not (memory in memories if query.purpose == "search" else _absorbed(choice, chosen, twins[row])):
                room -= costs[row]
                chosen.append(choice)
                memories.add(memory)
    return chosen


def _priority(evidence: Evidence, rows: Integers, merits: Floats, lengths: Integers, query: Query) -> list[int]:
    rows = rows[np.argsort(-merits[rows], kind="stable")]
    if query.purpose == "knowledge":
        return list(_varied(evidence, rows[:_MOST_TO_VARY], merits))
    if query.purpose == "recall" and query.max_chars:  # After the best, those most likely for their length.
        value = merits[rows[1:]] - np.log(lengths[rows[1:]] + LABEL_CHARS)
        rows[1:] = rows[1:][np.argsort(-value, kind="stable")]
    return list(rows.tolist())


def _varied(evidence: Evidence, rows: Integers, merits: Floats) -> Iterator[int]:
    """Maximal marginal relevance: each next passage pays for resembling one before it."""
    vectors, left, overlap = evidence.pool.vectors[rows], merits[rows], np.zeros(len(rows))
    for _ in rows:
        best = np.argmax(left - weights.VARIETY * overlap)
        yield int(rows[best])
        left[best] = -np.inf
        overlap = np.maximum(overlap, vectors @ vectors[best])


def _take(waiting: list[int], costs: list[int], room: float, count: int) -> list[int]:
    """Remove from `waiting` the first rows that fit together, so that no text is read in vain."""
    taken: list[int] = []
    left = []
    for row in waiting:
        if costs[row] <= room and len(taken) < count:
            room -= costs[row]
            taken.append(row)
        else:
            left.append(row)
    waiting[:] = left
    return taken


def _twins(evidence: Evidence, rows: list[int], chosen: list[int]) -> dict[int, set[int]]:
    """For each row, the others that may say the same: by their vectors, or else by their first terms."""
    others = [*rows, *chosen]
    vectors, leads = evidence.pool.vectors[others], evidence.pool.traits[others] >> LEAD_SHIFT
    alike = vectors[: len(rows)] @ vectors.T >= weights.REPEAT_COSINE
    if not (embedded := evidence.embedded[others]).all():
        alike |= (leads[: len(rows), None] == leads) & ~(embedded[: len(rows), None] & embedded)
    return {row: set(compress(others, flags)) for row, flags in zip(rows, alike.tolist(), strict=True)}


def _absorbed(choice: ChosenPassage, chosen: list[ChosenPassage], twins: set[int]) -> bool:
    """Whether a passage already chosen says the same. If this is the better copy, it takes that one's place."""
    for other in chosen:
        if other.row in twins and choice.repeats(other):
            if choice.standing() > other.standing() and other.repeats(choice):
                other.excerpt, other.traits, other.copy_row = choice.excerpt, choice.traits, choice.row
            return True
    return False
