"""Reads the highlights that a request needs. However many a space has, each query here reads a bounded number."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from satchel.models import HighlightKind
from satchel_server.store.highlight_set import HighlightSet
from satchel_server.store.highlights import AMENDS_A_CHAT, COLUMNS, Highlight
from satchel_server.store.sql.connection import Connection, Database, Row

_MOST_CACHED = 10_000
_MOST_AMENDMENTS = 1000
_NOT_REPLACED = """NOT EXISTS (
    SELECT 1 FROM highlights later WHERE later.replaces_memory = found.memory AND later.replaces_start = found.start
)"""


class _Cached(NamedTuple):
    highlight: Highlight
    space: str
    vector: bytes  # 32-bit floats.


class HighlightFinder:
    """`newest` and `due` give the numbers of memories, and `around` their highlights. Times are in microseconds."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # By its number and its memory's. A highlight is never changed, only replaced by one with a new number.
        self._cache: dict[Row, _Cached] = {}

    def newest(
        self,
        account: int,
        spaces: Collection[str],
        kinds: Sequence[HighlightKind],
        *,
        least_confidence: float,
        limit: int,
        always: bool = False,
    ) -> list[int]:
        """Those with the latest `limit` highlights of each kind that nothing has replaced."""
        condition = f"kind = ? AND {'always' if always else 'NOT cue'} AND confidence >= ? AND {_NOT_REPLACED}"
        sql = self._across_spaces(condition, f"ORDER BY said_at DESC LIMIT {limit}")
        with self._database.read() as db:
            return [n for kind in kinds for (n,) in db.run(sql, list(spaces), account, kind, least_confidence)]

    def due(self, account: int, spaces: Collection[str], spans: Iterable[tuple[int, int]], limit: int) -> list[int]:
        """Those with the first `limit` highlights that fall due from the start of each span until its end."""
        sql = self._across_spaces("due >= ? AND due < ? AND NOT cue", f"ORDER BY due LIMIT {limit}")
        with self._database.read() as db:
            return [number for span in spans for (number,) in db.run(sql, list(spaces), account, *span)]

    def around(
        self,
        account: int,
        spaces: Collection[str],
        memories: Iterable[int],
        *,
        sessions: Iterable[str] = (),
        model: tuple[str, int] = ("", 0),
    ) -> HighlightSet:
        """The highlights of these memories, and of all that amend them or anything in their chats or in `sessions`.

        They have the vectors that were made by `model`, which is a name and a dimension.
        """
        name, dimension = model
        with self._database.read() as db:
            found = self._of(db, account, _with_amending(db, account, set(memories), list(sessions)))
        allowed, absent = set(spaces), bytes(4 * dimension)
        found = [each for each in found if each.space in allowed]
        packed = b"".join(
            [
                vector if highlight.model == name and len(vector) == len(absent) else absent
                for highlight, _, vector in found
            ]
        )
        vectors = np.frombuffer(packed, dtype=np.float32).reshape(len(found), dimension)
        return HighlightSet([each.highlight for each in found], [each.space for each in found], vectors)

    def drop_cache(self) -> None:
        """So that nothing erased lingers in memory."""
        self._cache = {}

    def _across_spaces(self, condition: str, first: str) -> str:
        """SQL for the memories of the first few highlights. The parameters begin with the spaces and the account."""
        return f"SELECT memory FROM highlights found WHERE space IN ? AND account = ? AND {condition} {first}"

    def _of(self, db: Connection, account: int, memories: set[int]) -> list[_Cached]:
        if len(self._cache) > _MOST_CACHED:
            self.drop_cache()
        cache = self._cache
        keys = sorted(db.run("SELECT number, memory FROM highlights WHERE memory IN ?", list(memories)))
        if missing := [key[0] for key in keys if key not in cache]:
            sql = f"""SELECT {", ".join(COLUMNS[:-1])}, {db.kept("vector")}, space, number FROM highlights
                      WHERE number IN ? AND account + 0 = ?"""
            for *values, vector, space, number in db.run(sql, missing, account):
                highlight = Highlight(*values)
                widened = np.frombuffer(vector, dtype="<f2").astype(np.float32).tobytes()
                cache[number, highlight.memory] = _Cached(highlight, space, widened)
        return [cache[key] for key in keys if key in cache]


def _with_amending(db: Connection, account: int, numbers: set[int], sessions: list[str]) -> set[int]:
    in_chats = f"""SELECT memory FROM highlights WHERE account = ? AND session IN ? AND {AMENDS_A_CHAT}
                   ORDER BY said_at DESC LIMIT {_MOST_AMENDMENTS}"""
    replacing = "SELECT memory FROM highlights WHERE replaces_memory IN ?"
    added = numbers
    seen: set[str] = set()
    while added or sessions:  # What amends may have been amended in turn.
        chats = db.run("SELECT DISTINCT session FROM memories WHERE number IN ?", list(added))
        unseen = {*sessions, *(session for (session,) in chats if session)} - seen
        found = db.run(replacing, list(added)) + (db.run(in_chats, account, list(unseen)) if unseen else [])
        added = {number for (number,) in found} - numbers
        numbers, seen, sessions = numbers | added, seen | unseen, []
    return numbers
