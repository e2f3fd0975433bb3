"""The sentences of a message that its writer typed, as opposed to those that were quoted or pasted."""

import re

import sentencex

from satchel.quoting import LONGEST_TYPED, NOT_TYPED
from satchel.text import pieces

Span = tuple[int, int]

_LONGEST_SENTENCE = 400
_SHORTEST_CLAUSE = 4  # In words.
_MOST_CLAUSES = 3
_END_CHARS = 400


def typed(text: str) -> list[Span]:
    if len(text) <= LONGEST_TYPED:
        return _typed_between(text, 0, len(text))
    first_break, last_break = text.find("\n", 0, _END_CHARS), text.rfind("\n\n", len(text) - _END_CHARS)
    found = _typed_between(text, 0, first_break) if first_break > 0 else _typed_between(text, 0, _END_CHARS)[:-1]
    if last_break > 0 and not any(match.end() > last_break for match in NOT_TYPED.finditer(text)):
        found += _typed_between(text, last_break, len(text))
    return found


def clauses(sentence: str) -> list[str]:
    """The parts of a run-on sentence that say something by themselves, or none if it has only one."""
    parts = [part.strip() for part in re.split(r"[,;，；]\s|[，；]| - | – ", sentence)]
    full = [part for part in parts if len(pieces(part)) >= _SHORTEST_CLAUSE]
    return full if 0 < len(full) <= _MOST_CLAUSES and len(parts) > 1 else []


def is_mostly_typed(text: str) -> bool:
    return len(text) <= LONGEST_TYPED


def _typed_between(text: str, start: int, stop: int) -> list[Span]:
    found = []
    for match in NOT_TYPED.finditer(text, start, stop):
        found += _sentences(text, start, match.start())
        start = match.end()
    return found + _sentences(text, start, stop)


def _sentences(text: str, start: int, stop: int) -> list[Span]:
    found = []
    for line in re.compile(r"[^\n]+").finditer(text, start, stop):
        position = line.start()
        for sentence in _split(line[0]):
            position = text.find(sentence, position, stop)
            if position < 0:
                break
            if 1 < len(sentence) <= _LONGEST_SENTENCE:
                found.append((position, position + len(sentence)))
            position += len(sentence)
    return found


def _split(line: str) -> list[str]:
    found: list[list[str]] = []
    for part in sentencex.segment("en", line):  # Its English rules know every script's stops.
        if found and _goes_on(found[-1][-1], part):
            found[-1].append(part)
        else:
            found.append([part])
    return ["".join(parts).strip() for parts in found]


def _goes_on(before: str, after: str) -> bool:
    """Whether the dot between two parts belongs to a path or a name, as in `./ship.sh`, `.NET` and `git add . then`."""
    return before.endswith(".") or (before.endswith((" . ", " .. ")) and after[:1].islower())
