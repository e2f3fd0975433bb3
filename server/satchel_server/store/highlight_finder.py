"""Reads the highlights that a request needs. However many a space has, each query here reads a bounded number."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence

from satchel.models import HighlightKind
from satchel_server.store.highlight_set import HighlightSet
from satchel_server.store.sql.connection import Database

MOST_AMENDMENTS = 1000
_NOT_REPLACED = """NOT EXISTS (
    SELECT 1 FROM highlights later WHERE later.replaces_memory = found.memory AND later.replaces_start = found.start
)"""


class HighlightFinder(ABC):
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
        condition = f"kind = ? AND {'always' if always else 'NOT cue'} AND confidence >= ? AND {_NOT_REPLACED}"
        sql = self._across_spaces(condition, f"ORDER BY said_at DESC LIMIT {limit}")
        with self._database.read() as db:
            return [n for kind in kinds for (n,) in db.run(sql, list(spaces), account, kind, least_confidence)]

    def due(self, account: int, spaces: Collection[str], spans: Iterable[tuple[int, int]], limit: int) -> list[int]:
        """Those with the first `limit` highlights that fall due from the start of each span until its end."""
        sql = self._across_spaces("due >= ? AND due < ? AND NOT cue", f"ORDER BY due LIMIT {limit}")
        with self._database.read() as db:
            return [number for span in spans for (number,) in db.run(sql, list(spaces), account, *span)]

    @abstractmethod
    def around(
        self,
        account: int,
        spaces: Collection[str],
        memories: Iterable[int],
        *,
        sessions: Collection[str] = (),
        model: tuple[str, int] = ("", 0),
    ) -> HighlightSet:
        """The highlights of these memories, and of all that amend them or anything in their chats or in `sessions`.

        They have the vectors that were made by `model`, which is a name and a dimension.
        """

    def _across_spaces(self, condition: str, first: str) -> str:
        """SQL for the memories of the first few highlights. The parameters begin with the spaces and the account."""
        return f"SELECT memory FROM highlights found WHERE space IN ? AND account = ? AND {condition} {first}"
