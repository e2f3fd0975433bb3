"""Tells whether the user's own words bear out something that the agent wants to save as theirs."""

import re
from collections.abc import Iterable

from satchel.quoting import without_quotations
from satchel.text import keywords

_LEAST_SHARE = 2 / 3
_MOST_NEW_WORDS = 4
_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)|[\n。！？；]")
_CLAUSE_END = re.compile(r"[.!?;:,](?:\s|$)|[\n。！？；，]|\bbut\b")
_NEGATION = re.compile(r"(?i)\b(?:\w{1,6}n['’]t|dont|(?:can)?not|no|never|without|stop|avoid\w*|dislike\w*|hate\w*)\b")
# The words in which an agent reports what someone said.
_REPORTING = keywords("user prefer prefers preferred preference want wants like likes ask asked said name named called")


class Support:
    """`typed` are the user's messages in a chat. `shown` are the files and quotations that came with them."""

    def __init__(self, typed: Iterable[str], shown: Iterable[str]) -> None:
        self._affirmed: set[str] = set()
        self._negated: set[str] = set()
        everything = [*shown]
        for message in typed:
            everything.append(message)
            for clause in _CLAUSE_END.split(without_quotations(message)):
                (self._negated if _NEGATION.search(clause) else self._affirmed).update(keywords(clause))
        self._foreign = set().union(*map(keywords, everything)) - self._affirmed - self._negated

    def bears_out(self, text: str) -> bool:
        """Each sentence is judged alone, so that a true one cannot carry a planted one."""
        sentences = [sentence for sentence in _SENTENCE_END.split(text) if keywords(sentence) - _REPORTING]
        return bool(sentences) and all(map(self._bears_out_sentence, sentences))

    def _bears_out_sentence(self, sentence: str) -> bool:
        wanted = keywords(_NEGATION.sub(" ", sentence)) - _REPORTING
        # "Never book with them" does not bear out "Book with them".
        said = self._affirmed | self._negated if _NEGATION.search(sentence) else self._affirmed
        new = wanted - said
        if not wanted or new & self._foreign or len(new) > _MOST_NEW_WORDS:
            return False
        return len(wanted & said) >= _LEAST_SHARE * len(wanted)
