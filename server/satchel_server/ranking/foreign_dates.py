"""Puts the dates of other languages into English, for `dates` to read."""

import re
import runpy
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from satchel.text import fold, written_words
from satchel_server.index.language import has_english_words, latin_scores, scripts
from satchel_server.index.lexicon import MONTHS, WEEKDAYS
from satchel_server.ranking.date_grammars import GRAMMARS

_UNITS = ("day", "week", "month", "year")
_UNSPACED = ("zh", "ja")
_LETTER = r"[\w\u0900-\u0963]"  # The vowel signs of Hindi are not in \w.
_HAN_DIGITS = "一二三四五六七八九"
_HAN_NUMBER = f"[二三]?十[{_HAN_DIGITS}]?|[{_HAN_DIGITS}]"
_NAMED_DAYS = {("day", -1): "yesterday", ("day", 0): "today", ("day", 1): "tomorrow"}
_WHICH = {-1: "last", 0: "this", 1: "next"}
_DAY_FIRST = re.compile(r"(?<![\w./])(?P<day>\d\d?)([./])(?P<month>\d\d?)\2(?P<year>(?:19|20)\d\d)(?![./]?[0-9a-z])")
_YEAR_FIRST = re.compile(r"(?<![a-z\d./])(?P<year>20\d\d)([./]) ?(?P<month>\d\d?)\2 ?(?P<day>\d\d?)(?![./]?[0-9a-z])")
# Hindi has one word for yesterday and tomorrow, and one for the days beyond them. The verb tells which is meant.
_HINDI_DAYS = {"कल": ("yesterday", "tomorrow"), "परसों": ("2 days ago", "in 2 days")}
_HINDI_PAST = r"(?:था|थी|थे|थीं|[^ ]*या|गई|गए|हुआ|हुई|मैंने|हमने|ने)"
_HINDI_FUTURE = r"(?:[^ ]*[ेएंँ]ग[ाीे]|न[ाीे] ह(?:ै|ैं)|[^ ]+न[ाीे] ह(?:ै|ैं))"
_HINDI_PRESENT = ("है", "हैं", "हूं", "हूँ")
_HINDI_WHAT = "क्या"  # It ends like a verb in the past.
_SENTENCE_CHARS = 200
_SCORE_MARGIN = 0.5  # A few words may be Spanish as well as Portuguese.


@dataclass(frozen=True)
class _Phrase:
    start: int
    end: int
    english: str | None  # None for what only looks like a date.


def in_english(text: str) -> str:
    """`text` folded, with each date of another language replaced by an English one between spaces."""
    folded = fold(text)
    words = written_words(folded)
    languages = _likely_languages(text, folded, words)
    if not languages and has_english_words(words):
        return folded

    plain = folded.replace("’", "'")
    found = list(_numeric_dates(plain, is_foreign=bool(languages)))
    for language in languages:
        found += _finder_for(language).phrases(plain)
    return _with_replacements(folded, found)


def _likely_languages(text: str, folded: str, words: list[str]) -> list[str]:
    """Those with a grammar in which `text` may be written, the likeliest first."""
    scores = latin_scores(text, words)
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    likely = [language for language in ranked if scores[language] >= scores[ranked[0]] - _SCORE_MARGIN]
    languages = [language for language in (*likely, *scripts(folded)) if language in GRAMMARS]
    if "zh" in languages:  # A few words of Japanese may have no kana.
        languages.append("ja")
    return languages


def _with_replacements(folded: str, phrases: list[_Phrase]) -> str:
    """Of phrases that overlap, the earliest is taken, and then the longest. A false date keeps its words."""
    pieces, position = [], 0
    for phrase in sorted(phrases, key=lambda phrase: (phrase.start, -phrase.end)):
        if phrase.start >= position:
            replacement = f" {phrase.english} " if phrase.english else folded[phrase.start : phrase.end]
            pieces += [folded[position : phrase.start], replacement]
            position = phrase.end
    return "".join(pieces) + folded[position:]


def _numeric_dates(folded: str, *, is_foreign: bool) -> Iterator[_Phrase]:
    for match in (*_DAY_FIRST.finditer(folded), *_YEAR_FIRST.finditer(folded)):
        day, month = int(match["day"]), int(match["month"])
        # In English, 4/5/2027 may be in April, and 2027.1.14 is a version.
        is_clear = is_foreign or (match.re is _DAY_FIRST and "." in match[0])
        if is_clear and 1 <= day <= 31 and 1 <= month <= 12:
            yield _Phrase(*match.span(), f"{day} {MONTHS[month - 1]} {int(match['year'])}")


class _PhraseFinder:
    """Finds the date phrases of one language."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._grammar = grammar = GRAMMARS[language]
        data = _dateparser_data(language)
        self._spellings = {name: self._spellings_of(name, data) for name in (*_UNITS, "weekend", *WEEKDAYS, *MONTHS)}
        self._which_words = {"last": grammar.last, "this": grammar.this, "next": grammar.next}
        self._numbers = {str(number): word for number, word in enumerate(grammar.numbers.split(), 1)}

        self._fixed: list[tuple[re.Pattern[str], str | None]] = []
        if grammar.no_date:
            self._fixed.append((self._compile(grammar.no_date, suffix=""), None))
        for english, phrase in (*grammar.fixed.items(), *_relative_phrases(data)):
            self._fixed.append((self._compile(phrase, grammar.suffix), english))
        directions = ((-1, grammar.ago), (1, grammar.ahead), (0, grammar.dates))
        self._patterns = [
            (self._compile(self._with_parts(phrase), grammar.suffix), direction)
            for direction, phrases in directions
            for phrase in phrases
        ]

    def phrases(self, folded: str) -> Iterator[_Phrase]:
        """Every reading, overlapping or not. Of two that cover the same words, the better comes first."""
        if self._language == "hi":
            yield from _hindi_days(folded)
        for pattern, english in self._fixed:
            for match in pattern.finditer(folded):
                yield _Phrase(*match.span(), english)
        for pattern, direction in self._patterns:
            for match in pattern.finditer(folded):
                parts = {name: value for name, value in match.groupdict().items() if value}
                yield _Phrase(*match.span(), self._english(parts, direction))

    def _english(self, parts: dict[str, str], direction: int) -> str | None:
        """`direction` is -1 for a time ago, 1 for a time ahead, and 0 for any other date."""
        if direction:
            count = self._number(parts.get("count", "1"))
            return _from_now(self._name(parts["unit"], _UNITS), direction * count)
        if "span" in parts:
            span = self._name(parts["span"], ("weekend", "week", "month", "year", *WEEKDAYS))
            which = next(step for step, words in self._which_words.items() if _is_spelled(parts["which"], words))
            return span if which == "this" and span in WEEKDAYS else f"{which} {span}"
        if "weekday" in parts:
            return self._name(parts["weekday"], WEEKDAYS)
        month = self._name(parts["month"], MONTHS)
        year = f" {int(parts['year'])}" if "year" in parts else ""
        if "day" not in parts:
            return f"in {month}{year}"
        day = self._number(parts["day"])
        return f"{day} {month}{year}" if 1 <= day <= 31 else None

    def _name(self, written: str, names: Sequence[str]) -> str:
        """The one of these English names that `written` spells."""
        return next(name for name in names if _is_spelled(written, self._spellings[name]))

    def _number(self, written: str) -> int:
        if written.isdecimal():
            return int(written)
        if "十" in written:
            tens, _, ones = written.partition("十")
            return 10 * (self._number(tens) if tens else 1) + (self._number(ones) if ones else 0)
        return next(int(number) for number, words in self._numbers.items() if _is_spelled(written, words))

    def _spellings_of(self, name: str, data: dict[str, Any]) -> str:
        """The ways to write a month, a weekday or a unit, less abbreviations: most of those are also words."""
        forms = {fold(form) for form in data.get(name, ())}
        if name in _UNITS:
            forms = {form for form in forms if len(form) > 1 or not form.isascii()}
        elif self._language in (*_UNSPACED, "ko"):
            forms = {form for form in forms if len(form) > 1 and "(" not in form}
            forms |= {f"0{form}" for form in forms if re.match(r"\d\D", form)}
            if self._language == "zh":
                forms |= {form.replace("周", "週").replace("礼", "禮") for form in forms}
        else:
            longest = max(map(len, forms), default=0)
            forms = {form for form in forms if len(form) > 3 or len(form) == longest}
        if (self._language, name) == ("id", "sunday"):  # "Minggu" alone is a week.
            forms = set()
        spellings = [re.escape(form) for form in sorted(forms, key=lambda form: (-len(form), form))]
        extra = self._grammar.words.get(name)
        if extra and self._language == "ja":  # Its extra forms are the beginnings of the full ones.
            return "|".join([*spellings, extra])
        return "|".join([extra, *spellings] if extra else spellings)

    def _with_parts(self, phrase: str) -> str:
        """`phrase` with a named group in the place of each <part>."""

        def any_of(*names: str) -> str:
            return "|".join(self._spellings[name] for name in names)

        han_number = f"{_HAN_NUMBER}|" if self._language in _UNSPACED else ""
        parts = {
            "count": rf"\d\d?|{han_number}{'|'.join(self._numbers.values())}",
            "unit": any_of(*_UNITS),
            "which": "|".join(self._which_words.values()),
            "span": any_of("weekend", *WEEKDAYS, "week", "month", "year"),
            "weekday": any_of(*WEEKDAYS),
            "day": rf"{han_number}\d\d?",
            "month": any_of(*reversed(MONTHS)),  # "Thang muoi hai" begins with "thang muoi".
            "year": r"\d{4}",
        }
        return re.sub(r"<(\w+)>", lambda part: f"(?P<{part[1]}>{parts[part[1]]})", phrase)

    def _compile(self, phrase: str, suffix: str) -> re.Pattern[str]:
        """A pattern for `phrase` as whole words. Where words have no spaces, it only must not begin within a number."""
        phrase = unicodedata.normalize("NFC", phrase)
        if self._language in _UNSPACED:
            return re.compile(rf"(?:(?<![\d十百])|(?![\d十{_HAN_DIGITS}]))(?:{phrase})")
        conjunction = "و?" if self._language == "ar" else ""  # "And" is joined to the next word.
        return re.compile(f"(?<!{_LETTER}){conjunction}(?:{phrase}){suffix}(?!{_LETTER})")


def _is_spelled(written: str, spellings: str) -> bool:
    # A spelling may look ahead at the rest of its phrase, which is not in `written`.
    return bool(re.fullmatch(re.sub(r"\(\?=[^)]*\)", "", spellings), written))


def _from_now(unit: str, count: int) -> str:
    """The English for the day, week, month or year that lies `count` after the present one."""
    if (unit, count) in _NAMED_DAYS:
        return _NAMED_DAYS[unit, count]
    if count in _WHICH:
        return f"{_WHICH[count]} {unit}"
    if count < 0:
        return f"{-count} {unit}s ago"
    return f"in {count} {unit}s"


def _relative_phrases(data: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """dateparser's whole phrases, such as "gestern" under "1 day ago", each with its English."""
    for meaning, forms in data["relative-type"].items():
        match = re.fullmatch(r"(in )?(\d) (day|week|month|year)(?(1)| ago)", meaning)
        spellings = sorted({fold(form) for form in forms} - set(_HINDI_DAYS), key=lambda form: (-len(form), form))
        if match and spellings:
            count = int(match[2]) if match[1] else -int(match[2])
            yield _from_now(match[3], count), "|".join(map(re.escape, spellings))


def _hindi_days(folded: str) -> Iterator[_Phrase]:
    for match in re.finditer(f"(?<!{_LETTER})(?:{'|'.join(_HINDI_DAYS)})(?!{_LETTER})", folded):
        before = re.split("[।.?!]", folded[max(0, match.start() - _SENTENCE_CHARS) : match.start()])[-1]
        after = re.split("[।.?!]", folded[match.end() : match.end() + _SENTENCE_CHARS])[0]
        sentence = " ".join(word for word in written_words(f"{before} {after}") if word != _HINDI_WHAT)
        is_future = re.search(f"(?:^| ){_HINDI_FUTURE}(?: |$)", sentence)
        is_past = re.search(f"(?:^| ){_HINDI_PAST}(?: |$)", sentence)
        past, future = _HINDI_DAYS[match[0]]
        if is_future or (not is_past and sentence.endswith(_HINDI_PRESENT)):
            yield _Phrase(*match.span(), future)
        elif is_past:
            yield _Phrase(*match.span(), past)


@cache
def _finder_for(language: str) -> _PhraseFinder:
    return _PhraseFinder(language)


def _dateparser_data(language: str) -> dict[str, Any]:
    from importlib.metadata import distribution  # Slow to import, and English never needs it.

    # The file is one dictionary. To import it would load all of dateparser first, which takes 13 MB and 0.2 s.
    path = distribution("dateparser").locate_file(f"dateparser/data/date_translation_data/{language}.py")
    data: dict[str, Any] = runpy.run_path(str(path))["info"]
    return data
