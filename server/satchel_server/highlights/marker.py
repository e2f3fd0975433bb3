"""The built-in marker: finds the highlights of one memory with the classifiers, and no language model."""

import re
from dataclasses import replace
from typing import get_args

from satchel import dismissals
from satchel.models import CUE_TAG, HighlightKind, Memory, in_profile
from satchel.text import pieces
from satchel_server.classifiers.bundle import Classifiers, words_only
from satchel_server.classifiers.linear import Chances
from satchel_server.embedding.embedder import Embedder, Vectors
from satchel_server.highlights import sentences
from satchel_server.highlights.replacing import Replaced, find_replaced
from satchel_server.ranking import dates, foreign_dates
from satchel_server.store.base import Store
from satchel_server.store.highlights import Effect, HighlightRow, Unmarked
from satchel_server.store.sql.rows import to_micros

# Raise this with any change to what is marked. Stores are then marked again in the background.
VERSION = 1

_COLON = re.compile(r":(?!\d|//)")  # Not that of a time or an address.
_KINDS = get_args(HighlightKind)
_WORTH_KEEPING = 0.15
_SAVED = 0.9  # Whatever was saved on purpose is lasting.
_ALWAYS = 0.6
_CLAUSE_DOUBT = 0.1
_MAY_DENY = 0.05
_DENIAL = 0.6
_SUPPLIED = 0.6
_MAY_AMEND = 0.2  # From this chance on, a sentence is compared with the open highlights.
# The label that speaks for each effect, and the chance that it needs.
_EFFECTS: dict[Effect, tuple[str, float]] = {
    "withdraws": ("withdraws", 0.5),
    "frames": ("frame", 0.6),
    "corrects": ("corrects", 0.4),
    "closes": ("closes", 0.4),
    "changes": ("changes", 0.4),
}
_MESSAGES_BACK = {"corrects": 2, "withdraws": 6}
_LONGEST_DENIAL = 420
_LONGEST_RUN_ON = 250
_MAY_PRETEND = 0.25


class Marker:
    def __init__(self, store: Store, embedder: Embedder, classifiers: Classifiers) -> None:
        self._store = store
        self._embedder = embedder
        self._classifiers = classifiers
        self._vectors: dict[str, Vectors] = {}  # A memory may be marked twice within a batch.

    def highlights(self, waiting: Unmarked) -> list[HighlightRow]:
        memory = waiting.memory
        blank = HighlightRow(waiting.number, 0, len(memory.text), to_micros(memory.said_at), memory.origin.session)
        if memory.origin.role == "assistant":
            return [replace(blank, effect="denies")] if self._is_denial(memory.text) else []
        found: list[HighlightRow] = []
        for start, stop in markable_sentences(memory):
            found += self._of_sentence(waiting, replace(blank, start=start, chars=stop - start))
        cues = [tag.removeprefix(CUE_TAG) for tag in memory.tags if tag.startswith(CUE_TAG) and tag != CUE_TAG]
        if found and cues:
            found += [self._cue(found[0], vector) for vector in self._embedder.embed_passages(cues)]
        return found

    def _of_sentence(self, waiting: Unmarked, sentence: HighlightRow) -> list[HighlightRow]:
        """Its highlight, if it is lasting or amends something; and a cue for each lasting clause of a run-on one."""
        memory = waiting.memory
        text = memory.text[sentence.start : sentence.start + sentence.chars]
        texts = [text, *(sentences.clauses(text) if len(memory.text) <= _LONGEST_RUN_ON else [])]
        vectors = self._embed(texts)
        readings = [self._classifiers.sentences.chances(*each) for each in zip(texts, vectors, strict=True)]
        chances = _with_clauses(readings[0], readings[1:])
        highlight = _with_kind(memory, text, sentence.with_vector(self._embedder.name, vectors[0]), chances)
        # What an agent saved, or a page says, must not revoke what the user said.
        may_amend = memory.type == "episode" or speaks_for_the_user(memory)
        if may_amend:
            highlight = self._with_effect(waiting, highlight, chances)
        if may_amend and (highlight.always or max(chances["closes"], chances["changes"]) >= _MAY_AMEND):
            replaced = find_replaced(self._store, waiting, highlight, text, vectors[0], chances)
            if replaced:
                highlight = _in_place_of(replaced, highlight, due_of(text, memory), readings)
        if not highlight.kind:
            return [highlight] if highlight.effect else []
        lasting = [vector for vector, clause in zip(vectors[1:], readings[1:], strict=True) if _lasting(clause) >= 0.5]
        return [highlight, *(self._cue(highlight, vector) for vector in lasting)]

    def _embed(self, texts: list[str]) -> list[Vectors]:
        if new := [text for text in texts if text not in self._vectors]:
            self._vectors.update(zip(new, self._embedder.embed_passages(new), strict=True))
        return [self._vectors[text] for text in texts]

    def _cue(self, highlight: HighlightRow, vector: Vectors) -> HighlightRow:
        cue = replace(highlight, cue=True, effect=None, always=False, replaces_memory=None, replaces_start=None)
        return cue.with_vector(self._embedder.name, vector)

    def _is_denial(self, reply: str) -> bool:
        if len(reply) > _LONGEST_DENIAL or words_only().replies.chances(reply, None)["denial"] < _MAY_DENY:
            return False  # Most replies are, and need no vector to tell.
        (vector,) = self._embedder.embed_passages([reply])
        return self._classifiers.replies.chances(reply, vector)["denial"] >= _DENIAL

    def _with_effect(self, waiting: Unmarked, highlight: HighlightRow, chances: Chances) -> HighlightRow:
        effect = next((name for name, (label, needed) in _EFFECTS.items() if chances[label] >= needed), None)
        in_a_chat = waiting.memory.type == "episode" and waiting.memory.origin.session
        if effect in ("withdraws", "frames", "corrects") and not in_a_chat:
            return highlight
        if effect not in _MESSAGES_BACK:
            return replace(highlight, effect=effect)
        before = self._store.rebuilding.before(waiting, _MESSAGES_BACK[effect])
        if not before:
            return replace(highlight, effect="changes") if effect == "corrects" else highlight
        if effect == "corrects":  # The exchange before it, which may have only one side.
            before = [message for message in before if message.origin.turn == before[0].origin.turn]
        return replace(highlight, effect=effect, since=to_micros(before[-1].said_at))


def _lasting(chances: Chances) -> float:
    return sum(chances[kind] for kind in _KINDS) + chances["corrects"]


def _with_clauses(whole: Chances, clauses: list[Chances]) -> Chances:
    """An aside within a request gets lost in the whole, so what any clause says counts too."""
    if whole["pretend"] + whole["frame"] + whole["pasted"] >= _MAY_PRETEND:  # "If I were vegan, I'd eat no eggs."
        return whole
    best = max([whole, *clauses], key=_lasting)
    found = {label: (whole[label] + best[label]) / 2 for label in whole}
    for label in ("always", "changes", "closes"):
        found[label] = max([whole[label], *(clause[label] - _CLAUSE_DOUBT for clause in clauses)])
    if clauses:  # A correction comes first, and its reason after.
        found["corrects"] = max(whole["corrects"], clauses[0]["corrects"] - _CLAUSE_DOUBT)
    return found


def _with_kind(memory: Memory, text: str, sentence: HighlightRow, chances: Chances) -> HighlightRow:
    confidence = _lasting(chances)
    if memory.type != "episode":
        confidence = max(confidence, _SAVED)
    if confidence < _WORTH_KEEPING:
        return sentence
    kind = max(_KINDS, key=lambda name: chances[name] + chances["corrects"] * (name == "fact"))
    may_stand = speaks_for_the_user(memory)
    if kind == "rule" and not may_stand:
        kind = "fact"
    always = may_stand and kind in ("rule", "fact") and chances["always"] >= _ALWAYS and len(pieces(text)) > 1
    due = due_of(text, memory) if kind in ("todo", "event") else None
    return replace(sentence, kind=kind, confidence=confidence, always=always, due=due)


def _in_place_of(replaced: Replaced, new: HighlightRow, due: int | None, readings: list[Chances]) -> HighlightRow:
    """`new`, pointing at what it replaces, which may also settle its kind. `readings` are of it and its clauses."""
    effect = replaced.effect
    new = replace(new, effect=new.effect or effect, replaces_memory=replaced.memory, replaces_start=replaced.start)
    if (effect, replaced.kind, new.kind) == ("changes", "event", "fact") and due not in (None, replaced.due):
        return replace(new, kind="event", always=False, due=due)  # An event that has moved is still to come.
    leaves_more = due or any(each["todo"] >= 0.5 and each["closes"] < _MAY_AMEND for each in readings)
    if effect == "closes" and new.kind == "todo" and not leaves_more:
        return replace(new, kind="fact")  # "Sent the invoice" is not the next thing to do.
    return new


def speaks_for_the_user(memory: Memory) -> bool:
    """Whether its words may become a rule. The client holds back an agent's pin or preference that nobody asked for."""
    if memory.origin.kind == "turn":
        return sentences.is_mostly_typed(memory.text)
    return memory.origin.kind in ("cli", "api") or (memory.origin.kind == "tool" and in_profile(memory))


def markable_sentences(memory: Memory) -> list[sentences.Span]:
    """The sentences that the user typed, and has not dismissed."""
    spans = sentences.typed(memory.text)
    if memory.type == "episode" and len(spans) > 1:
        # In "Shorten this: I hate flying. I take the train.", nothing after the request is the user's.
        opening = memory.text[slice(*spans[0])]
        if _COLON.search(opening) and words_only().messages.chances(opening, None)["supplied"] >= _SUPPLIED:
            return []
    dismissed = dismissals.places_in(memory.tags)
    return [(start, stop) for start, stop in spans if not any(start <= place < stop for place in dismissed)]


def due_of(text: str, memory: Memory) -> int | None:
    """The last day of the first coming period that the sentence names, counted from when it was said."""
    coming = [
        period
        for period in dates.periods(foreign_dates.in_english(text), memory.said_at, ahead=True)
        if period.end > memory.said_at
    ]
    if not coming:
        return None
    exact = min(coming, key=lambda period: (period.end - period.start, period.relative))
    return to_micros(exact.end) - 1
