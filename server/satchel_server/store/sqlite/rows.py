"""SQLite's wording for what the shared SQL leaves open."""

import json
from collections.abc import Iterable

from satchel_server.store.sql.rows import FIELDS, to_memory, to_micros
from satchel_server.store.sqlite import cells

__all__ = ["AMONG", "COLUMNS", "TEXT", "array", "to_memory", "to_micros"]

TEXT = cells.content("body")
COLUMNS = f"{FIELDS}, {TEXT}"
AMONG = "IN (SELECT value FROM json_each(?))"


def array(values: Iterable[str | int]) -> str:
    """The parameter for `AMONG`."""
    return json.dumps(list(values), ensure_ascii=False)
