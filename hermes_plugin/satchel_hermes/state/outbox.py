"""The writes that have not reached the service yet, in the order that they were made."""

import dataclasses
import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal

from satchel import Memory, Receipt
from satchel.models import new_id
from satchel_hermes.home.config import Config
from satchel_hermes.state.imports import Imports
from satchel_hermes.state.routes import ELSEWHERE, SAME_ACCOUNT, Routes

Action = Literal["store", "replace", "update", "forget"]
# A stranded write is a queued one that was made for another service or account.
WriteState = Literal["queued", "held", "refused", "stranded"]

_STRANDED = "It was queued for another service or account."
_PAGE = 500
# A queued change to a memory that is itself held or refused. No delivery can move it until a person has decided.
_BEHIND_REVIEW = """(
    state = 'queued' AND action = 'update' AND EXISTS (
        SELECT 1 FROM writes AS earlier WHERE earlier.memory_id = writes.memory_id
        AND earlier.space = writes.space AND earlier.action = 'store' AND earlier.state != 'queued'
    )
)"""


@dataclass(frozen=True)
class Write:
    """A change to one memory. `body` is the rest of the memory, or of the changes, beside its `text`."""

    action: Action
    memory_id: str
    space: str
    text: str = ""
    body: str = "{}"
    state: WriteState = "queued"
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

    @property
    def made_at(self) -> datetime:
        return datetime.fromtimestamp(self.queued_at, UTC)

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
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def append(self, config: Config, writes: Iterable[Write]) -> None:
        Routes(self._connection).register(config)
        self._connection.executemany(
            """
            INSERT INTO writes VALUES (
                NULL, :key, :action, :memory_id, :space, :text, :body, :state, :reason, :route, :queued_at,
                :attempted, :vetted
            )
            """,
            [vars(write) | {"route": config.route} for write in writes],
        )

    def due(self, config: Config, limit: int) -> list[Write]:
        """The next writes to send. A change to a memory that is itself held or refused waits for it."""
        where = f"state = 'queued' AND route IN ({SAME_ACCOUNT}) AND NOT {_BEHIND_REVIEW} ORDER BY seq LIMIT ?"
        return self._select(where, config.route, limit)

    def has_queued(self) -> bool:
        return self._connection.execute("SELECT 1 FROM writes WHERE state = 'queued' LIMIT 1").fetchone() is not None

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

    def ids_starting(self, start: str, spaces: Sequence[str]) -> list[str]:
        """The ids with this start of the new memories that are waiting."""
        where = "memory_id >= ? AND memory_id < ? || '~' AND space IN (SELECT value FROM json_each(?))"
        return [write.memory_id for write in self._select(where, start, start, json.dumps(spaces)) if write.stores]

    def for_review(self, config: Config) -> list[Write]:
        """What waits for a person: the held, the refused and the stranded."""
        writes = self._select(f"state != 'queued' OR {ELSEWHERE} ORDER BY seq", config.route, config.route)
        return [
            dataclasses.replace(write, state="stranded", reason=_STRANDED) if write.state == "queued" else write
            for write in writes
        ]

    def backlog(self, config: Config) -> Backlog:
        query = f"""
            SELECT total(state = 'queued'), total(state = 'held'), total(state = 'refused'),
                total(state = 'queued' AND {ELSEWHERE}),
                min(CASE state WHEN 'queued' THEN queued_at END)
            FROM writes WHERE NOT {_BEHIND_REVIEW}
        """
        row = self._connection.execute(query, (config.route, config.route)).fetchone()
        pending, held, refused, stranded, oldest = row
        return Backlog(int(pending), int(held), int(refused), int(stranded), oldest)

    def claim(self, writes: Sequence[Write]) -> bool:
        """Note that `writes` may arrive from now on. False if one was withdrawn since it was read."""
        (present,) = self._connection.execute(f"SELECT count(*) FROM writes WHERE {_among(writes)}").fetchone()
        if present < len(writes):
            return False
        self._connection.execute(f"UPDATE writes SET attempted = 1 WHERE {_among(writes)}")
        return True

    def settle(self, writes: Sequence[Write], receipts: Sequence[Receipt] = ()) -> None:
        """Drop delivered writes, and remember the ids under which the service keeps what is not a turn."""
        self.discard(writes)
        for write, receipt in zip(writes, receipts, strict=False):
            if receipt.stored_as not in (None, write.memory_id) and write.memory().origin.kind != "turn":
                alias = (write.memory_id, write.space, receipt.stored_as)
                self._connection.execute("INSERT OR REPLACE INTO aliases VALUES (?, ?, ?)", alias)
            if receipt.outcome == "forgotten":
                Imports(self._connection).forget(write.memory_id, write.space)

    def set_aside(self, write: Write, state: Literal["held", "refused"], reason: str) -> None:
        self._connection.execute(f"UPDATE writes SET state = ?, reason = ? WHERE {_among([write])}", (state, reason))

    def release(self, config: Config, write: Write, text: str) -> Write:
        """Queue a write that waited for review, for the current account, and return it as it now is."""
        released = dataclasses.replace(write, state="queued", reason=None, vetted=True, text=text, key=new_id())
        Routes(self._connection).register(config)
        self._connection.execute(
            "UPDATE writes SET (state, reason, vetted, route, text, key) = ('queued', NULL, 1, ?, ?, ?) WHERE seq = ?",
            (config.route, text, released.key, write.seq),
        )
        return released

    def withdraw(self, memory_id: str, space: str) -> bool:
        """Drop every write about a memory. True if that was the end of it: the service never heard of it."""
        where = "memory_id = ? AND space = ?"
        unsent = self._select(f"{where} AND action = 'store' AND NOT attempted", memory_id, space)
        self._connection.execute(f"DELETE FROM writes WHERE {where}", (memory_id, space))
        return bool(unsent)

    def discard(self, writes: Sequence[Write]) -> None:
        self._connection.execute(f"DELETE FROM writes WHERE {_among(writes)}")

    def discard_citing(self, memory_ids: Sequence[str], space: str) -> None:
        """Drop the held proposals that were drawn from these memories, as the service does with stored ones."""
        query = """
            DELETE FROM writes WHERE space = ? AND state = 'held' AND EXISTS (
                SELECT 1 FROM json_each(body, '$.origin.sources') WHERE value IN (SELECT value FROM json_each(?))
            )
        """
        self._connection.execute(query, (space, json.dumps(memory_ids)))

    def blank_removals(self, memory_id: str, space: str) -> None:
        """Drop the text of a memory's queued removals, which a service that erases by id does not need."""
        query = "UPDATE writes SET text = '' WHERE memory_id = ? AND space = ? AND action = 'forget'"
        self._connection.execute(query, (memory_id, space))

    def aliases_in(self, space: str) -> dict[str, list[str]]:
        """For each id that the service gave a memory, the ids that were sent for it."""
        aliases: dict[str, list[str]] = {}
        for row in self._connection.execute("SELECT stored_as, memory_id FROM aliases WHERE space = ?", (space,)):
            aliases.setdefault(row["stored_as"], []).append(row["memory_id"])
        return aliases

    def stored_as(self, memory_id: str, space: str) -> str:
        """The id under which the service keeps what was sent as `memory_id`."""
        query = "SELECT stored_as FROM aliases WHERE memory_id = ? AND space = ?"
        row = self._connection.execute(query, (memory_id, space)).fetchone()
        return str(row["stored_as"]) if row else memory_id

    def stored_among(self, memory_id: str, spaces: Sequence[str]) -> str:
        """`stored_as`, for a memory that is in one of `spaces`."""
        query = "SELECT stored_as FROM aliases WHERE memory_id = ? AND space IN (SELECT value FROM json_each(?))"
        row = self._connection.execute(query, (memory_id, json.dumps(spaces))).fetchone()
        return str(row["stored_as"]) if row else memory_id

    def _select(self, where: str, *parameters: object) -> list[Write]:
        columns = "action, memory_id, space, text, body, state, reason, key, queued_at, attempted, vetted, seq"
        rows = self._connection.execute(f"SELECT {columns} FROM writes WHERE {where}", parameters)
        return [Write(*row) for row in rows]


def _among(writes: Sequence[Write]) -> str:
    """An SQL condition for these writes. It has their keys too, since a salvaged outbox numbers its writes anew."""
    numbers = ", ".join(str(write.seq) for write in writes)
    keys = ", ".join(f"'{write.key}'" for write in writes)
    return f"seq IN ({numbers}) AND key IN ({keys})"
