"""What every chat begins with: pins, the highlights that bear on nearly every chat, and what falls due soon."""

from collections.abc import Collection
from datetime import datetime, timedelta

import numpy as np

from satchel.models import Query
from satchel.visibility import Visibility
from satchel.wire import Brief, BriefRequest
from satchel_server.ranking.agenda import may_be_known, open_rows
from satchel_server.ranking.notes import LABEL_CHARS, Note, Notes, as_matches
from satchel_server.store.base import Store
from satchel_server.store.highlight_set import SURE, HighlightSet
from satchel_server.store.sql.rows import to_micros

_MOST_SAVED = 100
_MOST_HIGHLIGHTS = 40
_SPARE = 6  # How many more notes are read than fit, since a long one may be passed over.
_SOON = timedelta(days=7)
_LATELY = timedelta(days=3)


def brief(store: Store, account: int, request: BriefRequest) -> Brief:
    """Pack the brief. Saved preferences come last, and those that do not fit are still found by recall."""
    saved = store.profile(account, request.spaces, _MOST_SAVED)
    own_spaces = set(request.own_spaces) & set(request.spaces)
    soon = (to_micros(request.now - _LATELY), to_micros(request.now + _SOON) + 1)
    numbers = may_be_known(store, account, own_spaces, _MOST_HIGHLIGHTS, only_always=True)
    numbers += store.highlights.due(account, own_spaces, [soon], 2 * _MOST_HIGHLIGHTS)
    highlights = store.highlights.around(account, request.spaces, [*saved, *numbers])
    notes = Notes(store, highlights, Visibility.of(Query(text="brief", spaces=request.spaces, purpose="recall")))
    whole = [Note(memory, 0, len(memory.text), number=number) for number, memory in saved.items()]
    for note in whole:
        own = highlights.within(note.number, note.start, note.stop)
        note.is_rule = note.memory.space in request.own_spaces and bool(highlights.having("rule")[own].any())
    pins = [note for note in whole if note.memory.pinned]
    always = _always(notes, highlights, request.own_spaces, request.max_chars)
    due = _due_soon(notes, highlights, request.own_spaces, request.now)
    wanted = [*pins, *always, *due, *(note for note in whole if not note.memory.pinned)]
    packed = notes.pack(wanted, request.max_chars, guess=False)
    return Brief(matches=as_matches(packed), pins_left_out=sum(note not in packed for note in pins))


def _always(notes: Notes, highlights: HighlightSet, own_spaces: Collection[str], room: int) -> list[Note]:
    """Notes for the `always` highlights, newest first. Facts go before rules: an allergy outweighs a tone of voice."""
    rows = [
        row
        for row in np.flatnonzero(highlights.current & highlights.always).tolist()
        if highlights.spaces[row] in own_spaces
    ]
    is_rule, said_at = highlights.having("rule").tolist(), highlights.said_at.tolist()
    rows.sort(key=lambda row: (is_rule[row], -said_at[row]))
    within_reach = np.count_nonzero(np.cumsum(highlights.chars[rows] + LABEL_CHARS) <= room) + _SPARE
    quoted = notes.quoting(rows[:within_reach], in_context=False)
    for row, note in quoted.items():
        note.is_rule = is_rule[row]
    return list(quoted.values())


def _due_soon(notes: Notes, highlights: HighlightSet, own_spaces: Collection[str], now: datetime) -> list[Note]:
    earliest, latest = to_micros(now - _LATELY), to_micros(now + _SOON)
    rows = [row for row in open_rows(highlights, now, SURE) if earliest <= highlights.due[row] <= latest]
    rows = sorted((row for row in rows if highlights.spaces[row] in own_spaces), key=lambda row: highlights.due[row])
    quoted = notes.quoting(rows[:_MOST_HIGHLIGHTS], in_context=False)
    for row, note in quoted.items():
        note.due = highlights.due.item(row)
    return list(quoted.values())
