"""Reads a request's highlights from PostgreSQL, and keeps the latest, since requests need much the same ones."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from satchel_server.store.highlight_finder import MOST_AMENDMENTS, HighlightFinder
from satchel_server.store.highlight_set import HighlightSet, record
from satchel_server.store.highlights import AMENDS_A_CHAT, COLUMNS, HighlightRow
from satchel_server.store.sql.connection import Connection, Database, Row

_MOST_CACHED = 10_000


class _Cached(NamedTuple):
    record: bytes  # 64-bit integers.
    confidence: float
    space: str
    model: str
    vector: bytes  # 32-bit floats.


class PostgresHighlightFinder(HighlightFinder):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        # By its number and its memory's. A highlight is never changed, only replaced by one with a new number.
        self._cache: dict[Row, _Cached] = {}

    def around(
        self,
        account: int,
        spaces: Collection[str],
        memories: Iterable[int],
        *,
        sessions: Collection[str] = (),
        model: tuple[str, int] = ("", 0),
    ) -> HighlightSet:
        name, dimension = model
        with self._database.read() as db:
            found = self._of(db, account, _with_amending(db, account, set(memories), list(sessions)))
        allowed, absent = set(spaces), bytes(4 * dimension)
        found = [each for each in found if each.space in allowed]
        vectors = [each.vector if (each.model, len(each.vector)) == (name, len(absent)) else absent for each in found]
        return HighlightSet(
            np.frombuffer(b"".join([each.record for each in found]), dtype=np.int64),
            np.array([each.confidence for each in found], dtype=np.float32),
            [each.space for each in found],
            np.frombuffer(b"".join(vectors), dtype=np.float32).reshape(len(found), dimension),
        )

    def _across_spaces(self, condition: str, first: str) -> str:
        # Left to itself, PostgreSQL sorts all that meet the condition.
        each = f"""SELECT memory, said_at, due FROM highlights found
                   WHERE account = ? AND space = name AND {condition} {first}"""
        return f"SELECT memory FROM (SELECT DISTINCT unnest(?::text[])) names (name), LATERAL ({each}) heads {first}"

    def _of(self, db: Connection, account: int, memories: set[int]) -> list[_Cached]:
        if len(self._cache) > _MOST_CACHED:
            self._cache = {}
        cache = self._cache
        keys = sorted(db.run("SELECT number, memory FROM highlights WHERE memory IN ?", list(memories)))
        if missing := [key[0] for key in keys if key not in cache]:
            sql = f"SELECT {', '.join(COLUMNS)}, space, number FROM highlights WHERE number IN ? AND account + 0 = ?"
            for *values, space, number in db.run(sql, missing, account):
                highlight = HighlightRow(*values)
                packed = np.array(record(highlight, space), dtype=np.int64).tobytes()
                widened = np.frombuffer(highlight.vector, dtype="<f2").astype(np.float32).tobytes()
                cache[number, highlight.memory] = _Cached(packed, highlight.confidence, space, highlight.model, widened)
        return [cache[key] for key in keys if key in cache]


def _with_amending(db: Connection, account: int, numbers: set[int], sessions: list[str]) -> set[int]:
    """These memories, and those that replace one of their highlights or amend one of their chats or of `sessions`."""
    chats = "?::text[] || ARRAY(SELECT DISTINCT session FROM memories WHERE number IN ?)"
    sql = f"""(SELECT memory FROM highlights WHERE account = ? AND session = ANY({chats}) AND {AMENDS_A_CHAT}
               ORDER BY said_at DESC LIMIT {MOST_AMENDMENTS})
              UNION ALL SELECT memory FROM highlights WHERE replaces_memory IN ?"""
    added = numbers
    while added or sessions:  # What amends may have been amended in turn.
        found = db.run(sql, account, sessions, list(added), list(added))
        added = {number for (number,) in found} - numbers
        numbers, sessions = numbers | added, []
    return numbers
