"""The store, in the SQL that SQLite and PostgreSQL share. Each adds its connections, locks and search index."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import NamedTuple

from satchel.models import Filter, Listing, Memory, Space
from satchel.subject import Subject
from satchel_server.index.base import SearchIndex
from satchel_server.index.staging import Staging
from satchel_server.store import ids
from satchel_server.store.accounts import Accounts
from satchel_server.store.highlight_finder import HighlightFinder
from satchel_server.store.jobs import Jobs
from satchel_server.store.readings import ReadingStore
from satchel_server.store.rebuilding import Rebuilding
from satchel_server.store.sql import rows, schema
from satchel_server.store.sql.connection import Database
from satchel_server.store.transaction import Transaction


class Position(NamedTuple):
    """A memory's place in a listing."""

    said_at: datetime
    id: str
    space: str


class Store(ABC):
    """Threads share one store. Failures are raised as a `Refusal`: 503, or 507 for a full disk."""

    index: SearchIndex
    highlights: HighlightFinder
    staging: Staging

    def __init__(self, database: Database) -> None:
        self._database = database
        self.accounts = Accounts(database)
        self.jobs = Jobs(database)
        self.readings = ReadingStore(database)
        self.rebuilding = Rebuilding(database)

    @abstractmethod
    def transaction(self, account: int, upcoming: Iterable[Memory] = ()) -> AbstractContextManager[Transaction]:
        """Begin a write. When the block ends, its writes are durable and found by keyword, and erased text is gone.

        The `upcoming` memories are split into passages first, so that no other writer waits for that.
        """

    def get(self, account: int, memory_id: str, spaces: Sequence[str]) -> Memory | None:
        """The memory with this id in the first of `spaces` that has one."""
        with self._database.read() as db:
            return rows.get(db, account, memory_id, spaces)

    def matching_ids(self, account: int, short_ids: Sequence[str], spaces: Sequence[str]) -> dict[str, list[str]]:
        """The first few ids that each short id stands for."""
        with self._database.read() as db:
            return {short_id: ids.matching(db, account, spaces, short_id) for short_id in short_ids}

    def by_number(self, numbers: Sequence[int]) -> dict[int, Memory]:
        """The memories that highlights point at, as far as they still exist."""
        if not numbers:
            return {}
        with self._database.read() as db:
            return rows.by_number(db, numbers)

    def page(self, account: int, listing: Listing, after: Position | None, limit: int) -> list[Memory]:
        """The memories that follow `after`, in order of their positions."""
        clauses, parameters = self._following(account, listing, after, limit)
        with self._database.read() as db:
            return rows.select(db, clauses, *parameters)

    def page_of_texts(
        self, account: int, listing: Listing, after: Position | None, limit: int
    ) -> list[tuple[Position, str]]:
        """`page`, with only the position and the text of each memory, which is several times quicker."""
        clauses, parameters = self._following(account, listing, after, limit)
        with self._database.read() as db:
            found = db.run(f"SELECT said_at, id, space, {db.TEXT} FROM memories WHERE {clauses}", *parameters)
        return [(Position(rows.from_micros(at), memory_id, space), text) for at, memory_id, space, text in found]

    def _following(
        self, account: int, listing: Listing, after: Position | None, limit: int
    ) -> tuple[str, list[object]]:
        sql, parameters = rows.narrowing(listing)
        beyond, order = (">", "ASC") if listing.oldest_first else ("<", "DESC")
        if listing.session:
            sql += " AND session = ?"
            parameters.append(listing.session)
        if after:
            said_at = rows.to_micros(after.said_at)
            sql += f" AND (said_at, id) {beyond}= (?, ?) AND NOT (said_at = ? AND id = ? AND NOT space {beyond} ?)"
            parameters += [said_at, after.id, said_at, after.id, after.space]
        first = f"ORDER BY said_at {order}, id {order}, space {order} LIMIT {limit}"
        return self._across_spaces(sql, first), [sorted(set(listing.spaces)), account, *parameters]

    def _across_spaces(self, narrowing: str, first: str) -> str:
        """Clauses for the first few memories of several spaces. The parameters begin with the spaces and account."""
        return f"space IN ? AND account = ? {narrowing} {first}"

    @abstractmethod
    def texts(self, account: int, within: Filter, subject: Subject) -> Generator[tuple[str, str, str], None, None]:
        """The space, id and text of the memories that pass the filter: at least of all that mention the subject."""

    def turn(self, account: int, space: str, turn: str) -> list[Memory]:
        """The messages of one turn, in order."""
        sql = f"account = ? AND turn = ? AND {rows.ONLY_IN_SPACES} ORDER BY said_at + 0"
        with self._database.read() as db:
            return rows.select(db, sql, account, turn, [space])

    def profile(self, account: int, spaces: Sequence[str], limit: int) -> dict[int, Memory]:
        """Active pinned, preference and profile memories: pinned first, then newest first. By their numbers."""
        sql = f"account = ? AND space IN ? AND {schema.IN_PROFILE} ORDER BY pinned DESC, said_at DESC LIMIT ?"
        with self._database.read() as db:
            return rows.numbered(db, sql, account, list(spaces), limit)

    def latest_messages(self, limit: int) -> dict[int, str]:
        """The openings of the memories last stored in any account, by their numbers, without answers and pages."""
        with self._database.read() as db:
            sql = f"""SELECT number, substr({db.TEXT}, 1, 300) FROM memories
                      WHERE number > (SELECT max(number) FROM memories) - {10 * limit}
                      AND coalesce(role, '') <> 'assistant' AND type <> 'knowledge'
                      ORDER BY number DESC LIMIT {limit}"""
            return dict(db.run(sql))

    def spaces(self, account: int) -> list[Space]:
        """The spaces that hold memories, by name."""
        sql = "SELECT space, count(*) FROM memories WHERE account = ? GROUP BY space ORDER BY space"
        with self._database.read() as db:
            return [Space(name=name, memories=count) for name, count in db.run(sql, account)]

    def erase_account(self, account: int) -> None:
        """Revoke an account's keys, then erase all that it holds. If this is cut short, a second call finishes it."""
        with self._database.write() as db:
            db.run("DELETE FROM keys WHERE account = ?", account)
        gone = False
        while not gone:  # In batches, between which other accounts can write.
            with self.transaction(account) as transaction:
                gone = transaction.erase_part_of_account()

    def check(self) -> None:
        """Raise unless the database answers."""
        with self._database.read() as db:
            db.run("SELECT count(*) FROM migrations")

    def close(self) -> None:
        self._database.close()
