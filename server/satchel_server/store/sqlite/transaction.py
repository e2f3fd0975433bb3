"""Writes to an SQLite file, where text lies in cells so that it can be erased for certain."""

from collections.abc import Sequence

from satchel_server.store.sqlite import cells
from satchel_server.store.sqlite.database import Connection
from satchel_server.store.transaction import Transaction


class SqliteTransaction(Transaction):
    _db: Connection
    erased_text = False
    erased_from: frozenset[str] = frozenset()  # The spaces.
    may_repeat_erasure = False  # Of an earlier attempt, which committed but could not empty the log.

    def erase(self, ids: Sequence[str], spaces: Sequence[str]) -> set[str]:
        self.may_repeat_erasure = True
        return super().erase(ids, spaces)

    def reply_to(self, request: bytes) -> str | None:
        reply = super().reply_to(request)
        self.may_repeat_erasure |= reply is not None
        return reply

    def _keep_text(self, text: str) -> int:
        return cells.put(self._db, text)

    def _wipe_text(self, number: int) -> None:
        ((cell, space),) = self._db.run("SELECT body, space FROM memories WHERE number = ?", number)
        cells.wipe(self._db, cell)
        self.erased_text = True
        self.erased_from |= {space}

    def _drop_account(self) -> None:
        for table in ("passages", "segments"):
            sql = f"DELETE FROM {table} WHERE shelf IN (SELECT shelf FROM shelves WHERE account = ?)"
            self._db.run(sql, self._account)
        self._db.run("DELETE FROM shelves WHERE account = ?", self._account)
        super()._drop_account()
        self.erased_text = True
