"""Dates as people type them on a command line. Each stands for a period by Hermes's calendar."""

import re
from argparse import ArgumentTypeError, Namespace, _ActionsContainer
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any, Literal

from satchel_hermes.commands.arguments import not_blank
from satchel_hermes.errors import UsageError

_Unit = Literal["day", "week", "month", "year"]
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
_YEARS = range(1971, 2999)  # Windows knows no earlier time zones.


def add_filters(parser: _ActionsContainer) -> None:
    parser.add_argument("--session", type=not_blank, metavar="ID", help="one chat, by its id in `hermes sessions list`")
    parser.add_argument("--since", type=when, metavar="WHEN", help="from this day, month or time on")
    parser.add_argument("--until", type=when, metavar="WHEN", help="up to and including this day or month")


def filters_of(options: Namespace, zone: tzinfo | None) -> dict[str, Any]:
    """Those of `--session`, `--since` and `--until` that were given, as fields of a search or a listing."""
    since = start_of(options.since, zone) if options.since else None
    until = end_of(options.until, zone) if options.until else None
    if since and until and since >= until:
        raise UsageError("--since must come before --until.")
    given = {"session": options.session, "since": since, "until": until}
    return {name: value for name, value in given.items() if value}


def when(text: str) -> str:
    """The type of an argument that is a date. It is resolved later, once the home's time zone is known."""
    _period(text, None)
    return text


def start_of(text: str, zone: tzinfo | None) -> datetime:
    """For `--since`: the first moment of the period."""
    return _period(text, zone)[0]


def end_of(text: str, zone: tzinfo | None) -> datetime:
    """For `--until`: the moment after the period, so that the day or month named is included."""
    return _period(text, zone)[1]


def _period(text: str, zone: tzinfo | None) -> tuple[datetime, datetime]:
    try:
        start, end = _parse(text.strip(), datetime.now(zone).date())
        if start.year in _YEARS:
            return _placed(start, zone), _placed(end, zone)
    except (ValueError, OverflowError):
        pass
    raise ArgumentTypeError(
        'give a date such as yesterday, monday, "3 days ago", "last week", "2 March", 2026-03 or 2026-03-02T09:30'
    )


def _placed(moment: datetime, zone: tzinfo | None) -> datetime:
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(zone)


def _parse(text: str, today: date) -> tuple[datetime, datetime]:
    """The period's first moment, and the moment after its last. Raises ValueError if `text` names no period."""
    if ":" in text:
        moment = datetime.fromisoformat(text)
        return moment, moment
    words = " ".join(text.lower().replace(",", " ").split())
    day, unit = _counted_back(words, today) or _in_figures(words) or _with_month_name(words, today)
    first, following = _around(day, unit)
    return datetime.combine(first, time()), datetime.combine(following, time())


def _counted_back(words: str, today: date) -> tuple[date, _Unit] | None:
    """As in "yesterday", "last month", "3 days ago", "2w" or "monday", which is the latest one."""
    named: dict[str, tuple[date, _Unit]] = {
        "today": (today, "day"),
        "yesterday": (today - timedelta(days=1), "day"),
        "this week": (today, "week"),
        "last week": (today - timedelta(weeks=1), "week"),
        "this month": (today, "month"),
        "last month": (today.replace(day=1) - timedelta(days=1), "month"),
        "this year": (today, "year"),
        "last year": (date(today.year - 1, 1, 1), "year"),
    }
    if words in named:
        return named[words]
    if words in _WEEKDAYS:
        return today - timedelta(days=(today.weekday() - _WEEKDAYS.index(words)) % 7), "day"
    if ago := re.fullmatch(r"(\d{1,5}) ?(d|days?|w|weeks?)(?: ago)?", words):
        days_each = 7 if ago[2].startswith("w") else 1
        return today - timedelta(days=int(ago[1]) * days_each), "day"
    return None


def _in_figures(words: str) -> tuple[date, _Unit] | None:
    """The year must come first, since 03/02/2026 is in March to some people and in February to others."""
    parts = re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", words)
    if parts is None:
        return None
    year, month, day = parts.groups()
    if day:
        return date(int(year), int(month), int(day)), "day"
    if month:
        return date(int(year), int(month), 1), "month"
    return date(int(year), 1, 1), "year"


def _with_month_name(words: str, today: date) -> tuple[date, _Unit]:
    """As in "march", "2 mar" or "march 2 2026". Without a year, it is the latest one that has begun."""
    parts = re.fullmatch(r"(?:(\d\d?) )?([a-z]{3,})(?: (\d\d?))?(?: (\d{4}))?", words)
    if parts is None or (parts[1] and parts[3]):
        raise ValueError("not a date")
    day_before, name, day_after, year = parts.groups()
    month = next((number for number, whole in enumerate(_MONTHS, 1) if whole.startswith(name)), None)
    if month is None:
        raise ValueError("not a month")
    day = day_before or day_after
    day_of_month = int(day or 1)
    has_begun = (month, day_of_month) <= (today.month, today.day)
    latest_year = today.year if has_begun else today.year - 1
    return date(int(year or latest_year), month, day_of_month), "day" if day else "month"


def _around(day: date, unit: _Unit) -> tuple[date, date]:
    """The first day of the week, month or year that holds `day`, and the first of the next."""
    if unit == "day":
        return day, day + timedelta(days=1)
    if unit == "week":
        monday = day - timedelta(days=day.weekday())
        return monday, monday + timedelta(weeks=1)
    if unit == "month":
        first = day.replace(day=1)
        return first, (first + timedelta(days=31)).replace(day=1)
    return date(day.year, 1, 1), date(day.year + 1, 1, 1)
