"""Plain-text helpers that need no model."""

import re
import unicodedata

IDEOGRAPHIC = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = f"([{IDEOGRAPHIC}]+)|[^\\W_{IDEOGRAPHIC}]+"  # Slow to compile, so that is left to its first use.
_ASCII_WORDS = "".join(c.lower() if c.isalnum() else " " for c in map(chr, range(128)))
_ACCENT = re.compile("[\u0300-\u036f]")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$")
_INITIAL = re.compile(r"(?<=\w )[A-HJ-Z]\b")
_FUNCTION_WORDS = """
    a about again all also am an and any are as at be been but by can could d did do does doing for from had has have
    he her here hers him his how i if in into is it its just ll m me mine my of on one or our ours please re s she
    should so some t than that the their them then there these they this those to us ve was we were what when where
    which who whom whose why will with would you your yours
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())


def split(text: str, limit: int) -> list[str]:
    """Cut `text` into non-blank parts of at most `limit` characters, at the widest gap near each end."""
    parts = []
    start = 0
    while len(text) - start > limit:
        gaps = (text.rfind(gap, start + limit // 2, start + limit) for gap in ("\n\n", "\n", " "))
        end = next((gap + 1 for gap in gaps if gap >= 0), start + limit)
        parts.append(text[start:end])
        start = end
    return [part for part in (*parts, text[start:]) if part.strip()]


def fold(text: str) -> str:
    """`text` without case or accents. Each of its words and keywords is a substring of this."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return text.casefold()


def words(text: str) -> list[str]:
    """The words of `text` without case or accents. Scripts that write no spaces give overlapping pairs."""
    if text.isascii():
        return text.translate(_ASCII_WORDS).split()
    found: list[str] = []
    for match in re.finditer(_WORD, fold(text)):
        if run := match[1]:
            found += (run[i : i + 2] for i in range(max(1, len(run) - 1)))
        else:
            found.append(match[0])
    return found


def keywords(text: str) -> set[str]:
    """What `text` is about: its words, less function words and English endings."""
    return {_ENDING.sub("", word) if word[-1] in "degs" else word for word in set(words(text)) - STOP_WORDS}


def initials(text: str) -> set[str]:
    """The lone capitals that tell "plan A" from "plan D", and that are otherwise taken for function words."""
    return set(_INITIAL.findall(text))
