"""How a memory is cut into passages, and what is noted about each when it is written."""

import hashlib
import re
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

from satchel.models import Memory
from satchel.text import fold
from satchel_server.index.lexicon import ASKING, MONTHS, WEEKDAYS
from satchel_server.index.terms import is_latin, stored_terms

PASSAGE_CHARS = 420
_SHORTEST = PASSAGE_CHARS * 2 // 3
_GAPS = (re.compile(r"\n\s*|(?<=[.!?])\s+|(?<=[。！？])"), re.compile(r"\s+"))


class Trait(IntEnum):
    """The bits of `Passage.traits`. Those from `LEAD_SHIFT` up hold a checksum of the first term."""

    ESSAY = 1 << 0  # Part of a long answer by the assistant.
    CONTINUES = 1 << 1  # Not the first passage of its memory.
    ASSISTANT = 1 << 2
    SAVED = 1 << 3  # Stored on purpose, rather than overheard or imported as a page.
    FILLER = 1 << 4  # Says no more than "thanks" or "noted".
    ASKS = 1 << 5
    ENDS_ASKING = 1 << 6
    FIRST_PERSON = 1 << 7
    TELLS_TIME = 1 << 8
    STANDING = 1 << 9  # A habit, a taste or a rule.
    CHANGE = 1 << 10  # Says that something is no longer as it was.
    ONLY_ASKS = 1 << 11  # One short question, which states nothing.
    NOT_LATIN = 1 << 12
    NAMES = 1 << 13
    COUNTS = 1 << 14


LEAD_SHIFT = 16

_DATE_WORDS = "|".join(word for word in (*MONTHS, *WEEKDAYS) if word != "may")
_NAME = re.compile(r'[a-z] (?:[A-Z][A-Za-z]|"\w)')
_SIGNS = {
    Trait.ASKS: re.compile(r"\?"),
    Trait.ENDS_ASKING: re.compile(r"\?$"),
    Trait.ONLY_ASKS: re.compile(r"^[^.!。,]{,80}\?$"),
    Trait.FIRST_PERSON: re.compile(r"\b(?:i|my|we|our)\b"),
    Trait.TELLS_TIME: re.compile(
        rf"\b(?:yesterday|today|tonight|tomorrow|ago|recently|last night|(?:week|weekend|month|year)s?|20\d\d"
        rf"|{_DATE_WORDS})\b"
    ),
    Trait.COUNTS: re.compile(r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice)\b"),
    Trait.STANDING: re.compile(r"\b(?:always|never|usually|prefer\w*|favou?rite|from now on|allergic)\b"),
    Trait.CHANGE: re.compile(
        r"\b(?:now|nowadays|these days|no longer|any ?more|instead|moved|switched|changed|replaced|updated"
        r"|rescheduled|stopped|quit|(?:my|our) new)\b"
    ),
}


@dataclass(frozen=True)
class Passage:
    """`memory.text[start:stop]`, as a store indexes it. `traits` fits in 48 bits."""

    start: int
    stop: int
    terms: list[str]
    traits: int


def passages(memory: Memory) -> list[Passage]:
    cuts = spans(memory.text)
    shared = 0
    if memory.origin.role == "assistant" and memory.type == "episode":
        shared = Trait.ASSISTANT | (Trait.ESSAY if len(cuts) > 1 else 0)
    elif memory.type not in ("episode", "knowledge"):
        shared = Trait.SAVED
    found: list[Passage] = []
    for start, stop in cuts:
        text = memory.text[start:stop]
        held, folded = stored_terms(text), fold(text)
        traits = shared | sum(trait for trait, sign in _SIGNS.items() if sign.search(folded))
        traits |= Trait.NAMES if _NAME.search(text) else 0
        traits |= 0 if is_latin(folded) else Trait.NOT_LATIN
        traits |= Trait.FILLER if ASKING.issuperset(held) else checksum(held[0]) << LEAD_SHIFT
        found.append(Passage(start, stop, held, traits | (Trait.CONTINUES if found else 0)))
    return found


class PreparedPassages:
    """The passages of memories that are about to be written. Making them is slow, so it is done before the lock."""

    def __init__(self, memories: Iterable[Memory] = ()) -> None:
        self._prepared = {self._key(memory): passages(memory) for memory in memories}

    def of(self, memory: Memory) -> list[Passage]:
        """The passages of `memory`, which are made now if it was not expected."""
        prepared = self._prepared.get(self._key(memory))
        return passages(memory) if prepared is None else prepared

    @staticmethod
    def _key(memory: Memory) -> tuple[str, str, str | None]:
        """All that `passages` reads of a memory."""
        return memory.text, memory.type, memory.origin.role


def thread(memory: Memory) -> str | None:
    """The conversation in which a memory has neighbours. Without one, its passages have only each other."""
    return memory.origin.session if memory.type == "episode" else None


def chat_number(space: str, session: str | None) -> int:
    """A number of 63 bits for a chat, or 0 for none. SQLite stores have it in their rows, so it may never change."""
    if not session:
        return 0
    return int.from_bytes(hashlib.blake2b(f"{space}\n{session}".encode(), digest_size=8).digest()) >> 1


def checksum(term: str) -> int:
    return zlib.crc32(term.encode("utf-8"))


def spans(text: str) -> list[tuple[int, int]]:
    """Passages that end with a sentence where they can. A short last one reaches back, so that it makes sense alone."""
    found = []
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    while end - start > PASSAGE_CHARS:
        gaps = _gaps(text, start + _SHORTEST, start + PASSAGE_CHARS)
        found.append((start, gaps[-1] if gaps else start + PASSAGE_CHARS))
        start = found[-1][1]
    if found and end - start < _SHORTEST:
        gaps = _gaps(text, end - PASSAGE_CHARS, end - _SHORTEST)
        start = gaps[0] if gaps else end - _SHORTEST
    return [trimmed for span in (*found, (start, end)) if (trimmed := _trim(text, *span))]


def _gaps(text: str, start: int, stop: int) -> list[int]:
    """Where sentences begin in this stretch, or failing that, words."""
    for pattern in _GAPS:
        if found := [gap.end() for gap in pattern.finditer(text, start, stop)]:
            return found
    return []


def _trim(text: str, start: int, stop: int) -> tuple[int, int] | None:
    part = text[start:stop]
    return (stop - len(part.lstrip()), start + len(part.rstrip())) if part.strip() else None
