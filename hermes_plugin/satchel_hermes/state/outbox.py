"""The writes that have not reached the service yet, in the order that they were made."""

import dataclasses
import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from satchel import Memory, Receipt
from satchel.models import new_id
from satchel_hermes.home.config import Config
from satchel_hermes.state import routes
from satchel_hermes.state.database import Database, outdate_profiles
from satchel_hermes.state.imports import Imports

Action = Literal["store", "replace", "update", "forget"]
# A stranded write is a queued one that was made for another service or account.
State = Literal["queued", "held", "refused", "stranded"]

_STRANDED = "It was queued for another service or account."
_PAGE = 500


@dataclass(frozen=True)
class Write:
    """A change to one memory. `body` is the rest of the memory, or of the changes, beside its `text`."""

    action: Action
    memory_id: str
    space: str
    text: str = ""
    body: str = "{}"
    state: State = "queued"
    reason: str | None = None
    key: str = field(default_factory=new_id)
    queued_at: float = field(default_factory=lambda: time.time())
    attempted: bool = False
    vetted: bool = True  # A turn is checked for prompt injection on its way out, where that holds nobody up.
    seq: int = 0

    @classmethod
    def storing(cls, memory: Memory, *, replace: bool = False, hold: str | None = None, vetted: bool = True) -> "Write":
        body = memory.model_dump_json(exclude={"text"})
        action: Action = "replace" if replace else "store"
        return cls(
            action, memory.id, memory.space, memory.text, body, "held" if hold else "queued", hold, vetted=vetted
        )

    @property
    def stores(self) -> bool:
        return self.action in ("store", "replace")

    def fields(self) -> dict[str, Any]:
        return dict(json.loads(self.body)) | ({"text": self.text} if self.text else {})

    def memory(self) -> Memory:
        return Memory.model_validate(self.fields())


@dataclass(frozen=True)
class Backlog:
    pending: int = 0
    held: int = 0
    refused: int = 0
    stranded: int = 0
    oldest_queued_at: float | None = None


class Outbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    @staticmethod
    def append(connection: sqlite3.Connection, config: Config, writes: Iterable[Write]) -> None:
        routes.register(connection, config)
        connection.executemany(
            """
            INSERT INTO writes VALUES (
                NULL, :key, :action, :memory_id, :space, :text, :body, :state, :reason, :route, :queued_at,
                :attempted, :vetted
            )
            """,
            [vars(write) | {"route": config.route} for write in writes],
        )

    def due(self, config: Config, limit: int) -> list[Write]:
        """The head of the line. A change to a memory that is itself out of line waits for it."""
        return self._select(
            f"""
            state = 'queued' AND route IN ({routes.SAME_ACCOUNT}) AND NOT (action = 'update' AND EXISTS (
                SELECT 1 FROM writes AS earlier WHERE earlier.memory_id = writes.memory_id
                AND earlier.space = writes.space AND earlier.action = 'store' AND earlier.state != 'queued'
            )) ORDER BY seq LIMIT ?
            """,
            config.route,
            limit,
        )

    def has_queued(self) -> bool:
        return bool(self._database.rows("SELECT 1 FROM writes WHERE state = 'queued' LIMIT 1"))

    def queued_in(self, spaces: Sequence[str], limit: int) -> list[Write]:
        """The newest queued writes to `spaces`, oldest first."""
        where = "state = 'queued' AND space IN (SELECT value FROM json_each(?)) ORDER BY seq DESC LIMIT ?"
        return self._select(where, json.dumps(spaces), limit)[::-1]

    def everything_in(self, spaces: Sequence[str]) -> Iterator[Write]:
        where = "seq > ? AND space IN (SELECT value FROM json_each(?)) ORDER BY seq LIMIT ?"
        after = 0
        while page := self._select(where, after, json.dumps(spaces), _PAGE):
            yield from page
            after = page[-1].seq

    def about(self, memory_id: str) -> list[Write]:
        return self._select("memory_id = ? ORDER BY seq", memory_id)

    def out_of_line(self, config: Config) -> list[Write]:
        """What waits for a person: the held, the refused and the stranded."""
        return [
            dataclasses.replace(write, state="stranded", reason=_STRANDED) if write.state == "queued" else write
            for write in self._select(f"state != 'queued' OR {routes.ELSEWHERE} ORDER BY seq", *[config.route] * 2)
        ]

    def backlog(self, config: Config) -> Backlog:
        ((pending, held, refused, stranded, oldest),) = self._database.rows(
            f"""
            SELECT total(state = 'queued'), total(state = 'held'), total(state = 'refused'),
                total(state = 'queued' AND {routes.ELSEWHERE}),
                min(CASE state WHEN 'queued' THEN queued_at END)
            FROM writes
            """,
            config.route,
            config.route,
        )
        return Backlog(int(pending), int(held), int(refused), int(stranded), oldest)

    def claim(self, writes: Sequence[Write]) -> bool:
        """Note that `writes` may arrive from now on. False if one was withdrawn since it was read."""
        with self._database.transaction() as connection:
            if connection.execute(f"SELECT count(*) FROM writes WHERE {_among(writes)}").fetchone()[0] < len(writes):
                return False
            connection.execute(f"UPDATE writes SET attempted = 1 WHERE {_among(writes)}")
            return True

    def settle(self, writes: Sequence[Write], receipts: Sequence[Receipt] = ()) -> None:
        """Drop delivered writes, and remember the ids under which the service keeps what is not a turn."""
        aliases = [
            (write.memory_id, write.space, receipt.stored_as)
            for write, receipt in zip(writes, receipts, strict=False)
            if receipt.stored_as not in (None, write.memory_id) and write.memory().origin.kind != "turn"
        ]
        with self._database.transaction() as connection:
            connection.execute(f"DELETE FROM writes WHERE {_among(writes)}")
            connection.executemany("INSERT OR REPLACE INTO aliases VALUES (?, ?, ?)", aliases)
            answered = zip(writes, receipts, strict=False)
            Imports.forget(connection, [(w.memory_id, w.space) for w, r in answered if r.outcome == "forgotten"])

    def set_aside(self, write: Write, state: Literal["held", "refused"], reason: str) -> None:
        with self._database.transaction() as connection:
            connection.execute(f"UPDATE writes SET state = ?, reason = ? WHERE {_among([write])}", (state, reason))

    def release(self, config: Config, write: Write, text: str) -> None:
        """Put a write back in line, for the current account."""
        with self._database.transaction() as connection:
            routes.register(connection, config)
            outdate_profiles(connection)
            connection.execute(
                "UPDATE writes SET (state, reason, vetted, route, text, key) = ('queued', NULL, 1, ?, ?, ?) "
                "WHERE seq = ?",
                (config.route, text, new_id(), write.seq),
            )

    @staticmethod
    def withdraw(connection: sqlite3.Connection, memory_id: str, space: str) -> bool:
        """Drop every write about a memory. True if that was the end of it: the service never heard of it."""
        where = "memory_id = ? AND space = ?"
        unsent = connection.execute(
            f"SELECT 1 FROM writes WHERE {where} AND action = 'store' AND NOT attempted", (memory_id, space)
        ).fetchone()
        connection.execute(f"DELETE FROM writes WHERE {where}", (memory_id, space))
        return unsent is not None

    @staticmethod
    def discard(connection: sqlite3.Connection, write: Write) -> None:
        connection.execute(f"DELETE FROM writes WHERE {_among([write])}")

    @staticmethod
    def discard_citing(connection: sqlite3.Connection, memory_id: str, space: str) -> None:
        """Proposals that wait for review go with their sources, as stored ones do."""
        cites = "EXISTS (SELECT 1 FROM json_each(body, '$.origin.sources') WHERE value = ?)"
        connection.execute(f"DELETE FROM writes WHERE space = ? AND state = 'held' AND {cites}", (space, memory_id))

    @staticmethod
    def aliases_of(connection: sqlite3.Connection, stored_as: str, space: str) -> list[str]:
        """The ids that were sent for what the service keeps as `stored_as`."""
        query = "SELECT memory_id FROM aliases WHERE stored_as = ? AND space = ?"
        return [memory_id for (memory_id,) in connection.execute(query, (stored_as, space))]

    def stored_as(self, memory_id: str, space: str) -> str:
        found = self._database.rows("SELECT stored_as FROM aliases WHERE memory_id = ? AND space = ?", memory_id, space)
        return str(found[0][0]) if found else memory_id

    def _select(self, where: str, *parameters: object) -> list[Write]:
        columns = "action, memory_id, space, text, body, state, reason, key, queued_at, attempted, vetted, seq"
        return [Write(*row) for row in self._database.rows(f"SELECT {columns} FROM writes WHERE {where}", *parameters)]


def _among(writes: Sequence[Write]) -> str:
    """By key as well: the outbox that replaces a damaged one numbers its writes anew."""
    numbers, keys = ", ".join(str(write.seq) for write in writes), ", ".join(f"'{write.key}'" for write in writes)
    return f"seq IN ({numbers}) AND key IN ({keys})"
