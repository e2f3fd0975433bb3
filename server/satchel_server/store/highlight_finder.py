"""Reads the highlights that a request needs. However many a space has, each query here reads a bounded number."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from satchel.models import HighlightKind
from satchel_server.store.highlight_set import HighlightSet
from satchel_server.store.highlights import AMENDS_A_CHAT, COLUMNS, Highlight
from satchel_server.store.sql.connection import Connection, Database

_MOST_AMENDMENTS = 1000
_NOT_REPLACED = """NOT EXISTS (
    SELECT 1 FROM highlights later WHERE later.replaces_memory = found.memory AND later.replaces_start = found.start
)"""


class HighlightFinder:
    """`newest` and `due` give the numbers of memories, and `around` their highlights. Times are in microseconds."""

    def __init__(self, database: Database) -> None:
        self._database = database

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
        sql = f"""SELECT memory FROM highlights found
                  WHERE account = ? AND space IN ? AND kind = ? AND {"always" if always else "NOT cue"}
                  AND confidence >= ? AND {_NOT_REPLACED} ORDER BY said_at DESC LIMIT {limit}"""
        with self._database.read() as db:
            return [n for kind in kinds for (n,) in db.run(sql, account, list(spaces), kind, least_confidence)]

    def due(self, account: int, spaces: Collection[str], spans: Iterable[tuple[int, int]], limit: int) -> list[int]:
        """Those with the first `limit` highlights that fall due from the start of each span until its end."""
        sql = f"""SELECT memory FROM highlights
                  WHERE account = ? AND space IN ? AND due >= ? AND due < ? AND NOT cue ORDER BY due LIMIT {limit}"""
        with self._database.read() as db:
            return [number for span in spans for (number,) in db.run(sql, account, list(spaces), *span)]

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
            numbers = _with_amending(db, account, set(memories), list(sessions))
            vector = f"CASE WHEN model = ? THEN {db.kept('vector')} END"
            sql = f"""SELECT {", ".join(COLUMNS[:-1])}, space, {vector} FROM highlights
                      WHERE memory IN ? AND account + 0 = ? ORDER BY number + 0"""
            found = [row for row in db.run(sql, name, sorted(numbers), account) if row[-2] in spaces]
        absent = bytes(2 * dimension)
        packed = b"".join(row[-1] if row[-1] and len(row[-1]) == len(absent) else absent for row in found)
        vectors = np.frombuffer(packed, dtype="<f2").reshape(len(found), dimension).astype(np.float32)
        return HighlightSet([Highlight(*row[:-2]) for row in found], [row[-2] for row in found], vectors)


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
