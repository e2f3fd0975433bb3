"""What a word is, in every script. Search, forgetting and the match against queued writes all start from here.

A word is a run of letters, digits and the marks that belong to them. Where a script has no spaces, a run of that one
script stands for the words in it.
"""

import re
import unicodedata
from functools import cache, lru_cache

HAN = "\u3400-\u9fff\u3005\U00020000-\U0003ffff"
KATAKANA = "\u30a1-\u30fa\u30fc"
HIRAGANA = "\u3041-\u3096"
HANGUL = "\uac00-\ud7af"  # Korean has spaces, but writes its particles without one.
SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer.

_UNSPACED = (HAN, KATAKANA, HIRAGANA, HANGUL, SOUTHEAST_ASIAN)
# Accents, the optional vowels of Hebrew and Arabic, and invisible joiners. The breve of "й" makes another letter.
_OPTIONAL_MARK = re.compile(
    "(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u0640\u064b-\u065f\u0670"
    "\xad\u200c\u200d\u2060\ufe00-\ufe0f]"
)
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})
_KOREAN_ENDING = (
    "(?<=.)(?:입니다|입니까|습니다|합니다|이에요|인가요|예요|에서|에게|으로|이야|이다|[은는이가을를의에도와과로요])$"
)
_ENGLISH_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$")
_INITIAL = re.compile(r"[A-HJ-Z](?<=\w .)\b")  # Beginning with the letter makes the search quick.
_FUNCTION_WORDS = """
    a about again all also am an and any are as at be been but by can could d did do does doing for from had has have
    he her here hers him his how i if in into is it its just ll m me mine my of on one or our ours please re s she
    should so some t than that the their them then there these they this those to us ve was we were what when where
    which who whom whose why will with would you your yours
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())


class _Separators(dict[int, str]):
    """A table for `str.translate` that turns every character that is no part of a word into a space."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        self[code] = character if unicodedata.category(character)[0] in "LMN" else " "
        return self[code]


_SEPARATORS = _Separators()


def fold(text: str) -> str:
    """`text` without case, accents or full-width forms."""
    if text.isascii():
        return text.lower()
    plain = _OPTIONAL_MARK.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", plain).translate(_PLAIN_LETTERS)


def written_words(text: str) -> list[str]:
    """The words of `text` as they are written, in order."""
    spaced = text.translate(_SEPARATORS)
    if spaced.isascii():
        return spaced.split()
    return _unspaced_run().sub(r" \g<0> ", spaced).split()


def words(text: str) -> list[str]:
    """The folded words of `text`, in order."""
    return written_words(fold(text))


def is_unspaced(word: str) -> bool:
    """Whether `word` is a run of a script without spaces, and so may hold several words."""
    return not word.isascii() and bool(_unspaced_run().match(word))


def without_korean_ending(word: str) -> str:
    return re.sub(_KOREAN_ENDING, "", word)


def pieces(text: str) -> list[str]:
    """The words of `text`, with each unspaced run cut into overlapping pairs of characters, as any may be a word."""
    if text.isascii():
        return words(text)
    found = []
    for word in words(text):
        if is_unspaced(word) and len(word) > 2:
            found += [word[start : start + 2] for start in range(len(word) - 1)]
        else:
            found.append(word)
    return found


def keywords(text: str) -> set[str]:
    """Roughly what `text` is about: its pieces, less function words and English endings. Too loose to erase by."""
    return set(keywords_in_order(text))


def keywords_in_order(text: str) -> list[str]:
    """Each of the `keywords`, in the order in which they first appear."""
    return [_without_ending(word) for word in dict.fromkeys(pieces(text)) if word not in STOP_WORDS]


def initials(text: str) -> set[str]:
    """The lone capitals that tell "plan A" from "plan D", and that are otherwise taken for function words."""
    return set(_INITIAL.findall(text))


def swaps_words(text: str, other: str) -> bool:
    """Whether two texts differ only in which of two words stands where: "Ana owes Bo", and "Bo owes Ana"."""
    first, second = ([word for word in pieces(each) if word not in STOP_WORDS] for each in (text, other))
    return first != second and sorted(first) == sorted(second)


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


@lru_cache(maxsize=4096)
def _without_ending(word: str) -> str:
    ending = word[-1] in "degs" and _ENGLISH_ENDING.search(word, len(word) - 3)
    return word[: ending.start()] if ending else word


@cache
def _unspaced_run() -> re.Pattern[str]:
    # Slow to compile, so that is left to the first text that needs it.
    return re.compile("|".join(f"[{script}]+" for script in _UNSPACED))
