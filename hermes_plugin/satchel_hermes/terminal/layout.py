"""Text as a terminal shows it: the passage that matched, wrapped at words, with what matched highlighted."""

import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Iterator, Set

from satchel.text import is_unspaced, keywords, written_words

_HIGHLIGHT = "\x1b[1;33m"
_PLAIN = "\x1b[0m"
_NARROWEST = 20
_CONTEXT_CHARS = 80  # How much is shown on each side of the words that matched.
_MOST_STARTS = 200


def is_terminal() -> bool:
    """Whether a person reads the results. A program gets whole ids, and lines as they were written."""
    return bool(sys.stdout and sys.stdout.isatty())


def columns() -> int:
    return max(_NARROWEST, shutil.get_terminal_size().columns)


def passage(text: str, wanted: Set[str], most: int) -> str:
    """About `most` characters of `text`, from where the most of the `wanted` keywords stand together."""
    if len(text) <= most:
        return text
    hits = list(_hits(text, wanted))

    def variety(start: int) -> int:
        last = start + most - _CONTEXT_CHARS
        return len({keyword for begin, _, keyword in hits if start <= begin <= last})

    starts = [0, *(max(0, begin - _CONTEXT_CHARS) for begin, _, _ in hits[:: len(hits) // _MOST_STARTS + 1])]
    start = min(max(starts, key=variety), len(text) - most)
    end = start + most
    shown = text[start:end]
    if start:
        shown = "…" + re.sub(r"^\S{0,30}\s+", "", shown)
    if end < len(text):
        shown = (shown if text[end].isspace() else re.sub(r"\s+\S{0,30}$", "", shown)) + "…"
    return shown


def wrapped(text: str, width: int) -> list[str]:
    """The lines of `text`, broken at spaces to fit `width` columns. Only a word that is wider than a line is cut."""
    lines = []
    for paragraph in text.expandtabs(4).split("\n"):
        line, used = "", 0
        for word in re.findall(r" *[^ ]+", paragraph):
            if line and used + _width(word) > width >= _width(word.lstrip(" ")):
                lines.append(line)
                line, used, word = "", 0, word.lstrip(" ")
            for character in word:
                if used + _width(character) > width:
                    lines.append(line.rstrip(" "))
                    line, used = "", 0
                line += character
                used += _width(character)
        lines.append(line)
    return lines


def hanging(line: str, width: int, indent: str) -> list[str]:
    """As `wrapped`, for one line, with `indent` before what does not fit on the first."""
    first = wrapped(line, width)[0]
    rest = line.expandtabs(4).removeprefix(first).strip(" ")
    if not rest:
        return [first]
    return [first, *(indent + each for each in wrapped(rest, width - len(indent)))]


def highlighted(line: str, wanted: Set[str]) -> str:
    """`line` with the words that have a `wanted` keyword in colour, where the terminal shows colour."""
    if not _has_colour():
        return line
    parts, done = [], 0
    for begin, end, _ in _hits(line, wanted):
        begin = max(begin, done)  # Pairs of characters overlap.
        parts += [line[done:begin], _HIGHLIGHT, line[begin:end], _PLAIN]
        done = max(end, done)
    return "".join([*parts, line[done:]]).replace(_PLAIN + _HIGHLIGHT, "")


def _hits(text: str, wanted: Set[str]) -> Iterator[tuple[int, int, str]]:
    """Where each of the `wanted` keywords begins and ends in `text`, in order."""
    end = 0
    for word in written_words(text) if wanted else ():
        begin = text.index(word, end)
        end = begin + len(word)
        if is_unspaced(word):
            spans = [(start, min(end, start + size)) for start in range(begin, end) for size in (1, 2)]
        else:
            spans = [(begin, end)]
        for start, stop in spans:
            for keyword in keywords(text[start:stop]) & wanted:
                yield start, stop, keyword


def _width(text: str) -> int:
    """How many columns `text` takes: two for a Chinese character or an emoji, and none for an accent."""
    if text.isascii():
        return len(text)
    spacing = [character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf")]
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in spacing)


def _has_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    return sys.platform != "win32" or "WT_SESSION" in os.environ  # The old console prints the codes themselves.
