"""The stretches of time that an English question names, on the asker's own calendar."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from satchel_server.index.base import Period
from satchel_server.index.lexicon import MONTHS, WEEKDAYS

_MAX_PERIODS = 4
_DAY = timedelta(days=1)
_COUNTS = {"a": 1, "one": 1, "two": 2, "a couple of": 2, "three": 3, "a few": 3, "four": 4, "five": 5, "six": 6}
_MONTH = "|".join(f"{name}|{name[:3]}" for name in MONTHS) + "|sept"
_UNIT = "day|week|month|year"

_RELATIVE = re.compile(
    rf"\b(?:(?P<day>yesterday|last night|today|this morning)"
    rf"|(?P<count>\d{{1,2}}|{'|'.join(_COUNTS)}) (?P<ago>{_UNIT})s? ago"
    rf"|(?P<which>last|this|past) (?P<unit>weekend|week|month|year|{'|'.join(WEEKDAYS)})(?! of\b))\b"
)
_CALENDAR = re.compile(
    r"\b(?P<iso>\d{4}-\d\d-\d\d)\b"
    r"|\b(?:(?P<cue>in|during|of|last|this|since|about|from|early|late|mid)[ -]"
    r"|(?P<before>\d\d?)(?:st|nd|rd|th)? (?:of )?)?"
    rf"(?P<month>{_MONTH})\b(?:\.? (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?P<year>(?:19|20)\d\d)\b)?"
    r"|\b(?:in|during|of) (?P<only_year>(?:19|20)\d\d)\b(?!-)"
)


def periods(folded: str, now: datetime) -> list[Period]:
    return list(_periods(folded, now.replace(hour=0, minute=0, second=0, microsecond=0)))[:_MAX_PERIODS]


def _periods(folded: str, today: datetime) -> Iterator[Period]:
    for match in _RELATIVE.finditer(folded):
        yield Period(*_relative(match, today), match[0], relative=True)
    for match in _CALENDAR.finditer(folded):
        with suppress(ValueError, OverflowError):  # No such day.
            if span := _on_calendar(match, today):
                yield Period(*span, match[0], relative=False)


def _relative(match: re.Match[str], today: datetime) -> tuple[datetime, datetime]:
    if match["day"]:
        return _back("day", match["day"] in ("yesterday", "last night"), today)
    if match["ago"]:
        return _back(match["ago"], _COUNTS.get(match["count"]) or int(match["count"]), today)
    unit = match["unit"]
    if unit == "weekend":
        sunday = today - (today.weekday() + 1) * _DAY
        if match["which"] == "this" and today.weekday() >= 5:
            sunday += 7 * _DAY
        return sunday - _DAY, sunday + _DAY
    if unit in WEEKDAYS:
        return _back("day", (today.weekday() - WEEKDAYS.index(unit) - 1) % 7 + 1, today)
    start, end = _back(unit, match["which"] != "this", today)
    return (today - (end - start), today + _DAY) if match["which"] == "past" else (start, end)


def _back(unit: str, count: int, today: datetime) -> tuple[datetime, datetime]:
    """The whole day, week, month or year that lies `count` before the present one."""
    if unit == "day":
        return today - count * _DAY, today - (count - 1) * _DAY
    if unit == "week":
        monday = today - (today.weekday() + 7 * count) * _DAY
        return monday, monday + 7 * _DAY
    if unit == "month":
        return _months(today, today.year, today.month - count, 1)
    return _months(today, today.year - count, 1, 12)


def _on_calendar(match: re.Match[str], today: datetime) -> tuple[datetime, datetime] | None:
    if match["iso"]:
        start = datetime.fromisoformat(match["iso"]).replace(tzinfo=today.tzinfo)
        return (start, start + _DAY) if 1900 <= start.year < 3000 else None
    if match["only_year"]:
        return _months(today, int(match["only_year"]), 1, 12)
    day = match["before"] or match["after"]
    if not (day or match["year"] or match["cue"]):  # "May I", "march on"
        return None
    month = [name[:3] for name in MONTHS].index(match["month"][:3]) + 1
    still_to_come = (month, int(day or 1)) > (today.month, today.day) or (match["cue"], month) == ("last", today.month)
    start, end = _months(today, int(match["year"] or today.year - still_to_come), month, 1)
    return (start.replace(day=int(day)), start.replace(day=int(day)) + _DAY) if day else (start, end)


def _months(today: datetime, year: int, month: int, count: int) -> tuple[datetime, datetime]:
    first = year * 12 + month - 1
    start, end = (today.replace(year=n // 12, month=n % 12 + 1, day=1) for n in (first, first + count))
    return start, end
