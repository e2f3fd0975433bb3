"""The stretches of time that an English text names, on its writer's own calendar."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from satchel_server.index.base import Period
from satchel_server.index.lexicon import MONTHS, WEEKDAYS

Span = tuple[datetime, datetime]

_MAX_PERIODS = 4
_DAY = timedelta(days=1)
_COUNTS = {"a": 1, "one": 1, "two": 2, "a couple of": 2, "three": 3, "a few": 3, "four": 4, "five": 5, "six": 6}
_DAYS = {"yesterday": -1, "last night": -1, "today": 0, "this morning": 0, "tonight": 0, "tomorrow": 1, "tmrw": 1}
_STEPS = {"last": -1, "past": -1, "this": 0, "next": 1}
_COUNT = rf"\d{{1,2}}|{'|'.join(_COUNTS)}"
_MONTH = "|".join(f"{name}|{name[:3]}" for name in MONTHS) + "|sept"
_WEEKDAY = "|".join(WEEKDAYS) + "|tues?|weds|thurs?|fri"
_UNIT = "day|week|month|year"

_RELATIVE = re.compile(
    rf"\b(?:(?P<day>{'|'.join(_DAYS)})"
    rf"|(?P<count>{_COUNT}) (?P<ago>{_UNIT})s? ago"
    rf"|in (?P<ahead_count>{_COUNT}) (?P<ahead>{_UNIT})s?"
    rf"|(?P<which>{'|'.join(_STEPS)}) (?P<unit>weekend|week|month|year|{_WEEKDAY})(?! of\b)"
    rf"|(?P<weekday>{_WEEKDAY})(?!,? (?:the )?\d\d?(?:st|nd|rd|th)? (?:of )?(?:{_MONTH})|,? (?:{_MONTH})\b))\b"
)
_CALENDAR = re.compile(
    r"\b(?P<iso>\d{4}-\d\d-\d\d)\b"
    r"|\b(?:(?P<cue>in|during|of|last|this|next|since|about|from|early|late|mid|by|before|until|for)[ -]"
    r"|(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?"
    rf"(?P<month>{_MONTH})\b(?:\.? (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?P<year>(?:19|20)\d\d)\b)?"
    r"|\b(?:in|during|of) (?P<only_year>(?:19|20)\d\d)\b(?!-)"
    r"|\bthe (?P<ordinal>\d\d?)(?:st|nd|rd|th)\b(?! [a-z])"
)


def periods(folded: str, now: datetime, *, ahead: bool = False) -> list[Period]:
    """A weekday or a month that is named alone is the last such, or with `ahead` the coming one."""
    today = now.replace(hour=0, minute=0, second=0, microsecond=0)
    return list(_periods(folded, today, ahead))[:_MAX_PERIODS]


def _periods(folded: str, today: datetime, ahead: bool) -> Iterator[Period]:
    for match in _RELATIVE.finditer(folded):
        yield Period(*_relative(match, today, ahead), match[0], relative=True)
    for match in _CALENDAR.finditer(folded):
        with suppress(ValueError, OverflowError):  # No such day.
            if span := _on_calendar(match, today, ahead):
                yield Period(*span, match[0], relative=False)


def _relative(match: re.Match[str], today: datetime, ahead: bool) -> Span:
    if match["day"]:
        return _shifted("day", _DAYS[match["day"]], today)
    if match["ago"]:
        return _shifted(match["ago"], -_number(match["count"]), today)
    if match["ahead"]:
        return _shifted(match["ahead"], _number(match["ahead_count"]), today)
    unit, step = match["unit"] or match["weekday"], _STEPS.get(match["which"], 0)
    if unit in ("week", "month", "year"):
        start, end = _shifted(unit, step, today)
        return (today - (end - start), today + _DAY) if match["which"] == "past" else (start, end)
    forwards = step > 0 or (step == 0 and ahead)
    if unit == "weekend":
        this_saturday = today + (5 - today.weekday()) * _DAY
        is_this_weeks = forwards or (step == 0 and today.weekday() >= 5)
        saturday = this_saturday if is_this_weeks else this_saturday - 7 * _DAY
        return saturday, saturday + 2 * _DAY
    weekday = [name[:3] for name in WEEKDAYS].index(unit[:3])
    if forwards:
        return _shifted("day", (weekday - today.weekday() - 1) % 7 + 1, today)
    return _shifted("day", -((today.weekday() - weekday - 1) % 7 + 1), today)


def _number(count: str) -> int:
    return _COUNTS.get(count) or int(count)


def _shifted(unit: str, count: int, today: datetime) -> Span:
    """The whole day, week, month or year that lies `count` after the present one."""
    if unit == "day":
        return today + count * _DAY, today + (count + 1) * _DAY
    if unit == "week":
        monday = today + (7 * count - today.weekday()) * _DAY
        return monday, monday + 7 * _DAY
    if unit == "month":
        return _months(today, today.year, today.month + count, 1)
    return _months(today, today.year + count, 1, 12)


def _on_calendar(match: re.Match[str], today: datetime, ahead: bool) -> Span | None:
    if match["iso"]:
        start = datetime.fromisoformat(match["iso"]).replace(tzinfo=today.tzinfo)
        return (start, start + _DAY) if 1900 <= start.year < 3000 else None
    if match["only_year"]:
        return _months(today, int(match["only_year"]), 1, 12)
    if match["ordinal"]:
        day = int(match["ordinal"])
        months_on = int(day < today.day) if ahead else -int(day > today.day)
        return _one_day(_shifted("month", months_on, today), day)
    day = int(match["before"] or match["after"] or 0)
    if not (day or match["year"] or match["cue"]):  # "May I", "march on"
        return None
    month = [name[:3] for name in MONTHS].index(match["month"][:3]) + 1
    year = int(match["year"]) if match["year"] else _year_of(month, day, match["cue"], today, ahead)
    whole_month = _months(today, year, month, 1)
    return _one_day(whole_month, day) if day else whole_month


def _year_of(month: int, day: int, cue: str | None, today: datetime, ahead: bool) -> int:
    named, present = (month, day or today.day), (today.month, today.day)
    if cue == "last":
        return today.year - (named >= present)
    if cue == "next":
        return today.year + (named <= present)
    return today.year + (named < present) if ahead else today.year - (named > present)


def _one_day(month: Span, day: int) -> Span:
    start = month[0].replace(day=day)
    return start, start + _DAY


def _months(today: datetime, year: int, month: int, count: int) -> Span:
    first = year * 12 + month - 1
    start, end = (today.replace(year=n // 12, month=n % 12 + 1, day=1) for n in (first, first + count))
    return start, end
