"""The test of what a request to forget reaches. People confirm its preview unread, so it errs towards less."""

import re

from satchel.text import IDEOGRAPHIC, STOP_WORDS, fold, keywords, words

_NEAR_CHARS = 500
_IDEOGRAPH = re.compile(f"[{IDEOGRAPHIC}]")
_WORD = re.compile(r"(?<![\w'’])([^\W\d_]+)(['’]s\b)?")
_AS_WRITTEN = "="  # Marks a term that must stand in a text as it is, since "Jane" and "Jan" have one stem.


class Subject:
    def __init__(self, text: str) -> None:
        self._wanted = keywords(text)
        if self._wanted:
            self._wanted |= _as_written(" ".join(_names(text)))
        self._reach = max(_NEAR_CHARS, 2 * len(text))

    def stands_in(self, text: str) -> bool:
        """Whether `text` holds all of the subject's terms, within reach of each other."""
        if not self._wanted or not self._may_stand_in(text) or not self._wanted <= _terms(text):
            return False
        last_seen: dict[str, int] = {}
        for word in re.finditer(r"\S+", text):
            if hits := self._wanted & _terms(word[0]):
                last_seen |= dict.fromkeys(hits, word.end())
                if len(last_seen) == len(self._wanted) and word.start() - min(last_seen.values()) <= self._reach:
                    return True
        return False

    def _may_stand_in(self, text: str) -> bool:
        """A test far cheaper than finding the terms, which few texts pass and none fails wrongly."""
        folded = fold(text)
        return all(term.removeprefix(_AS_WRITTEN) in folded for term in self._wanted)


def _terms(text: str) -> set[str]:
    return keywords(text) | _as_written(text) | set(_IDEOGRAPH.findall(fold(text)))


def _as_written(text: str) -> set[str]:
    return {_AS_WRITTEN + (word.removesuffix("s") if len(word) > 3 else word) for word in words(text)}


def _names(text: str) -> list[str]:
    """Words that look like names, even if they are spelled like function words: "Will's", "US", "vitamin d"."""
    found = []
    for position, match in enumerate(_WORD.finditer(text)):
        word, possessive = match.groups()
        if len(word) == 1:
            is_name = word.isascii() and word.lower() != "i" and (word.lower() != "a" or (word == "A" and position > 0))
        elif position == 0 and word.lower() in STOP_WORDS:
            is_name = word.isupper() or word == "Will"
        else:
            is_name = word[0].isupper()
        if is_name or possessive:
            found.append(word)
    return found
