"""The test of what a request to forget reaches. People confirm its preview unread, so it errs towards less."""

import re
import unicodedata

from satchel._inflections import inflections
from satchel.text import HANGUL, KATAKANA, STOP_WORDS, fold, is_unspaced, without_korean_ending, words, written_words

_NEAR_CHARS = 500
_WORD = re.compile(r"(?<![\w'’])([^\W\d_]+)(['’]s\b)?")


def signs(text: str) -> set[str]:
    """What an index must know of a text to rule a subject out: its words, and the characters of unspaced ones."""
    found = set(words(text))
    for word in [] if text.isascii() else list(filter(is_unspaced, found)):
        found.remove(word)
        found.update(word)
    return found


class Subject:
    """What is to be forgotten: whole words, each in any of its plain inflections."""

    def __init__(self, text: str) -> None:
        names = set(words(" ".join(_names(text))))
        said = dict.fromkeys(words(text))
        accented = {fold(word): word for word in _with_accents(text) if fold(word) != word}
        self._wanted: list[_Word] = []
        if said.keys() - STOP_WORDS:
            wanted = [word for word in said if word in names or word not in STOP_WORDS]
            self._wanted = [_Word(word, accented.get(word), is_name=word in names) for word in wanted]
        self._reach = max(_NEAR_CHARS, 2 * len(text))

    def __bool__(self) -> bool:
        """False if it has only function words, and so stands in no text."""
        return bool(self._wanted)

    @property
    def signs(self) -> list[set[str]]:
        """A text in which it stands has one of each of these sets among its `signs`."""
        return [choices for wanted in self._wanted for choices in wanted.signs]

    def stands_in(self, text: str) -> bool:
        """Whether `text` holds all of the subject's words, within reach of each other."""
        folded = fold(text)
        if not self._wanted or not all(wanted.start in folded for wanted in self._wanted):  # Few texts pass this.
            return False
        last_seen: dict[_Word, int] = {}
        for chunk in re.finditer(r"\S+", text):
            found = [wanted for wanted in self._wanted if wanted.stands_in(chunk[0])]
            last_seen |= dict.fromkeys(found, chunk.end())
            if found and len(last_seen) == len(self._wanted) and chunk.start() - min(last_seen.values()) <= self._reach:
                return True
        return False


class _Word:
    """One folded word of a subject. `accented` is how it was typed, if that was with accents."""

    def __init__(self, word: str, accented: str | None, *, is_name: bool) -> None:
        self._word = word
        self._accented = accented
        self._forms = inflections(word, is_name=is_name)
        self.signs = [{character} for character in word] if is_unspaced(word) else [self._forms]
        self.start = word
        while not all(form.startswith(self.start) for form in self._forms):
            self.start = self.start[:-1]

    def stands_in(self, chunk: str) -> bool:
        if self.start not in fold(chunk):
            return False
        return any(map(self._matches, words(chunk))) and not self._has_other_accents(chunk)

    def _matches(self, word: str) -> bool:
        if word in self._forms:
            return True
        if re.match(f"[{HANGUL}]", word):
            return without_korean_ending(word) == self._word
        # A run of katakana is one word. In the other unspaced scripts nothing shows where a word ends.
        return is_unspaced(word) and not re.match(f"[{KATAKANA}]", word) and self._word in word

    def _has_other_accents(self, chunk: str) -> bool:
        """People leave accents out, but different accents make a different word: "má" and "mà"."""
        if self._accented is None:
            return False
        spellings = {word for word in _with_accents(chunk) if fold(word) == self._word}
        return bool(spellings) and spellings.isdisjoint({self._accented, self._word})


def _with_accents(text: str) -> list[str]:
    return written_words(unicodedata.normalize("NFKC", text).casefold())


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
