"""Which ids a short id stands for. The service and the plugin apply this one rule.

A short id is the start of an id. The messages of a turn differ only in the number at their end, so a short id may keep
that number and leave out the middle: `3f2a9c1e-0`.
"""

import re
from collections.abc import Iterable

MOST_MATCHES = 6

_NUMBERED = re.compile(r"(.*[0-9a-f]{4})(-[0-9]+)")


def start_and_number(short_id: str) -> tuple[str, str] | None:
    """The two halves of a short id that may have left out the middle, such as `3f2a9c1e` and `-0`."""
    halves = _NUMBERED.fullmatch(short_id)
    return (halves[1], halves[2]) if halves else None


def matching(short_id: str, ids: Iterable[str]) -> list[str]:
    """Those of `ids` that `short_id` stands for, in order. A whole id stands only for itself."""
    known = set(ids)
    if short_id in known:
        return [short_id]
    found = [each for each in known if each.startswith(short_id)]
    if not found and (halves := start_and_number(short_id)):
        start, number = halves
        found = [each for each in known if each.startswith(start) and each.endswith(number)]
    return sorted(found)
