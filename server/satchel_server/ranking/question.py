"""What can be read from a query's text alone."""

import re
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from satchel.text import fold, written_words
from satchel_server.index import lexicon
from satchel_server.index.base import Lookup
from satchel_server.index.terms import is_english, is_identifier, is_latin, terms
from satchel_server.ranking import dates

MAX_TERMS = 64

_ASKS_WHEN = re.compile(r"\b(?:when|how long|(?:what|which) (?:date|day|year|month|time)|how many (?:day|week|month))")
_ASKS_WHICH = re.compile(r"\b(?:what|where|which|who)\b")
_ASKS_AMOUNT = re.compile(r"\bhow (?:many|much|long|often|old)\b")
_ASKS_ASSISTANT = re.compile(
    r"\b(?:(?:did|had|have) you|you(?: had| have|'ve)? (?:\w{3,}ed|said|told|gave|wrote|made|sent)"
    r"|your (?:\w+ )?(?:advice|answer|suggestion|recommendation|explanation|plan|recipe|list)s?)\b"
)
_ABOUT_SELF = re.compile(
    r"\b(?:my|mine|our|(?:did|have|had|am|was|were|(?<!how )do) (?:i|we)|(?:i|we) (?:\w{3,}ed|used|said|told|was))\b"
)
_MENTIONS_SELF = re.compile(r"\b(?:i|me|we|us)\b")
_MERE_REQUEST = re.compile(r"how (?:do|can|should|would) i|(?:tell|show|give|teach|to) me|i (?:need|want) to know")
_LOOKS_BACK = re.compile(
    r"\b(?:did|was|were|had|been|\w{3,}ed|said|told|went|got|made|ago|last|past|yesterday|from|about|(?:19|20)\d\d)\b"
)
_NAME = re.compile(r"(?<=[^.!?\s] )[A-Z]\w+|\b(?!19|20)\d{4}\b")  # A capital within a sentence, or a ticket or port.


@dataclass(frozen=True)
class Question(Lookup):
    """Each array has an entry for each of `terms`."""

    identifiers: NDArray[np.bool_]
    names: NDArray[np.bool_]
    dating: NDArray[np.bool_]  # The term is part of a date.
    subject: NDArray[np.bool_]  # The term says what is asked about, rather than how or when.
    asks_when: bool
    asks_which: bool
    asks_amount: bool
    asks_assistant: bool  # About something that the assistant said.
    personal: float  # From 0 to 1, how plainly it is about the asker.
    english: bool
    latin: bool


def read(text: str, now: datetime) -> Question:
    folded = fold(text)
    # "What is due in May?" is not about what was said last May.
    periods = dates.periods(folded, now) if _LOOKS_BACK.search(folded) else []
    for period in periods:
        if period.relative:  # The "last week" of an old message is not the one meant.
            folded = folded.replace(period.phrase, " ")
    weights = terms(folded)
    named = _shorten(list(weights))
    dating = terms(" ".join(period.phrase for period in periods if not period.relative))
    names = terms(" ".join(_NAME.findall(text)))
    latin = is_latin(folded)
    asks_assistant = bool(_ASKS_ASSISTANT.search(folded))
    return Question(
        terms=named,
        weights=np.array([weights[term] for term in named], dtype=float),
        identifiers=np.array([is_identifier(term) for term in named], dtype=bool),
        names=np.array([term in names and term not in dating for term in named], dtype=bool),
        dating=np.array([term in dating for term in named], dtype=bool),
        subject=np.array([term not in dating and term not in lexicon.ASKING for term in named], dtype=bool),
        periods=periods,
        asks_when=bool(_ASKS_WHEN.search(folded)),
        asks_which=bool(_ASKS_WHICH.search(folded)),
        asks_amount=bool(_ASKS_AMOUNT.search(folded)),
        asks_assistant=asks_assistant,
        personal=1 if asks_assistant else _personal(folded),
        english=latin and is_english(written_words(folded)),
        latin=latin,
    )


def _personal(folded: str) -> float:
    return 1 if _ABOUT_SELF.search(folded) else 0.6 if _MENTIONS_SELF.search(_MERE_REQUEST.sub("", folded)) else 0


def _shorten(found: list[str]) -> list[str]:
    """In a long message, the request stands at the start or the end, and identifiers anywhere."""
    if len(found) <= MAX_TERMS:
        return found
    third = MAX_TERMS // 3
    return list(dict.fromkeys([*found[:third], *found[-third:], *filter(is_identifier, found)]))[:MAX_TERMS]
