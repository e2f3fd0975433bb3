"""The list of what is taken to be lasting about the user, as `satchel about` shows it."""

from collections.abc import Collection
from datetime import datetime

import numpy as np

from satchel.models import Highlight
from satchel_server.ranking.agenda import may_be_known, may_be_open, open_rows
from satchel_server.ranking.notes import due_date
from satchel_server.store.base import Store
from satchel_server.store.highlight_set import SURE


def lasting(store: Store, account: int, spaces: Collection[str], now: datetime, depth: int) -> list[Highlight]:
    """The rules and facts that still hold, and the open todos and events, the newest first."""
    numbers = may_be_known(store, account, spaces, depth) + may_be_open(store, account, spaces, now)
    highlights = store.highlights.around(account, spaces, numbers)
    is_listed = highlights.current & highlights.having("rule", "fact")
    is_listed[open_rows(highlights, now, SURE)] = True
    rows = np.flatnonzero(is_listed)
    rows = rows[np.argsort(-highlights.said_at[rows], kind="stable")]
    sources = store.by_number(sorted(set(highlights.memories[rows].tolist())))
    found = []
    for row in rows.tolist():
        kind, (start, stop) = highlights.kind(row), highlights.span(row)
        if kind and (source := sources.get(highlights.memories.item(row))):
            found.append(
                Highlight(
                    kind=kind,
                    text=source.text[start:stop],
                    source=source.id,
                    start=start,
                    space=source.space,
                    session=source.origin.session,
                    said_at=source.said_at,
                    due=due_date(highlights.due.item(row), source),
                    always=highlights.always.item(row),
                )
            )
    return found
