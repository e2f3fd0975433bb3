"""Tells whether two texts say the same thing, from hashes that can be kept where the text may not."""

import hashlib
import re
import zlib
from collections.abc import Iterable

from satchel.text import initials, keywords

Fingerprint = frozenset[int]


def _hashed(words: Iterable[str]) -> Fingerprint:
    return frozenset(zlib.crc32(word.encode()) for word in words)


_FRAMING = _hashed(keywords("remember recall note noted way ok okay yes sure got told said mentioned know user right"))
_NEGATIONS = _hashed(keywords("no never without"))
# "Can't" is made of function words, and "not" has the stem of "note".
_NOT = re.compile(r"\b(?:\w{1,6}n['’]t|(?:can)?not)\b", re.IGNORECASE)


def fingerprint(text: str) -> Fingerprint:
    """A hash of each word that carries the meaning of `text`."""
    return _hashed(keywords(_NOT.sub("never", text)) | initials(text)) - _FRAMING


def adds_nothing(new: Fingerprint, known: Fingerprint) -> bool:
    """Whether someone who has read `known` would learn nothing from `new`."""
    if not new or not new <= known:
        return False
    drops_a_negation = bool((known - new) & _NEGATIONS)
    return len(new) * 3 >= len(known) and not drops_a_negation


def may_revise(later: Fingerprint, earlier: Fingerprint) -> bool:
    """Whether `later` is about the same thing, and says something else."""
    return len(later & earlier) * 3 >= min(len(later), len(earlier)) > 0 and later != earlier


def exact(text: str) -> str:
    """A hash that is the same for texts that differ only in case, spacing or a closing stop."""
    return hashlib.sha256(" ".join(text.casefold().split()).rstrip(".!").encode()).hexdigest()[:32]


def dumps(value: Fingerprint) -> str:
    return " ".join(map(str, value))


def loads(stored: str) -> Fingerprint:
    return frozenset(map(int, stored.split()))
