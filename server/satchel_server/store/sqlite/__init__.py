"""The store in one SQLite file."""

import sqlite3
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from satchel.errors import SatchelError
from satchel.models import Filter, Listing, Memory, Space
from satchel_server.store.base import Position, Store, Transaction
from satchel_server.store.sqlite import rows, schema
from satchel_server.store.sqlite.accounts import SqliteAccounts
from satchel_server.store.sqlite.database import Database
from satchel_server.store.sqlite.search import SqliteIndex
from satchel_server.store.sqlite.transaction import SqliteTransaction


class SqliteStore(Store):
    index: SqliteIndex

    def __init__(self, path: Path, *, create: bool = True) -> None:
        if not create and not path.exists():
            raise SatchelError(f"There is no database at {path}. Check the path.")
        try:
            self._database = _open(path)
        except SatchelError as error:
            raise SatchelError(f"Cannot use the database {path}. {error}") from error
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            cure = "Check the path and its permissions, or restore the file from a backup."
            raise SatchelError(f"Cannot open the database {path} ({cause}). {cure}") from error
        self.accounts = SqliteAccounts(self._database)
        self.index = SqliteIndex(self._database)

    @contextmanager
    def transaction(self, account: int) -> Iterator[Transaction]:
        with self._database.write() as db:
            transaction = SqliteTransaction(db, self.index, account)
            yield transaction
            if transaction.erased_text:
                self._database.note_erasure()
        if transaction.erased_text:
            self.index.refresh(account)
        self._database.finish_erasure(insist=transaction.erased_text or transaction.may_repeat_erasure)

    def get(self, account: int, memory_id: str, spaces: Sequence[str]) -> Memory | None:
        with self._database.read() as db:
            return rows.get(db, account, memory_id, spaces)

    def page(self, account: int, listing: Listing, after: Position | None, limit: int) -> list[Memory]:
        sql, parameters = rows.condition(account, listing)
        beyond, order = (">", "ASC") if listing.oldest_first else ("<", "DESC")
        if listing.session:
            sql += " AND session = ?"
            parameters.append(listing.session)
        if after:
            said_at = rows.to_micros(after.said_at)
            sql += f" AND (said_at, id) {beyond}= (?, ?) AND NOT (said_at = ? AND id = ? AND NOT space {beyond} ?)"
            parameters += [said_at, after.id, said_at, after.id, after.space]
        sql += f" ORDER BY said_at {order}, id {order}, space {order} LIMIT ?"
        with self._database.read() as db:
            return rows.select(db, sql, *parameters, limit)

    def texts(self, account: int, within: Filter) -> Generator[tuple[str, str, str], None, None]:
        sql, parameters = rows.condition(account, within)
        sql = f"SELECT space, id, {rows.TEXT} FROM memories WHERE {sql}"
        with self._database.read() as db, closing(db.execute(sql, parameters)) as found:
            yield from found

    def turn(self, account: int, space: str, turn: str) -> list[Memory]:
        with self._database.read() as db:
            return rows.select(db, "account = ? AND turn = ? AND +space = ? ORDER BY said_at", account, turn, space)

    def profile(self, account: int, spaces: Sequence[str], limit: int) -> list[Memory]:
        sql = f"account = ? AND space {rows.AMONG} AND {schema.IN_PROFILE} ORDER BY pinned DESC, said_at DESC LIMIT ?"
        with self._database.read() as db:
            return rows.select(db, sql, account, rows.array(spaces), limit)

    def spaces(self, account: int) -> list[Space]:
        sql = "SELECT space, count(*) FROM memories WHERE account = ? GROUP BY space ORDER BY space"
        with self._database.read() as db:
            return [Space(name=name, memories=count) for name, count in db.execute(sql, (account,))]

    def close(self) -> None:
        self._database.close()


def _open(path: Path) -> Database:
    with ExitStack() as on_failure:
        database = on_failure.enter_context(closing(Database(path)))
        with database.read() as db:
            outdated = schema.pending(db)
        database.use_write_ahead_log()
        if outdated:
            with database.write() as db:
                schema.migrate(db)
        # The last process may have been killed half-way through erasing.
        database.note_erasure()
        database.finish_erasure(insist=False)
        on_failure.pop_all()
    return database
