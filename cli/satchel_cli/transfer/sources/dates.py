"""Dates as authors and other programs write them. 01/02/2024 has two readings, and so is not read."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time
from decimal import Decimal

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH_NAME = (
    "(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_WRITTEN = [
    re.compile(rf"(?i)(?<![a-z\d]){pattern}(?!\d)")
    for pattern in (
        rf"{_YEAR}[-_./ 年](?P<month>\d\d?)[-_./ 月](?P<day>\d\d?)",
        rf"{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4}}|\d{{6}})?",
        rf"{_MONTH_NAME} {_DAY},? {_YEAR}",
        rf"{_DAY}\.? {_MONTH_NAME},? {_YEAR}",
        rf"(?P<day>\d\d?)\.(?P<month>\d\d?)\.{_YEAR}",
    )
]
_MILLISECONDS_FROM = 10**11  # As seconds, this would be in the year 5138.


def moment_of(value: object) -> datetime | None:
    """Read an ISO 8601 time, a Unix time or a written day. A time without a zone is UTC."""
    moment = _moment(value)
    return moment if moment and 1900 < moment.year < 2999 else None


def day_in(text: str) -> datetime | None:
    """The first day that is written in `text`."""
    for pattern in _WRITTEN:
        if match := pattern.search(text):
            month = match["month"].lower()
            with suppress(ValueError):
                number = int(month) if month.isdecimal() else _MONTHS.index(month[:3]) + 1
                return noon_of(date(int(match["year"]), number, int(match["day"])))
    return None


def noon_of(day: date) -> datetime:
    """A day stands for its noon, to stay that day everywhere."""
    return datetime.combine(day, time(12), UTC)


def _moment(value: object) -> datetime | None:
    text = str(value).strip()
    if isinstance(value, int | float | Decimal) or re.fullmatch(r"1\d{9}(?:\d{3}|\.\d+)?", text):
        with suppress(ValueError, OverflowError, OSError):
            seconds = float(text) / 1000 if float(text) >= _MILLISECONDS_FROM else float(text)
            return datetime.fromtimestamp(seconds, UTC) if seconds > 0 else None
        return None
    with suppress(ValueError):
        return noon_of(date.fromisoformat(text))
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return day_in(text)
