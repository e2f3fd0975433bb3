"""Adds what a language model marked in a memory to what the built-in marker found there. It takes nothing away."""

from collections.abc import Sequence
from dataclasses import replace

from satchel.distilling import Mark
from satchel.models import Memory
from satchel_server.embedding.embedder import Embedder
from satchel_server.highlights import marker
from satchel_server.store.base import Store
from satchel_server.store.highlights import Effect, Highlight, Unmarked
from satchel_server.store.sql.rows import to_micros

_CONFIDENCE = 0.9


def with_marks(store: Store, embedder: Embedder, waiting: Unmarked, built_in: list[Highlight]) -> list[Highlight]:
    memory = waiting.memory
    if memory.origin.role != "user":
        return built_in
    with store.readings.of(waiting.account) as readings:
        marks = readings.marks_of(memory.space, [memory.id])
        if not marks:
            return built_in
        replaced = readings.messages(memory.space, {each.source for mark in marks for each in mark.replaces})
    earlier = {source.id: number for number, source in replaced.items() if source.said_at < memory.said_at}
    found = list(built_in)
    spans = marker.markable_sentences(memory)  # None that the user has dismissed since.
    for mark in marks:
        for start, stop in spans:
            if start <= mark.start + mark.chars // 2 < stop:
                blank = Highlight(waiting.number, start, stop - start, to_micros(memory.said_at), memory.origin.session)
                own = next((each for each in found if each.start == start and not each.cue), blank)
                targets = [(earlier[each.source], each.start) for each in mark.replaces if each.source in earlier]
                found = [each for each in found if each is not own] + _merged(embedder, memory, own, mark, targets)
    return found


def _merged(
    embedder: Embedder, memory: Memory, own: Highlight, mark: Mark, targets: Sequence[tuple[int, int]]
) -> list[Highlight]:
    """The sentence's highlight, a row for each further one that it replaces, and a row for each cue."""
    text = memory.text[own.start : own.start + own.chars]
    cues = [*mark.cues, f"{mark.about}: {text}"] if mark.about else mark.cues
    vector, *cue_vectors = (each.astype("<f2").tobytes() for each in embedder.embed_passages([text, *cues]))
    highlight = _with_kind(memory, text, replace(own, model=embedder.name, vector=vector), mark)
    bare = replace(highlight, effect=None, always=False, since=None, replaces_memory=None, replaces_start=None)
    rows = [replace(bare, cue=True, vector=each) for each in cue_vectors if highlight.kind]
    effect: Effect = "changes" if mark.kind else "closes"
    for number, start in targets:
        if highlight.replaces_memory is None:
            highlight = replace(
                highlight, effect=highlight.effect or effect, replaces_memory=number, replaces_start=start
            )
        elif (highlight.replaces_memory, highlight.replaces_start) != (number, start):
            further = replace(bare, kind=None, confidence=0, due=None, effect=effect)
            rows.append(replace(further, replaces_memory=number, replaces_start=start))
    return [highlight, *rows] if highlight.kind or highlight.effect else []


def _with_kind(memory: Memory, text: str, own: Highlight, mark: Mark) -> Highlight:
    if mark.kind is None:
        return own
    may_stand = marker.speaks_for_the_user(memory)
    kind = mark.kind if may_stand or mark.kind != "rule" else "fact"
    if own.kind and own.confidence >= 0.6:
        kind = own.kind
    return replace(
        own,
        kind=kind,
        by_model=True,
        confidence=max(own.confidence, _CONFIDENCE),
        always=own.always or (mark.always and may_stand and kind in ("rule", "fact")),
        due=marker.due_of(text, memory) if kind in ("todo", "event") else None,
    )
