"""The store in PostgreSQL. Any number of replicas may share it."""

import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager

import psycopg

from satchel.errors import SatchelError
from satchel.models import Filter, Memory
from satchel.subject import Subject
from satchel_server.errors import account_erased
from satchel_server.index.passages import PreparedPassages
from satchel_server.store.base import Store
from satchel_server.store.postgres import schema, url
from satchel_server.store.postgres.database import Connection, Database
from satchel_server.store.postgres.highlight_finder import PostgresHighlightFinder
from satchel_server.store.postgres.search import PostgresIndex
from satchel_server.store.postgres.staging import PostgresStaging
from satchel_server.store.postgres.texts import may_mention
from satchel_server.store.transaction import Transaction


class PostgresTransaction(Transaction):
    def _keep_text(self, text: str) -> str:
        return text

    def _wipe_text(self, number: int) -> None:
        """PostgreSQL never overwrites a row. The old one is invisible from the commit on, and left to VACUUM."""


class PostgresStore(Store):
    _database: Database
    index: PostgresIndex

    def __init__(self, database_url: str, *, create: bool, connections: int) -> None:
        settings = url.settings(database_url)
        try:
            with Connection.to(settings) as db:
                schema.prepare(db, create=create)
        except SatchelError as error:
            raise SatchelError(f"Cannot use the database. {error}") from error
        except psycopg.Error as error:
            cause = str(error).partition("\n")[0].removeprefix("connection failed: ")
            cure = "Check the URL, that PostgreSQL is running, and that this user owns the database."
            raise SatchelError(f"Cannot open the database ({cause}). {cure}") from None
        super().__init__(Database(settings, connections))
        self.index = PostgresIndex(self._database)
        self.highlights = PostgresHighlightFinder(self._database)
        self.staging = PostgresStaging(self._database)
        self._turns: dict[int, threading.Lock] = {}

    @contextmanager
    def transaction(self, account: int, upcoming: Iterable[Memory] = ()) -> Iterator[PostgresTransaction]:
        prepared = PreparedPassages(upcoming)
        # The row lock orders writers across replicas. Waiting here first keeps one account from filling the pool.
        with self._turns.setdefault(account, threading.Lock()), self._database.write() as db:
            if not db.run("SELECT FROM accounts WHERE number = ? FOR NO KEY UPDATE", account):
                raise account_erased()
            yield PostgresTransaction(db, self.index, account, prepared)

    def texts(self, account: int, within: Filter, subject: Subject) -> Generator[tuple[str, str, str], None, None]:
        return may_mention(self._database, account, within, subject)

    def _across_spaces(self, narrowing: str, first: str) -> str:
        # Left to itself, PostgreSQL sorts the whole of every space for each page.
        each = f"SELECT number, said_at, id, space FROM memories WHERE account = ? AND space = name {narrowing} {first}"
        return f"number = ANY(ARRAY(SELECT number FROM unnest(?::text[]) name, LATERAL ({each}) heads {first})) {first}"
