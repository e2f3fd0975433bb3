"""Finds the earlier highlight that a new sentence closes or changes."""

from typing import NamedTuple

import numpy as np

from satchel.models import HighlightKind
from satchel_server.classifiers.linear import Chances
from satchel_server.embedding.embedder import Vectors
from satchel_server.index.base import Wanted
from satchel_server.index.lexicon import ASKING
from satchel_server.index.terms import terms
from satchel_server.ranking.question import unusual_terms
from satchel_server.store.base import Store
from satchel_server.store.highlight_set import SURE
from satchel_server.store.highlights import Effect, HighlightRow, Unmarked

_NEAREST = 64  # Of these, some are too weak, too new or replaced already.
_COMPARED = 16
_LEAST_CONFIDENCE = 0.35
# Likeness is the cosine, plus this much for each of up to two shared terms, and once more if one is unusual.
_SHARED_TERM = 0.15
# The likeness that an effect needs when its label is certain, and how much more when the label is unlikely.
_NEEDED: dict[Effect, float] = {"closes": 0.45, "changes": 0.6}
_DOUBT = 0.35
_SAME_WISH = 0.85


class Replaced(NamedTuple):
    """An earlier highlight, and what the new sentence does to it."""

    memory: int
    start: int
    kind: HighlightKind | None
    due: int
    effect: Effect


def find_replaced(
    store: Store, waiting: Unmarked, new: HighlightRow, text: str, vector: Vectors, chances: Chances
) -> Replaced | None:
    """The open highlight most like `new`, if that is like enough."""
    effect: Effect = "closes" if chances["closes"] > chances["changes"] else "changes"
    if effect == "changes" and new.confidence < SURE:
        return None
    needed = _NEEDED[effect] + _DOUBT * (1 - chances[effect])
    if new.always and effect == "changes":
        needed = min(needed, _SAME_WISH)
    kinds = ("todo", "event") if effect == "closes" else ("rule", "fact", "event")
    spaces = [waiting.memory.space]
    (numbers,) = store.index.nearest_highlights(waiting.account, spaces, vector, [Wanted(kinds, _NEAREST)])
    earlier = store.highlights.around(waiting.account, spaces, numbers, model=(new.model, len(vector)))
    is_open = earlier.having(*kinds) & ~earlier.cue & (earlier.confidence >= _LEAST_CONFIDENCE)
    is_open &= (earlier.said_at < new.said_at) & (earlier.memories != new.memory)
    # Marked again, a sentence finds the same highlight that it replaced before.
    is_open &= (earlier.replaced_by < 0) | (earlier.memories[earlier.replaced_by] == new.memory)
    rows = np.flatnonzero(is_open)
    cosines = (earlier.vectors @ vector)[rows]
    nearest = np.argsort(-cosines)[:_COMPARED]
    sources = store.by_number(earlier.memories[rows[nearest]].tolist())
    said = terms(text).keys() - ASKING
    # Only closing goes by them: two facts about one server or person need not replace each other.
    unusual = set(unusual_terms(text) if effect == "closes" else ())
    best = None
    for place in nearest:
        row = rows[place]
        memory, (start, stop) = earlier.memories.item(row), earlier.span(row)
        if memory in sources:
            shared = said & terms(sources[memory].text[start:stop]).keys()
            likeness = cosines[place] + _SHARED_TERM * (min(len(shared), 2) + bool(shared & unusual))
            if likeness >= needed:
                best, needed = Replaced(memory, start, earlier.kind(row), earlier.due.item(row), effect), likeness
    return best
