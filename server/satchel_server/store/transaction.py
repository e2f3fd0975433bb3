"""The steps that writes are made of. The rules that decide what to write are in `writes`.

In the SQL, `account + 0` keeps the query planner from using an index that would scan a whole account.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Protocol, TypeVar

from satchel.distilling import Mark
from satchel.models import MAX_BATCH, Memory
from satchel_server.index.passages import Passage, PreparedPassages
from satchel_server.store import highlights, jobs
from satchel_server.store.highlights import HighlightRow, Unmarked
from satchel_server.store.jobs import JobRow
from satchel_server.store.readings import AccountReadings
from satchel_server.store.sql import rows, schema
from satchel_server.store.sql.connection import Connection
from satchel_server.store.sql.rows import ONLY_IN_SPACES

# How many of an account's latest writes are recognised when they are sent again with their idempotency key.
REPLIES_KEPT = 10_000

Db_contra = TypeVar("Db_contra", bound=Connection, contravariant=True)


class Indexing(Protocol[Db_contra]):
    """Keeps the search index in step, inside the transaction that writes the memory numbered `number`."""

    def add(self, db: Db_contra, account: int, number: int, memory: Memory, cuts: list[Passage]) -> None: ...

    def change_status(self, db: Db_contra, account: int, number: int, memory: Memory) -> None: ...

    def change_highlights(self, db: Db_contra, account: int, number: int, space: str) -> None: ...

    def remove(self, db: Db_contra, account: int, number: int, memory: Memory) -> None: ...

    def is_current(self, db: Db_contra, account: int, number: int, memory: Memory, cuts: list[Passage]) -> bool: ...


class Transaction(ABC):
    """One account's writes: all or none take effect, and no other writer of that account runs meanwhile."""

    def __init__(self, db: Db_contra, index: Indexing[Db_contra], account: int, prepared: PreparedPassages) -> None:
        self._db: Connection = db
        self._index: Indexing[Any] = index
        self._account = account
        self.readings = AccountReadings(db, account)
        self._passages = prepared

    @abstractmethod
    def _keep_text(self, text: str) -> object:
        """Store a text, and return the value for the column `body`."""

    @abstractmethod
    def _wipe_text(self, number: int) -> None:
        """Erase a memory's text, before its `body` is replaced or deleted."""

    def get(self, memory_id: str, spaces: Sequence[str]) -> Memory | None:
        """The memory with this id in the first of `spaces` that has one."""
        return rows.get(self._db, self._account, memory_id, spaces)

    def labelled(self, space: str, label: str) -> Memory | None:
        found = rows.select(self._db, "account = ? AND space = ? AND label = ?", self._account, space, label)
        return found[0] if found else None

    def with_text(self, space: str, text: str) -> list[Memory]:
        """The active memories with exactly this text, episodes aside, oldest first."""
        clauses = "account = ? AND space = ? AND checksum = ? AND status = 'active' ORDER BY number"
        found = rows.select(self._db, clauses, self._account, space, rows.checksum(text))
        return [memory for memory in found if memory.text == text]

    def has_later_than(self, memory: Memory) -> bool:
        """Whether anything in its space was said after this memory."""
        sql = "SELECT 1 FROM memories WHERE account = ? AND space = ? AND said_at > ? ORDER BY said_at LIMIT 1"
        return bool(self._db.run(sql, self._account, memory.space, rows.to_micros(memory.said_at)))

    def citing(self, ids: Sequence[str], spaces: Sequence[str]) -> list[str]:
        """The ids of the memories that have any of `ids` among their sources."""
        sql = f"""SELECT (SELECT id FROM memories WHERE number = memory AND account + 0 = ? AND {ONLY_IN_SPACES})
                  FROM citations WHERE source IN ?"""
        return [memory_id for (memory_id,) in self._db.run(sql, self._account, list(spaces), list(ids)) if memory_id]

    def insert(self, memory: Memory) -> None:
        row = {"account": self._account, **rows.to_row(memory), "body": self._keep_text(memory.text)}
        sql = f"INSERT INTO memories ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) RETURNING number"
        ((number,),) = self._db.run(sql, *row.values())
        self._cite(number, memory)
        self._index.add(self._db, self._account, number, memory, self._passages.of(memory))
        highlights.enqueue(self._db, number, memory)

    def overwrite(self, memory: Memory) -> None:
        """Replace the memory with the same space and id, erasing its old text."""
        ((number, old),) = self._find([memory.id], [memory.space])
        row = rows.to_row(memory)
        # Edited, archived or superseded, its old words are no longer to be recalled.
        if old.text != memory.text or (old.status == "active" and memory.status != "active"):
            self._withdraw_readings([old])
        if old.text != memory.text:
            self._wipe_text(number)
            row["body"] = self._keep_text(memory.text)
        assignments = ", ".join(f"{column} = ?" for column in row)
        self._db.run(f"UPDATE memories SET {assignments} WHERE number = ?", *row.values(), number)
        self._db.run("DELETE FROM citations WHERE memory = ?", number)
        self._cite(number, memory)
        if (old.text, old.type, old.origin, old.said_at) != (memory.text, memory.type, memory.origin, memory.said_at):
            self._index.remove(self._db, self._account, number, old)
            self._index.add(self._db, self._account, number, memory, self._passages.of(memory))
        elif old.status != memory.status:
            self._index.change_status(self._db, self._account, number, memory)
        self._remove_highlights([number])
        highlights.enqueue(self._db, number, memory)
        if old.text != memory.text:  # What replaced one of its sentences points into the old text.
            highlights.enqueue_replacing(self._db, {number: memory})

    def mark(self, waiting: Unmarked, found: Sequence[HighlightRow]) -> None:
        """Give a memory these highlights in place of those it had, unless it has changed since it was read."""
        if highlights.dequeue(self._db, waiting):
            self._replace_highlights(waiting.number, waiting.memory.space, found)
            if any(each.always or each.effect in ("changes", "closes") for each in found):
                highlights.enqueue_behind_older(self._db, waiting)  # What it replaces may be among them.

    def add_reading(
        self, space: str, reader: str, marks: Sequence[Mark], in_stretch: Collection[str], drawn_on: Collection[str]
    ) -> None:
        """Keep what a model marked in a stretch, and have those messages marked again."""
        self.readings.cite(self.readings.add(space, reader, marks), space, in_stretch, drawn_on)
        for number, memory in self.readings.messages(space, {mark.source for mark in marks}).items():
            highlights.enqueue_again(self._db, number, memory)

    def renew_terms(self, numbers: Sequence[int]) -> None:
        """Index these memories anew if their passages or terms are not what they would be now."""
        for number, memory in rows.by_number(self._db, numbers).items():
            cuts = self._passages.of(memory)
            if not self._index.is_current(self._db, self._account, number, memory, cuts):
                self._index.remove(self._db, self._account, number, memory)
                self._index.add(self._db, self._account, number, memory, cuts)

    def erase(self, ids: Sequence[str], spaces: Sequence[str]) -> set[str]:
        """Erase these memories, leave a tombstone for each id in each space, and return the ids that existed."""
        found = self._find(ids, spaces)
        self._remove(found)
        scope = hashlib.blake2b("\n".join(sorted(set(spaces))).encode("utf-8"), digest_size=16).digest()
        scopes = [(self._account, scope, space) for space in spaces]
        tombstones = [(self._account, memory_id, scope) for memory_id in ids]
        self._db.run_each("INSERT INTO scopes VALUES (?, ?, ?) ON CONFLICT DO NOTHING", scopes)
        self._db.run_each("INSERT INTO tombstones VALUES (?, ?, ?) ON CONFLICT DO NOTHING", tombstones)
        existed = {memory.id for _, memory in found}
        if not existed.issuperset(ids):  # An earlier attempt may have erased the others.
            self.resume_erasure(spaces)
        return existed

    def resume_erasure(self, spaces: Iterable[str]) -> None:  # noqa: B027 - only SQLite has anything to do.
        """Finish erasing from these spaces, in case an earlier attempt committed and was then cut short."""

    def erase_part_of_account(self) -> bool:
        """Erase a batch of memories, or the account itself once it has none. Returns whether it is gone."""
        if found := self._numbered("LIMIT ?", MAX_BATCH):
            self._remove(found)
        else:
            self._drop_account()
        return not found

    def any_forgotten(self, space: str, ids: Sequence[str]) -> bool:
        sql = """SELECT 1 FROM tombstones WHERE account = ? AND id IN ? AND (
                     SELECT TRUE FROM scopes WHERE account = tombstones.account AND scope = tombstones.scope
                     AND space = ?
                 ) LIMIT 1"""
        return self._value(sql, list(ids), space) is not None

    def merged_into(self, space: str, memory_id: str) -> str | None:
        """The id of the memory that an earlier write of `memory_id` was merged into."""
        return self._value("SELECT stored_as FROM merges WHERE account = ? AND space = ? AND id = ?", space, memory_id)

    def record_merge(self, space: str, memory_id: str, stored_as: str) -> None:
        sql = """INSERT INTO merges VALUES (?, ?, ?, ?)
                 ON CONFLICT (account, space, id) DO UPDATE SET stored_as = excluded.stored_as"""
        self._db.run(sql, self._account, space, memory_id, stored_as)

    def reply_to(self, request: bytes) -> str | None:
        """The reply recorded under this digest of a request."""
        return self._value("SELECT reply FROM replies WHERE account + 0 = ? AND request = ?", request)

    def record_reply(self, request: bytes, reply: str) -> None:
        """Keep a reply, and drop those beyond the account's latest `REPLIES_KEPT`."""
        latest = self._value("SELECT serial FROM replies WHERE account = ? ORDER BY serial DESC LIMIT 1")
        serial = int(latest or 0) + 1
        self._db.run("INSERT INTO replies VALUES (?, ?, ?, ?)", self._account, serial, request, reply)
        self._db.run("DELETE FROM replies WHERE account = ? AND serial <= ?", self._account, serial - REPLIES_KEPT)

    def add_job(self, job: JobRow, due: float) -> None:
        jobs.add(self._db, job, due)

    def finish_job(self, job: JobRow) -> bool:
        """Remove a job, and return whether its lease still held."""
        return jobs.finish(self._db, job)

    def _find(self, ids: Sequence[str], spaces: Sequence[str]) -> list[tuple[int, Memory]]:
        return self._numbered(f"AND id IN ? AND {ONLY_IN_SPACES}", list(ids), list(spaces))

    def _numbered(self, clauses: str, *parameters: object) -> list[tuple[int, Memory]]:
        sql = f"SELECT number, {rows.FIELDS}, {self._db.TEXT} FROM memories WHERE account = ? {clauses}"
        return [(number, rows.to_memory(row)) for number, *row in self._db.run(sql, self._account, *parameters)]

    def _remove(self, found: list[tuple[int, Memory]]) -> None:
        for number, memory in found:
            self._index.remove(self._db, self._account, number, memory)
            self._wipe_text(number)
        numbers = [number for number, _ in found]
        # Of three versions of a wish, the first must not stand again when the second goes: the third replaces it now.
        if replacing := highlights.that_replace_another(self._db, numbers):
            highlights.enqueue_replacing(self._db, {number: memory for number, memory in found if number in replacing})
        highlights.remove(self._db, numbers)
        self._db.run("DELETE FROM citations WHERE memory IN ?", numbers)
        self._db.run("DELETE FROM memories WHERE number IN ?", numbers)
        self._withdraw_readings([memory for _, memory in found])

    def _withdraw_readings(self, memories: Sequence[Memory]) -> None:
        """Erase the words that a model drew from these memories, and the vectors of those words."""
        for space in {memory.space for memory in memories}:
            changed = self.readings.withdraw(space, {memory.id for memory in memories if memory.space == space})
            for number, memory in self.readings.messages(space, changed).items():
                self._replace_highlights(number, space, highlights.without_cues(self._db, number))
                highlights.enqueue(self._db, number, memory)

    def _replace_highlights(self, number: int, space: str, found: Sequence[HighlightRow]) -> None:
        self._remove_highlights([number])
        highlights.add(self._db, self._account, space, found)
        if found:
            self._index.change_highlights(self._db, self._account, number, space)

    def _remove_highlights(self, numbers: list[int]) -> None:
        """Of memories that stay."""
        for number, space in highlights.remove(self._db, numbers).items():
            self._index.change_highlights(self._db, self._account, number, space)

    def _drop_account(self) -> None:
        for table in schema.ACCOUNT_TABLES:
            self._db.run(f"DELETE FROM {table} WHERE account = ?", self._account)
        self._db.run("DELETE FROM accounts WHERE number = ?", self._account)

    def _cite(self, number: int, memory: Memory) -> None:
        if sources := set(memory.origin.sources):
            self._db.run_each("INSERT INTO citations VALUES (?, ?)", [(source, number) for source in sources])

    def _value(self, sql: str, *parameters: object) -> str | None:
        found = self._db.run(sql, self._account, *parameters)
        return found[0][0] if found else None
