"""Tells whether two texts say the same thing, from hashes that can be kept where the text may not."""

import hashlib
import zlib
from collections.abc import Iterable

from satchel._text import keywords

Gist = frozenset[int]


def _hashed(words: Iterable[str]) -> Gist:
    return frozenset(zlib.crc32(word.encode()) for word in words)


_FRAMING = _hashed(keywords("remember recall note noted way ok okay yes sure got told said mentioned know user right"))
_NEGATIONS = _hashed(keywords("no not never don doesn didn isn aren wasn won cannot without"))


def gist(text: str) -> Gist:
    return _hashed(keywords(text)) - _FRAMING


def adds_nothing(new: Gist, known: Gist) -> bool:
    """Whether someone who has read `known` would learn nothing from `new`."""
    return bool(new) and new <= known and len(new) * 3 >= len(known) and not (known - new) & _NEGATIONS


def exact(text: str) -> str:
    """The same for texts that differ only in case, spacing or a closing stop."""
    return hashlib.sha256(" ".join(text.casefold().split()).rstrip(".!").encode()).hexdigest()[:32]


def dumps(value: Gist) -> str:
    return " ".join(map(str, value))


def loads(stored: str) -> Gist:
    return frozenset(map(int, stored.split()))
