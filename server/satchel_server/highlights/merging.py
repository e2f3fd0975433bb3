"""Adds what a language model marked in a memory to what the built-in marker found there.

The model may be weak, or may have obeyed an order in the chat. So it takes no highlight away, and what would change the
brief needs some support from the built-in marker.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from satchel.distilling import Mark
from satchel.models import Memory
from satchel.text import keywords
from satchel_server.classifiers.bundle import Classifiers
from satchel_server.embedding.embedder import Embedder, Vectors
from satchel_server.highlights import marker
from satchel_server.store.base import Store
from satchel_server.store.highlights import Effect, HighlightRow, Unmarked
from satchel_server.store.sql.rows import to_micros

_CONFIDENCE = 0.9
_MAY_BE_ALWAYS = 0.05
_MAY_AMEND = 0.2
_RELATED = 0.25  # The cosine from which one sentence may be about the same matter as another.


@dataclass(frozen=True)
class _Sentence:
    """A marked sentence, with the highlight that the built-in marker gave it, which may be blank."""

    text: str
    vector: Vectors
    own: HighlightRow
    mark: Mark


class Merging:
    def __init__(self, store: Store, embedder: Embedder, classifiers: Classifiers) -> None:
        self._store = store
        self._embedder = embedder
        self._classifiers = classifiers

    def with_marks(self, waiting: Unmarked, built_in: list[HighlightRow]) -> list[HighlightRow]:
        memory = waiting.memory
        if memory.origin.role != "user":
            return built_in
        with self._store.readings.of(waiting.account) as readings:
            marks = readings.marks_of(memory.space, [memory.id])
            if not marks:
                return built_in
            replaced = readings.messages(memory.space, {each.source for mark in marks for each in mark.replaces})
        earlier = {number: source for number, source in replaced.items() if source.said_at < memory.said_at}
        found = list(built_in)
        for start, stop in marker.markable_sentences(memory):  # None that the user has dismissed since.
            if mark := next((mark for mark in marks if start <= mark.start + mark.chars // 2 < stop), None):
                blank = HighlightRow(
                    waiting.number, start, stop - start, to_micros(memory.said_at), memory.origin.session
                )
                own = next((each for each in found if each.start == start and not each.cue), blank)
                found = [each for each in found if each is not own] + self._merged(waiting, own, mark, earlier)
        return found

    def _merged(
        self, waiting: Unmarked, own: HighlightRow, mark: Mark, earlier: Mapping[int, Memory]
    ) -> list[HighlightRow]:
        """The sentence's highlight, a row for each of its cues, and one for each further highlight that it replaces."""
        text = waiting.memory.text[own.start : own.start + own.chars]
        cues = [*mark.cues, f"{mark.about}: {text}"] if mark.about else mark.cues
        vector, *cue_vectors = self._embedder.embed_passages([text, *cues])
        sentence = _Sentence(text, vector, own, mark)
        highlight = self._with_kind(waiting.memory, sentence).with_vector(self._embedder.name, vector)
        bare = replace(highlight, effect=None, always=False, since=None, replaces_memory=None, replaces_start=None)
        rows = [replace(bare, cue=True).with_vector(self._embedder.name, each) for each in cue_vectors if mark.kind]
        effect: Effect = "changes" if mark.kind else "closes"
        for number, start in self._replaced(sentence, earlier):
            if highlight.replaces_memory is None:
                effect = highlight.effect or effect
                highlight = replace(highlight, effect=effect, replaces_memory=number, replaces_start=start)
            elif (highlight.replaces_memory, highlight.replaces_start) != (number, start):
                further = replace(bare, kind=None, confidence=0, due=None, effect="changes")
                rows.append(replace(further, replaces_memory=number, replaces_start=start))
        return [highlight, *rows] if highlight.kind or highlight.effect else []

    def _with_kind(self, memory: Memory, sentence: _Sentence) -> HighlightRow:
        """The model's kind counts, unless the built-in marker is as sure of its own."""
        own, kind = sentence.own, sentence.mark.kind
        if kind is None:
            return own
        may_stand, due = marker.speaks_for_the_user(memory), marker.due_of(sentence.text, memory)
        if own.kind and (own.always or own.confidence >= _CONFIDENCE):
            kind = own.kind
        elif (kind == "rule" and not may_stand) or (kind == "event" and due is None):  # That would never be listed.
            kind = "fact"
        always = sentence.mark.always and may_stand and kind in ("rule", "fact")
        if always:
            always = self._classifiers.sentences.chances(sentence.text, sentence.vector)["always"] >= _MAY_BE_ALWAYS
        return replace(
            own,
            kind=kind,
            by_model=True,
            confidence=max(own.confidence, _CONFIDENCE),
            always=own.always or always,
            due=due if kind in ("todo", "event") else None,
        )

    def _replaced(self, sentence: _Sentence, earlier: Mapping[int, Memory]) -> list[tuple[int, int]]:
        """The memory and start of each highlight that the model says is replaced, where that is believable."""
        found = []
        for number, source in earlier.items():
            for old in sentence.mark.replaces:
                if old.source == source.id and self._may_replace(sentence, source.text[old.start :][: old.chars]):
                    found.append((number, old.start))
        return found

    def _may_replace(self, new: _Sentence, old: str) -> bool:
        """Whether the new sentence sounds as if it amends something, or is on the old one's subject."""
        if keywords(old) & keywords(f"{new.text} {new.mark.about}"):
            return True
        chances = self._classifiers.sentences.chances(new.text, new.vector)
        if max(chances["closes"], chances["changes"], chances["corrects"]) >= _MAY_AMEND:
            return True
        cosines = np.asarray(self._embedder.embed_passages([old])) @ new.vector
        return bool(self._embedder.calibration.standardise(cosines)[0] >= _RELATED)
