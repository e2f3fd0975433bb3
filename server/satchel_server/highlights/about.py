"""Says what a quotation refers to, where a language model found that in its chat."""

from collections.abc import Sequence
from typing import TypeVar

from satchel.models import Highlight, Match
from satchel_server.store.base import Store

Quotation = TypeVar("Quotation", Match, Highlight)


def with_about(store: Store, account: int, quotations: Sequence[Quotation]) -> list[Quotation]:
    """The quotations, with `about` filled in where a mark has one that the quoted text does not already say."""
    found = list(quotations)
    for space in {quotation.space for quotation in quotations}:
        with store.readings.of(account) as readings:
            ids = {_source_of(quotation) for quotation in quotations if quotation.space == space}
            marks = [mark for mark in readings.marks_of(space, ids) if mark.about]
            sources = readings.messages(space, {mark.source for mark in marks}).values() if marks else ()
        texts = {memory.id: memory.text for memory in sources}
        for place, quotation in enumerate(found):
            for mark in marks:
                if (quotation.space, _source_of(quotation)) != (space, mark.source) or mark.source not in texts:
                    continue
                is_quoted = texts[mark.source][mark.start : mark.start + mark.chars] in quotation.text
                if is_quoted and mark.about.casefold() not in quotation.text.casefold():
                    found[place] = quotation.model_copy(update={"about": mark.about})
    return found


def _source_of(quotation: Match | Highlight) -> str:
    return quotation.id if isinstance(quotation, Match) else quotation.source
