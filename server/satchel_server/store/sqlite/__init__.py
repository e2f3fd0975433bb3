"""The store in one SQLite file."""

import sqlite3
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from satchel.errors import SatchelError
from satchel.models import MAX_BATCH, Filter, Memory
from satchel.subject import Subject
from satchel.visibility import Visibility
from satchel_server.errors import account_erased
from satchel_server.index.passages import PreparedPassages
from satchel_server.store.base import Store
from satchel_server.store.sqlite import rows, schema
from satchel_server.store.sqlite.database import Database
from satchel_server.store.sqlite.highlight_finder import SqliteHighlightFinder
from satchel_server.store.sqlite.search import SqliteIndex
from satchel_server.store.sqlite.staging import SqliteStaging
from satchel_server.store.sqlite.transaction import SqliteTransaction


class SqliteStore(Store):
    _database: Database
    index: SqliteIndex

    def __init__(self, path: Path, *, create: bool = True, immutable: bool = False) -> None:
        if not create and not path.exists():
            raise SatchelError(f"There is no database at {path}. Check the path.")
        try:
            super().__init__(_open(path, immutable))
        except SatchelError as error:
            raise SatchelError(f"Cannot use the database {path}. {error}") from error
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            cure = "Check the path and its permissions, or restore the file from a backup."
            raise SatchelError(f"Cannot open the database {path} ({cause}). {cure}") from error
        self.index = SqliteIndex(self._database, path, immutable=immutable)
        self.highlights = SqliteHighlightFinder(self._database, self.index.loaded)
        self.staging = SqliteStaging(self._database)
        if not immutable:
            self.index.resume_erasures()

    @contextmanager
    def transaction(self, account: int, upcoming: Iterable[Memory] = ()) -> Iterator[SqliteTransaction]:
        prepared = PreparedPassages(upcoming)
        with self._database.write() as db:
            if not db.run("SELECT 1 FROM accounts WHERE number = ?", account):
                raise account_erased()
            transaction = SqliteTransaction(db, self.index, account, prepared)
            yield transaction
            if transaction.has_erased:
                self._database.note_erasure()
        if transaction.erased_account:
            self.index.finish_account_erasure(account)
        elif transaction.erased_from:
            self.index.finish_erasure(account, transaction.erased_from)
        self._database.finish_erasure(insist=transaction.has_erased)

    def texts(self, account: int, within: Filter, subject: Subject) -> Generator[tuple[str, str, str], None, None]:
        visibility = Visibility(within.spaces, within.types, within.since, within.until, False, None, None)
        sql = f"SELECT space, id, {rows.TEXT} FROM memories WHERE number IN ? ORDER BY number"
        for numbers in self.index.may_mention(account, visibility, subject.signs) if subject else ():
            for start in range(0, len(numbers), MAX_BATCH):
                with self._database.read() as db:
                    batch = db.run(sql, numbers[start : start + MAX_BATCH])
                yield from batch

    def waits_for_readers(self) -> bool:
        """Whether an erasure is under way that cannot finish while another process reads the file."""
        return self._database.waits_for_readers

    def is_lost(self) -> bool:
        """Whether the file was deleted, replaced or emptied since it was opened."""
        return self._database.is_lost()


def _open(path: Path, immutable: bool) -> Database:
    with ExitStack() as on_failure:
        database = on_failure.enter_context(closing(Database(path, immutable=immutable)))
        with database.read() as db:
            outdated = schema.pending(db)
        if not immutable:
            database.use_write_ahead_log()
        if outdated:
            with database.write() as db:
                schema.migrate(db)
        if not immutable:  # The last process may have been killed half-way through erasing.
            database.note_erasure()
            database.finish_erasure(insist=False)
        on_failure.pop_all()
    return database
