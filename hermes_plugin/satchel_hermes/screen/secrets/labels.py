"""Finds the words that announce a secret, in prose and inside names such as `DB_PASSWORD`."""

import re
import string
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from satchel_hermes.screen._patterns import any_of, compiled
from satchel_hermes.screen.secrets import vocabulary


class Kind(Enum):
    PASSWORD = auto()
    PIN = auto()
    KEY = auto()
    HINT = auto()
    LOGIN = auto()
    SEED_PHRASE = auto()
    RECOVERY_CODE = auto()


class Label(NamedTuple):
    kind: Kind
    word: str  # As the vocabulary has it.
    name: str  # The whole name that the word is part of, as written.
    end: int  # Where that name ends.
    is_exact: bool  # Whether the name ends with the word, apart from a qualifier such as `_PROD`.

    @property
    def start(self) -> int:
        return self.end - len(self.name)

    @property
    def is_english(self) -> bool:
        return self.word in vocabulary.ENGLISH_PASSWORDS.split()


_LISTS = (
    (Kind.PASSWORD, vocabulary.ENGLISH_PASSWORDS),
    (Kind.PASSWORD, vocabulary.PASSWORDS),
    (Kind.PIN, vocabulary.PINS),
    (Kind.KEY, vocabulary.KEYS),
    (Kind.HINT, vocabulary.HINTS),
    (Kind.LOGIN, vocabulary.LOGINS),
    (Kind.SEED_PHRASE, vocabulary.SEED_PHRASES),
    (Kind.RECOVERY_CODE, vocabulary.RECOVERY_CODES),
)
_LONGEST_NAME = 48
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-."
_OTHER_LETTER = r"[\xc0-\u1fff\u3040-\ud7af]"
_WORDS = r"[A-Z]+(?![a-z])|[^\W_][^\W_A-Z]*"
_REST_OF_NAME = r"(?:[A-Za-z\d]|[_-]{1,2}(?=[A-Za-z\d])|\.(?=[a-z_.]+ ?=))*"
# An ending, or the vowel signs and particles of scripts without capitals.
_INFLECTION = r"[^\W\d_A-Z]{0,5}"
_ENDING_WITHOUT_CAPITALS = r"[\u05d0-\u05ea\u0621-\u064a\u0900-\u09ff]{0,3}"
_MORE_FIELDS = r"(?::[A-Za-z_]{1,24}){2,12}(?![^\s,.])"
_REST_OF_PATH = r"""/|\\(?![nrt"'])|\?\w+="""
_END_OF_PLACEHOLDER = r" ?[\]})>%]{0,3}@"
# A command that searches, up to the word that it searches for.
_SEARCH = (
    r"(?:\b(?:[efz]?grep|rg|ag|ack|findstr|Select-String)(?: (?:-[\w=*.-]+(?: \d+)?|/\w))* |--grep[= ]|log -[SG] ?)"
    r"""["']?(?:\w+\\?\|)*$"""
)


def find(text: str, lowered: str) -> list[Label]:
    is_ascii = lowered.isascii() or not compiled(_OTHER_LETTER).search(lowered)
    # Most messages have no label. Looking only where words begin rules them out in a third of the time.
    if is_ascii and not _may_be_joined(text, lowered) and not _at_the_start_of_a_word().search(" " + lowered):
        return []
    matches = _anywhere(is_ascii).finditer(lowered)
    return [label for match in matches if (label := _label(text, match))]


@cache
def _spellings() -> dict[str, tuple[Kind, str]]:
    return {
        word.strip("*").replace("_", joint): (kind, word)
        for kind, words in _LISTS
        for word in words.split()
        for joint in (" ", "-", "_", "")
    }


@cache
def _anywhere(only_ascii: bool) -> re.Pattern[str]:
    return re.compile(any_of(spelling for spelling in _spellings() if spelling.isascii() or not only_ascii))


@cache
def _at_the_start_of_a_word() -> re.Pattern[str]:
    return re.compile("[^a-z]" + _anywhere(only_ascii=True).pattern)


def _may_be_joined(text: str, lowered: str) -> bool:
    """Whether a label could be the end of a longer name, as in `PGPASSWORD` or `basicAuth`."""
    for part in ("pass", "pw", "secret", "token", "key", "kennwort", "woord"):
        if part in lowered:
            return True
    return "Auth" in text or "Pin" in text or "Cred" in text


def _label(text: str, match: re.Match[str]) -> Label | None:
    kind, word = _spellings()[match[0]]
    start, end = match.span()
    if not word.startswith("*") and _is_inside_a_word(text, start):
        return None
    end = _end_of_word(text, end, word)
    if _is_inside_a_word(text, end):
        return None

    rest = compiled(_REST_OF_NAME).match(text, end, end + _LONGEST_NAME)
    suffix = rest[0] if rest and (word.isascii() or word.endswith("*")) else ""
    before = text[max(0, start - _LONGEST_NAME) : start]
    prefix = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    end += len(suffix)
    if before.endswith(":") and text.startswith(":", end) and kind is not Kind.PASSWORD:
        return None  # One part of a resource's name, such as an ARN.
    if before.endswith("/etc/") or (before.endswith(":") and compiled(_MORE_FIELDS).match(text, end)):
        return None  # A system's file, or the name of a field in a format.
    if ":" in before and compiled(_END_OF_PLACEHOLDER).match(text, end):
        return None  # It stands in for a URL's password, so what follows is the host.
    if not prefix and text.startswith(("PASS: Test", "PASS: test_"), start):
        return None  # A test's result.
    following = [part.lower() for part in compiled(_WORDS).findall(suffix)]
    if _is_about_something_else(word, before, following, text[end : end + 24]):
        return None
    if _is_searched_for(text, start - len(prefix), end):
        kind = Kind.HINT  # What follows is where to search.
    if before.removesuffix(prefix).endswith(("/", "\\")) and compiled(_REST_OF_PATH).match(text, end):
        kind = Kind.HINT  # A folder or a page: what follows is the rest of its address.
    is_exact = all(part in vocabulary.QUALIFIERS or part.isdigit() for part in following)
    return Label(kind, word, text[start - len(prefix) : end], end, is_exact)


def _is_searched_for(text: str, start: int, end: int) -> bool:
    is_whole_argument = compiled(r"""=?["']? |\\?\|""").match(text, end)
    return bool(is_whole_argument and compiled(_SEARCH).search(text, max(0, start - 64), start))


def _end_of_word(text: str, end: int, word: str) -> int:
    if word.endswith("*"):
        ending = _INFLECTION
    elif word[-1].islower():
        ending = "[sS]?(?![a-z])"
    else:
        ending = _ENDING_WITHOUT_CAPITALS
    match = compiled(ending).match(text, end)
    return match.end() if match else end


def _is_inside_a_word(text: str, position: int) -> bool:
    """Whether the letters on both sides of `position` belong to one word. A capital may start another: `apiKey`."""
    if position == 0:
        return False
    left, right, then = text[position - 1], text[position : position + 1], text[position + 1 : position + 2]
    if right.islower():
        return left.islower() or left.isupper()
    return right.isupper() and left.isupper() and not then.islower()


def _is_changed_by_the_word_before(word: str, before: str) -> bool:
    if before.endswith(" ") and word in vocabulary.ENGLISH_PASSWORDS.split():
        return False  # A site key is no secret, but a site password is.
    touches_a_word = before[-1:].isalnum() or compiled(r"\w[ _-]").fullmatch(before[-2:])
    # In a sentence a capital starts no new word: an iPad is no pad.
    words = r"[^\W_]+" if before.endswith(" ") else _WORDS
    previous = compiled(words).findall(before[-20:]) if touches_a_word else []
    return bool(previous) and previous[-1].lower() in vocabulary.NOT_SECRET_BEFORE


def _is_about_something_else(word: str, before: str, following: list[str], after: str) -> bool:
    if _is_changed_by_the_word_before(word, before):
        return True
    if following:
        return following[-1] in vocabulary.NOT_SECRET_AFTER | vocabulary.NOT_SECRET_IN_NAMES
    next_word = compiled(r" ([^\W\d_]+)(?![\w!@#$%-])").match(after)
    return bool(next_word and next_word[1].lower() in vocabulary.NOT_SECRET_AFTER)
