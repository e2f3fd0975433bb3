"""Chooses the open highlights that a request shows: those that its stretch is likeliest to replace or close.

They come only from stretches that the same reader was sent before, so that a request discloses nothing new.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from satchel.models import Memory
from satchel.text import keywords
from satchel_server.highlights.distill.stretches import that_fit
from satchel_server.store.readings import AccountReadings, Candidate
from satchel_server.store.sql.rows import to_micros

_READINGS_SEARCHED = 500
_READINGS_NOT_YET_INDEXED = 4
_LEAST_CONFIDENCE = 0.35
_MOST_SHOWN = 20
# Likeness is the best cosine with a highlight of the stretch, plus these.
_SHARED_WORD = 0.1
_MOST_SHARED_WORDS = 3
_STILL_TO_DO = 0.2
_SAID_LATELY = 0.2
_LATELY_MICROS = 6 * 3600 * 10**6


def open_highlights(readings: AccountReadings, reader: str, messages: Mapping[int, Memory]) -> list[Candidate]:
    """Oldest first. `messages` are those of the stretch, by their numbers."""
    first = min(messages.values(), key=lambda message: message.said_at)
    began = to_micros(first.said_at)
    candidates = [each for each in _known(readings, first.space, reader) if each.said_at < began]
    said = keywords(" ".join(message.text[:2000] for message in messages.values() if message.origin.role == "user"))
    vectors = readings.vectors_in(messages)

    def likeness(candidate: Candidate) -> float:
        shared = min(len(said & keywords(candidate.text)), _MOST_SHARED_WORDS)
        score = _best_cosine(candidate.vector, vectors) + _SHARED_WORD * shared
        if candidate.kind in ("todo", "event"):
            score += _STILL_TO_DO
        if began - candidate.said_at < _LATELY_MICROS:
            score += _SAID_LATELY
        return score

    candidates.sort(key=lambda each: (likeness(each), each.said_at, each.start), reverse=True)
    return sorted(that_fit(candidates[:_MOST_SHOWN]), key=lambda each: (each.said_at, each.start))


def _known(readings: AccountReadings, space: str, reader: str) -> list[Candidate]:
    indexed = readings.open_highlights(space, reader, _READINGS_SEARCHED, _LEAST_CONFIDENCE)
    found = {(each.source, each.start): each for each in indexed}
    # The marks of the last few replies may still be on their way into the index.
    marks = readings.marks_still_to_index(space, reader, _READINGS_NOT_YET_INDEXED)
    sources = {memory.id: memory for memory in readings.messages(space, {mark.source for mark in marks}).values()}
    for mark in marks:
        if mark.kind and (source := sources.get(mark.source)) and (mark.source, mark.start) not in found:
            text = source.text[mark.start : mark.start + mark.chars]
            found[source.id, mark.start] = Candidate(source.id, mark.start, text, mark.kind, to_micros(source.said_at))
    replaced = {(sentence.source, sentence.start) for mark in marks for sentence in mark.replaces}
    return [candidate for place, candidate in found.items() if place not in replaced]


def _best_cosine(vector: bytes, others: Sequence[bytes]) -> float:
    comparable = [other for other in others if len(other) == len(vector)]
    if not comparable:
        return 0
    matrix = np.frombuffer(b"".join([vector, *comparable]), dtype="<f2").reshape(len(comparable) + 1, -1)
    return float((matrix[1:].astype(np.float32) @ matrix[0].astype(np.float32)).max())
