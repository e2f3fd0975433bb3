"""Tells whether two texts say the same thing, from hashes that can be kept where the text may not."""

import hashlib
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import filterfalse

from satchel.text import initials, keywords, keywords_in_order


class Fingerprint(frozenset[int]):
    """A set of hashed words that also knows their order, which tells "Ana owes Bo" from "Bo owes Ana"."""

    order: tuple[int, ...]

    def __new__(cls, hashes: Iterable[int] = ()) -> "Fingerprint":
        order = tuple(dict.fromkeys(hashes))
        words = super().__new__(cls, order)
        words.order = order
        return words


def _hashed(words: Iterable[str]) -> Iterator[int]:
    return map(zlib.crc32, map(str.encode, words))


_FRAMING = frozenset(
    _hashed(keywords("remember recall note noted way ok okay yes sure got told said mentioned know user right"))
)
_NEGATIONS = frozenset(_hashed(keywords("no never without")))
# "Can't" is made of function words, and "not" has the stem of "note".
_NOT = re.compile(r"\b(?:\w{1,6}n['’]t|(?:can)?not)\b", re.IGNORECASE)


@lru_cache(maxsize=2)  # Capturing a turn asks twice for those of its two sides.
def fingerprint(text: str) -> Fingerprint:
    """A hash of each word that carries the meaning of `text`."""
    lowered = text.lower()
    may_deny = "not" in lowered or "n't" in lowered or "n’t" in lowered  # Far quicker to tell than the pattern.
    words = keywords_in_order(_NOT.sub("never", text) if may_deny else text)
    hashes = _hashed([*words, *sorted(initials(text))])
    return Fingerprint(filterfalse(_FRAMING.__contains__, hashes))


def adds_nothing(new: Fingerprint, known: Fingerprint) -> bool:
    """Whether someone who has read `known` would learn nothing from `new`."""
    if not new or not new <= known:
        return False
    drops_a_negation = bool((known - new) & _NEGATIONS)
    keeps_the_order = new.order == tuple(word for word in known.order if word in new)
    return len(new) * 3 >= len(known) and keeps_the_order and not drops_a_negation


def may_revise(later: Fingerprint, earlier: Fingerprint) -> bool:
    """Whether `later` is about the same thing, and says something else."""
    return len(later & earlier) * 3 >= min(len(later), len(earlier)) > 0 and later.order != earlier.order


def exact(text: str) -> str:
    """A hash that is the same for texts that differ only in case, spacing or a closing stop."""
    return hashlib.sha256(" ".join(text.casefold().split()).rstrip(".!").encode()).hexdigest()[:32]


def dumps(value: Fingerprint) -> str:
    return " ".join(map(str, value.order))


def loads(stored: str) -> Fingerprint:
    return Fingerprint(map(int, stored.split()))


def loads_with(stored: Iterable[str], word: int | None) -> list[Fingerprint]:
    """Load those that may hold `word`, or all if it is None. Passing over the others is far quicker."""
    digits = "" if word is None else str(word)
    return [loads(each) for each in stored if digits in each]
