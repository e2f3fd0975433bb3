"""Writes to an SQLite file, where text lies in cells so that it can be erased for certain."""

from collections.abc import Iterable

from satchel_server.store.sqlite import cells
from satchel_server.store.sqlite.database import Connection
from satchel_server.store.transaction import Transaction


class SqliteTransaction(Transaction):
    _db: Connection
    erased_from: frozenset[str] = frozenset()  # The spaces whose files must be wiped after the commit.
    erased_account = False

    @property
    def has_erased(self) -> bool:
        return self.erased_account or bool(self.erased_from)

    def resume_erasure(self, spaces: Iterable[str]) -> None:
        self.erased_from |= set(spaces)

    def _keep_text(self, text: str) -> int:
        return cells.put(self._db, text)

    def _wipe_text(self, number: int) -> None:
        ((cell, space),) = self._db.run("SELECT body, space FROM memories WHERE number = ?", number)
        cells.wipe(self._db, cell)
        self.erased_from |= {space}

    def _drop_account(self) -> None:
        for table in ("passages", "segments"):
            sql = f"DELETE FROM {table} WHERE shelf IN (SELECT shelf FROM shelves WHERE account = ?)"
            self._db.run(sql, self._account)
        self._db.run("DELETE FROM shelves WHERE account = ?", self._account)
        super()._drop_account()
        self.erased_account = True
