"""Tells whether two texts say the same thing, from hashes that can be kept where the text may not."""

import hashlib
import re
import zlib
from collections.abc import Iterable

from satchel.text import initials, keywords

Gist = frozenset[int]


def _hashed(words: Iterable[str]) -> Gist:
    return frozenset(zlib.crc32(word.encode()) for word in words)


_FRAMING = _hashed(keywords("remember recall note noted way ok okay yes sure got told said mentioned know user right"))
_NEGATIONS = _hashed(keywords("no never without"))
# "Can't" is made of function words, and "not" has the stem of "note".
_NOT = re.compile(r"\b(?:\w{1,6}n['’]t|(?:can)?not)\b", re.IGNORECASE)


def gist(text: str) -> Gist:
    return _hashed(keywords(_NOT.sub("never", text)) | initials(text)) - _FRAMING


def adds_nothing(new: Gist, known: Gist) -> bool:
    """Whether someone who has read `known` would learn nothing from `new`."""
    return bool(new) and new <= known and len(new) * 3 >= len(known) and not (known - new) & _NEGATIONS


def may_revise(later: Gist, earlier: Gist) -> bool:
    """Whether `later` is about the same thing, and says something else."""
    return len(later & earlier) * 3 >= min(len(later), len(earlier)) > 0 and later != earlier


def exact(text: str) -> str:
    """The same for texts that differ only in case, spacing or a closing stop."""
    return hashlib.sha256(" ".join(text.casefold().split()).rstrip(".!").encode()).hexdigest()[:32]


def dumps(value: Gist) -> str:
    return " ".join(map(str, value))


def loads(stored: str) -> Gist:
    return frozenset(map(int, stored.split()))
