"""Says what a quotation refers to, where a language model found that in its chat."""

from collections.abc import Sequence
from typing import TypeVar

from satchel.models import Highlight, Match
from satchel_server.store.base import Store

Quotation = TypeVar("Quotation", Match, Highlight)


def with_about(store: Store, account: int, quotations: Sequence[Quotation]) -> list[Quotation]:
    """The quotations, with `about` filled in where a mark has one that the quoted text does not already say."""
    found = list(quotations)
    places: dict[str, dict[str, list[int]]] = {}  # Where the quotations stand in `found`, by space and source.
    for place, quotation in enumerate(quotations):
        places.setdefault(quotation.space, {}).setdefault(_source_of(quotation), []).append(place)
    for space, by_source in places.items():
        with store.readings.of(account) as readings:
            marks = [mark for mark in readings.marks_of(space, by_source.keys()) if mark.about]
            sources = readings.messages(space, {mark.source for mark in marks}).values() if marks else ()
        texts = {memory.id: memory.text for memory in sources}
        for mark in marks:
            if mark.source not in texts:
                continue
            sentence = texts[mark.source][mark.start : mark.start + mark.chars]
            for place in by_source[mark.source]:
                quoted = quotations[place].text
                if sentence in quoted and mark.about.casefold() not in quoted.casefold():
                    found[place] = quotations[place].model_copy(update={"about": mark.about})
    return found


def _source_of(quotation: Match | Highlight) -> str:
    return quotation.id if isinstance(quotation, Match) else quotation.source
