"""What gets an account back: a wallet's seed phrase, and lists of recovery codes."""

from collections.abc import Iterator

from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.secrets import values
from satchel_hermes.screen.secrets.labels import Kind, Label
from satchel_hermes.screen.secrets.values import Look, Span
from satchel_hermes.screen.secrets.vocabulary import FUNCTION_WORDS

_REACH = 160
# Wallets draw 12 to 25 words of three to eight letters, and may show them numbered.
_SEED_WORDS = r"(?a)(?<![\w'’])[a-z]{3,8}(?:,?\s{1,12}(?:\d{1,2}[.):]? {0,2})?[a-z]{3,8}(?![\w'’])){11,40}"
_EXACT_SEED = r"(?:[a-z]{3,8} ){11}(?:(?:[a-z]{3,8} ){12})?[a-z]{3,8}\s*"
_SAFEKEEPING = r"(?i)^$|safe|save|keep|remember|store|import|backup|down|phrase"
_FEWEST_SEED_WORDS = 12
_LONGEST_SEED = 1000
_CODE = r"(?a)(?<![\w/.-])(?:\d{4,5} \d{4,5}(?: \d{4})?|[A-Za-z\d]{2,8}(?:-[A-Za-z\d]{3,8}){1,9}|[A-Za-z\d]{6,32})\b"
_BETWEEN_CODES = r"(?:[\s,;|*•`\"'/-]|\d{1,2}[.)]|\band\b|[、，]){1,24}"


def find(text: str, labels: list[Label]) -> Iterator[Span]:
    covered = 0
    for label in labels:
        if label.end < covered:
            continue
        if label.kind is Kind.SEED_PHRASE or "phrase" in label.word:
            spans = list(_seed_phrase(text, label.end))
        elif label.kind is Kind.RECOVERY_CODE:
            spans = list(_codes(text, label.end))
        else:
            continue
        covered = spans[-1][1] if spans else covered
        yield from spans


def _seed_phrase(text: str, start: int) -> Iterator[Span]:
    """A dozen or more short words in a row, soon after `start`, with none of those that hold a sentence together."""
    for match in compiled(_SEED_WORDS).finditer(text, start, start + _LONGEST_SEED):
        if match.start() > start + _REACH:
            return
        runs: list[list[Span]] = [[]]
        for word in compiled("[a-z]+").finditer(text, *match.span()):
            if word[0] in FUNCTION_WORDS:
                runs.append([])
            else:
                runs[-1].append(word.span())
        longest = max(runs, key=len)
        if len(longest) >= _FEWEST_SEED_WORDS and _are_uninflected([text[begin:end] for begin, end in longest]):
            yield longest[0][0], longest[-1][1]


def lone_seed_phrases(text: str) -> Iterator[Span]:
    """Without a label, a phrase must fill a line or be handed over, and have exactly 12 or 24 words."""
    start = 0
    for line in text.split("\n"):
        lead, _, phrase = line.rpartition(": ")
        if phrase.islower() and compiled(_EXACT_SEED).fullmatch(phrase) and compiled(_SAFEKEEPING).search(lead):
            words = phrase.split()
            if FUNCTION_WORDS.isdisjoint(words) and _are_uninflected(words) and _seldom_repeat(words):
                yield start + len(line) - len(phrase), start + len(line.rstrip())
        start += len(line) + 1


def _are_uninflected(words: list[str]) -> bool:
    """Wallets' words are nearly all in their plain form, unlike those of a shopping list."""
    inflected = [word for word in words if compiled(r"[^sui]s$|[^e]ed$").search(word)]
    return len(inflected) <= len(words) // 8


def _seldom_repeat(words: list[str]) -> bool:
    """Wallets draw from 2,048 words, so only one phrase in 2,000 repeats more than one word in twelve."""
    return len(words) - len(set(words)) <= len(words) // _FEWEST_SEED_WORDS


def _codes(text: str, start: int) -> Iterator[Span]:
    """The first code soon after `start`, and those that are listed with it."""
    candidates = compiled(_CODE).finditer(text, start, start + _REACH)
    first = next((match for match in candidates if _is_code(match[0])), None)
    code = first and compiled(_CODE).match(text, first.start())
    while first and code and (_is_code(code[0]) or ("-" in code[0] and len(code[0]) == len(first[0]))):
        yield code.span()
        gap = compiled(_BETWEEN_CODES).match(text, code.end())
        code = gap and compiled(_CODE).match(text, gap.end())


def _is_code(written: str) -> bool:
    if len(written) < 8 or compiled(r"(?:19|20)\d\d[ -](?:19|20)\d\d|[A-Z]{2,4}-?\d+").fullmatch(written):
        return False
    if compiled(r"\d").search(written):
        return values.look_of(written) > Look.WORD
    groups = written.split("-")
    return len(groups) > 1 and len(set(map(len, groups))) == 1 and bool(compiled("(?i)[^aeiouy-]{4}").search(written))
