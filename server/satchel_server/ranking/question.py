"""What can be read from a query alone: its terms, the time that it names, and what kind of message it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from satchel.text import fold, words
from satchel_server.classifiers.bundle import words_only
from satchel_server.classifiers.linear import Chances
from satchel_server.index import lexicon
from satchel_server.index.base import Flags, Lookup, Period
from satchel_server.index.terms import is_english, is_identifier, is_latin, terms
from satchel_server.ranking import dates, foreign_dates

MAX_TERMS = 64

_HINT_WEIGHT = 0.5
_MOST_HINTS = 4
# Small aids to ranking English questions. Whether anything is recalled does not rest on them.
_ASKS_WHEN = re.compile(r"\b(?:when|how long|(?:what|which) (?:date|day|year|month|time)|how many (?:day|week|month))")
_ASKS_WHICH = re.compile(r"\b(?:what|where|which|who)\b")
_ASKS_AMOUNT = re.compile(r"\bhow (?:many|much|long|often|old)\b")
_ASKS_ASSISTANT = re.compile(
    r"\b(?:(?:did|had|have) you|you(?: had| have|'ve)? (?:\w{3,}ed|said|told|gave|wrote|made|sent)"
    r"|your (?:\w+ )?(?:advice|answer|suggestion|recommendation|explanation|plan|recipe|list)s?)\b"
)
_NAME = re.compile(r"(?<=[^.!?\s] )[A-Z]\w+|\b(?!19|20)\d{4}\b")  # A capital within a sentence, or a ticket or port.


@dataclass(frozen=True)
class Question(Lookup):
    """Each array has an entry for each of `terms`. `periods` lie in the past, where something may have been said."""

    intent: Chances  # Of each label in classifiers/examples/messages.
    identifiers: Flags
    names: Flags  # The term is written like a name.
    unusual: Flags  # The term is one of `unusual_terms`.
    project: Flags  # The term may name the project at hand.
    dating: Flags  # The term is part of a date.
    subject: Flags  # The term says what is asked about, rather than how or when.
    coming: list[Period]  # The periods named, if they are read as lying ahead.
    follows_up: bool
    asks_when: bool
    asks_which: bool
    asks_amount: bool
    asks_assistant: bool  # About something that the assistant said.
    english: bool
    latin: bool

    @property
    def personal(self) -> float:
        """The chance that the answer depends on who asks."""
        return 1 - self.intent["general"] - self.intent["supplied"] - self.intent["followup"]

    @property
    def advice(self) -> float:
        """The chance that it asks for nothing that was said, but is answered better by someone who knows the user."""
        return self.intent["task"] + self.intent["remark"]


def read(text: str, now: datetime, intent: Chances | None = None, project: str = "", followed: str = "") -> Question:
    """Without an `intent`, the words alone decide it.

    `project` may name the project at hand, and only helps ranking. `followed` is the part of the text that was sent
    before, if the query is a follow-up.
    """
    intent = intent or words_only().messages.chances(text, None)
    folded = fold(text)
    dated = foreign_dates.in_english(text)
    coming = [period for period in dates.periods(dated, now, ahead=True) if period.end > now]
    # "Book it for Friday" is not about what was said last Friday.
    looks_ahead = intent["task"] + intent["open"] > 0.5
    periods = [period for period in dates.periods(dated, now) if period.start < now and not (looks_ahead and coming)]
    for period in periods:
        if period.relative:  # The "last week" of an old message is not the one meant.
            folded = folded.replace(period.phrase, " ")
    weights = terms(folded)
    asked = _shorten(list(weights))
    of_project = (unusual_terms(followed) or unusual_terms(project))[:_MOST_HINTS]
    hinted = [term for term in of_project if term not in weights]
    named = asked + hinted
    dating = terms(" ".join(period.phrase for period in periods if not period.relative))
    unusual = {*unusual_terms(folded), *hinted}
    latin = is_latin(folded)
    english = latin and is_english(words(folded))
    # German gives every noun a capital, and a name may be spelt otherwise in the memory's language.
    names = terms(" ".join(name for name in _NAME.findall(text) if english or name.isdecimal()))
    return Question(
        terms=named,
        weights=np.array([weights.get(term, _HINT_WEIGHT) for term in named], dtype=float),
        periods=periods,
        intent=intent,
        identifiers=_flags(named, [term for term in asked if is_identifier(term)]),
        names=_flags(named, [term for term in names if term not in dating]),
        unusual=_flags(named, list(unusual)),
        project=_flags(named, of_project),
        dating=_flags(named, list(dating)),
        subject=_flags(named, [term for term in asked if term not in dating and term not in lexicon.ASKING]),
        coming=coming,
        follows_up=bool(followed),
        asks_when=bool(_ASKS_WHEN.search(folded)),
        asks_which=bool(_ASKS_WHICH.search(folded)),
        asks_amount=bool(_ASKS_AMOUNT.search(folded)),
        asks_assistant=bool(_ASKS_ASSISTANT.search(folded)),
        english=english,
        latin=latin,
    )


def _flags(named: Sequence[str], chosen: Sequence[str]) -> Flags:
    return np.array([term in chosen for term in named], dtype=bool)


def unusual_terms(text: str) -> list[str]:
    """Those that are in none of the examples, and so may be names of the user's own."""
    spelled = [word for word in dict.fromkeys(words(text)) if len(word) > 2 and word.isalpha() and word.isascii()]
    unknown = words_only().sentences.unknown(words_only().messages.unknown(spelled))
    return list(terms(" ".join(unknown))) if unknown else []


def _shorten(found: list[str]) -> list[str]:
    """In a long message, the request stands at the start or the end, and identifiers anywhere."""
    if len(found) <= MAX_TERMS:
        return found
    third = MAX_TERMS // 3
    return list(dict.fromkeys([*found[:third], *found[-third:], *filter(is_identifier, found)]))[:MAX_TERMS]
