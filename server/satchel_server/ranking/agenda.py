"""Highlights that are asked for as a whole: what is open or coming, and what is known of the user."""

from collections.abc import Collection, Sequence
from datetime import datetime
from functools import partial

import numpy as np

from satchel_server.index.base import Floats, Period
from satchel_server.ranking.notes import Note, Notes
from satchel_server.store.base import Store
from satchel_server.store.highlight_set import SURE, HighlightSet
from satchel_server.store.sql.rows import spans_of, to_micros

_DAY = 86_400 * 10**6
_OVERDUE_DAYS = 21  # After this, a todo with a date is taken to have been dealt with.
_UNDATED_DAYS = 180
_LIKELY = 0.35
_MOST = 40
_MOST_CONSIDERED = 300
_END_OF_TIME = 2**62


def may_be_open(
    store: Store, account: int, spaces: Collection[str], now: datetime, periods: Sequence[Period] = ()
) -> list[int]:
    """The memories with the latest todos and with what falls due next, or only with what is due in the periods."""
    if periods:
        return store.highlights.due(account, spaces, spans_of(periods), _MOST_CONSIDERED)
    today = to_micros(now)
    spans = [(today - _OVERDUE_DAYS * _DAY, today), (today, _END_OF_TIME)]
    todos = store.highlights.newest(account, spaces, ["todo"], least_confidence=_LIKELY, limit=_MOST_CONSIDERED)
    return todos + store.highlights.due(account, spaces, spans, _MOST_CONSIDERED)


def may_be_known(
    store: Store, account: int, spaces: Collection[str], limit: int, *, only_always: bool = False
) -> list[int]:
    """The memories with the latest rules and facts, and with the latest that bear on nearly every chat."""
    newest = partial(store.highlights.newest, account, spaces, ["rule", "fact"], least_confidence=SURE, limit=limit)
    if only_always:
        return newest(always=True)
    return newest(always=True) + newest()


def open_rows(highlights: HighlightSet, now: datetime, least_confidence: float) -> list[int]:
    """Todos that are not long overdue, and events that are still to come."""
    today, due = to_micros(now), highlights.due
    todos = np.where(due > 0, due > today - _OVERDUE_DAYS * _DAY, highlights.said_at > today - _UNDATED_DAYS * _DAY)
    is_open = (highlights.having("todo") & todos) | (highlights.having("event") & (due > today))
    is_open &= highlights.standing & (highlights.confidence >= least_confidence)
    return list(np.flatnonzero(is_open).tolist())


def agenda(
    notes: Notes, highlights: HighlightSet, relevance: Floats, now: datetime, periods: Sequence[Period]
) -> list[Note]:
    """Notes for the open todos and events, the likeliest first. With `periods`, only those that fall due then."""
    rows = open_rows(highlights, now, _LIKELY)
    spans = spans_of(periods)
    within = [row for row in rows if any(start <= highlights.due[row] < end for start, end in spans)]
    rows = sorted(within if periods else rows, key=lambda row: -(highlights.confidence[row] + relevance[row]))[:_MOST]
    quoted = notes.quoting(rows)
    for row, note in quoted.items():
        note.due = highlights.due.item(row)
    return list(quoted.values())


def portrait(notes: Notes, highlights: HighlightSet) -> list[Note]:
    """The surest rules and facts, for "What do you know about me?"."""
    rows = np.flatnonzero(highlights.current & highlights.having("rule", "fact"))
    rows = rows[np.argsort(-(highlights.confidence + highlights.always)[rows])[:_MOST]]
    return list(notes.quoting(rows.tolist(), in_context=False).values())
