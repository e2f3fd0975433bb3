"""Dates as people type them on a command line. Each stands for a period by Hermes's calendar."""

import re
from argparse import ArgumentTypeError, Namespace, _ActionsContainer
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from satchel_hermes.commands.arguments import not_blank
from satchel_hermes.errors import UsageError

_DAYS_AGO = {"today": 0, "yesterday": 1}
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
    raise ArgumentTypeError("give a date such as yesterday, 2026, 2026-03, 2026-03-02 or 2026-03-02T09:30")


def _placed(moment: datetime, zone: tzinfo | None) -> datetime:
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(zone)


def _parse(text: str, today: date) -> tuple[datetime, datetime]:
    if text.lower() in _DAYS_AGO:
        return _day(today - timedelta(days=_DAYS_AGO[text.lower()]))
    parts = re.fullmatch(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", text)
    if parts is None:
        if ":" not in text:
            raise ValueError("not a time of day")
        moment = datetime.fromisoformat(text)
        return moment, moment
    year, month, day = parts.groups()
    first = date(int(year), int(month or 1), int(day or 1))
    if day:
        return _day(first)
    following = (first + timedelta(days=31)).replace(day=1) if month else first.replace(year=first.year + 1)
    return _midnight(first), _midnight(following)


def _day(day: date) -> tuple[datetime, datetime]:
    return _midnight(day), _midnight(day + timedelta(days=1))


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time())
