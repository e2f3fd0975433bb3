"""What every chat begins with: pins, the highlights that bear on nearly every chat, and what falls due soon."""

from collections.abc import Collection
from datetime import datetime, timedelta

import numpy as np

from satchel.models import Highlight, Query
from satchel.visibility import Visibility
from satchel.wire import Brief, BriefRequest
from satchel_server.ranking.agenda import may_be_known, may_be_open, open_rows
from satchel_server.ranking.notes import LABEL_CHARS, Note, Notes, as_matches, due_date
from satchel_server.store.base import Store
from satchel_server.store.highlight_set import SURE, HighlightSet
from satchel_server.store.sql.rows import to_micros

_MOST_SAVED = 100
_MOST_HIGHLIGHTS = 40
_SPARE = 6
_SOON = timedelta(days=7)
_LATELY = timedelta(days=3)


def brief(store: Store, account: int, request: BriefRequest) -> Brief:
    """Saved preferences get the room that is left. The rest are still recalled when they bear on a message."""
    saved = store.profile(account, request.spaces, _MOST_SAVED)
    own_spaces = set(request.own_spaces) & set(request.spaces)
    soon = (to_micros(request.now - _LATELY), to_micros(request.now + _SOON) + 1)
    numbers = may_be_known(store, account, own_spaces, _MOST_HIGHLIGHTS, always=True)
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


def about(store: Store, account: int, spaces: Collection[str], now: datetime, depth: int) -> list[Highlight]:
    """What is taken to be lasting and still holds, the newest first."""
    numbers = may_be_known(store, account, spaces, depth) + may_be_open(store, account, spaces, now)
    highlights = store.highlights.around(account, spaces, numbers)
    is_listed = highlights.current & highlights.having("rule", "fact")
    is_listed[open_rows(highlights, now, SURE)] = True
    rows = np.flatnonzero(is_listed)
    rows = rows[np.argsort(-highlights.said_at[rows], kind="stable")]
    sources = store.by_number(sorted(set(highlights.memories[rows].tolist())))
    found = []
    for row in rows.tolist():
        each = highlights.all[row]
        if each.kind and (source := sources.get(each.memory)):
            text = source.text[each.start : each.start + each.chars]
            found.append(
                Highlight(
                    kind=each.kind,
                    text=text,
                    source=source.id,
                    start=each.start,
                    space=source.space,
                    session=source.origin.session,
                    said_at=source.said_at,
                    due=due_date(each.due, source),
                    always=each.always,
                )
            )
    return found


def _always(notes: Notes, highlights: HighlightSet, own_spaces: Collection[str], room: int) -> list[Note]:
    """Facts come before rules, since an allergy matters more than a tone of voice; then the newest."""
    rows = [
        row
        for row in np.flatnonzero(highlights.current & highlights.always).tolist()
        if highlights.spaces[row] in own_spaces
    ]
    rows.sort(key=lambda row: (highlights.all[row].kind == "rule", -highlights.all[row].said_at))
    # A few more than fit are read, since a long one may be passed over.
    within_reach = np.count_nonzero(np.cumsum(highlights.chars[rows] + LABEL_CHARS) <= room) + _SPARE
    quoted = notes.quoting(rows[:within_reach], in_context=False)
    for row, note in quoted.items():
        note.is_rule = highlights.all[row].kind == "rule"
    return list(quoted.values())


def _due_soon(notes: Notes, highlights: HighlightSet, own_spaces: Collection[str], now: datetime) -> list[Note]:
    earliest, latest = to_micros(now - _LATELY), to_micros(now + _SOON)
    rows = [row for row in open_rows(highlights, now, SURE) if earliest <= highlights.due[row] <= latest]
    rows = sorted((row for row in rows if highlights.spaces[row] in own_spaces), key=lambda row: highlights.due[row])
    quoted = notes.quoting(rows[:_MOST_HIGHLIGHTS], in_context=False)
    for row, note in quoted.items():
        note.due = highlights.all[row].due
    return list(quoted.values())
