"""Highlights as rows, and the queue of memories that have yet to be marked.

A highlight points at a span of a memory and holds none of its text.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Literal, get_args

from satchel.models import HighlightKind, Memory
from satchel_server.index.base import Floats
from satchel_server.store.sql import rows
from satchel_server.store.sql.connection import Connection, Row

# What a sentence does to others: it `changes` or `closes` an earlier highlight, `corrects` the exchange before it,
# `frames` what follows as fiction, or `withdraws` what came before. A reply that `denies` knowing is never shown.
Effect = Literal["changes", "closes", "corrects", "frames", "withdraws", "denies"]

# Index files hold their places.
_LABELS = (*get_args(HighlightKind), *get_args(Effect), "always", "cue", "by_model")
AMENDING = ("corrects", "withdraws", "frames")  # The effects that reach other messages of the chat.
AMENDS_A_CHAT = f"effect IN {AMENDING}"  # The schema has an index on this condition.
_MARKABLE = "status = 'active' AND type <> 'knowledge' AND kind <> 'derived'"

AccountAndSpace = tuple[int, str]
BEFORE_ALL_SPACES: AccountAndSpace = (0, "")


@dataclass(slots=True)  # Not frozen, which would make it five times slower to build.
class HighlightRow:
    """Times are microseconds since 1970. A highlight without a `kind` is kept only for its `effect`."""

    memory: int  # The number of its source.
    start: int
    chars: int
    said_at: int
    session: str | None
    kind: HighlightKind | None = None
    effect: Effect | None = None
    confidence: float = 0  # The chance that it is lasting.
    always: bool = False
    cue: bool = False  # It repeats another highlight's span, under the vector of a request on which that bears.
    due: int | None = None
    since: int | None = None  # What it corrects or withdraws was said in its chat from this time on.
    replaces_memory: int | None = None
    replaces_start: int | None = None
    by_model: bool = False  # A language model marked it, or wrote this cue.
    model: str = ""  # The embedding model that made `vector`.
    vector: bytes = b""  # 16-bit floats.

    def with_vector(self, model: str, vector: Floats) -> "HighlightRow":
        return replace(self, model=model, vector=vector.astype("<f2").tobytes())


@dataclass(frozen=True)
class Unmarked:
    """A memory that waits to be marked. An edit gives it a new `ticket`."""

    ticket: int
    account: int
    number: int
    memory: Memory


COLUMNS = [field.name for field in fields(HighlightRow)]


@cache
def label_bits(*labels: str | None) -> int:
    """A bit for each of these kinds, effects and flags."""
    return sum(1 << _LABELS.index(label) for label in labels if label)


def tables(*, serial: str, name: str, binary: str, erasable: str) -> tuple[str, ...]:
    """`erasable` is the type of a column whose values come from `Connection.keep`."""
    return (
        f"""CREATE TABLE highlights (
            number {serial}, account BIGINT NOT NULL, space {name} NOT NULL,
            memory BIGINT NOT NULL, start INTEGER NOT NULL, chars INTEGER NOT NULL, said_at BIGINT NOT NULL,
            session {name}, kind TEXT, effect TEXT, confidence DOUBLE PRECISION NOT NULL, always BOOLEAN NOT NULL,
            cue BOOLEAN NOT NULL, due BIGINT, since BIGINT, replaces_memory BIGINT, replaces_start INTEGER,
            by_model BOOLEAN NOT NULL, model TEXT NOT NULL, vector {erasable} NOT NULL
        )""",
        "CREATE INDEX highlights_by_memory ON highlights (memory)",
        "CREATE INDEX highlights_by_kind ON highlights (account, space, kind, said_at) WHERE NOT cue",
        "CREATE INDEX highlights_always ON highlights (account, space, kind, said_at) WHERE always",
        "CREATE INDEX highlights_by_due ON highlights (account, space, due) WHERE due IS NOT NULL",
        "CREATE INDEX highlights_replacing ON highlights (replaces_memory) WHERE replaces_memory IS NOT NULL",
        f"CREATE INDEX highlights_amending ON highlights (account, session) WHERE {AMENDS_A_CHAT}",
        # What is `old` waits for what was just said, so that an import does not hold up a chat.
        f"""CREATE TABLE unmarked (
            ticket {serial}, memory BIGINT NOT NULL UNIQUE, account BIGINT NOT NULL, space {name} NOT NULL,
            old BOOLEAN NOT NULL
        )""",
        "CREATE INDEX unmarked_in_order ON unmarked (account, space, old, memory)",
        "CREATE INDEX memories_by_session ON memories (account, session, said_at) WHERE session IS NOT NULL",
        # What made the terms and the highlights. A rebuild has reached the memory numbered `reached`, or is over.
        f"CREATE TABLE index_versions (part {name} PRIMARY KEY, version TEXT NOT NULL, reached BIGINT)",
        f"CREATE TABLE classifiers (version {name} PRIMARY KEY, weights {binary} NOT NULL)",
    )


def enqueue(db: Connection, number: int, memory: Memory) -> None:
    """Have a memory marked, if it is of a kind that can be."""
    sql = f"""INSERT INTO unmarked (memory, account, space, old)
              SELECT number, account, space, ? FROM memories WHERE number = ? AND {_MARKABLE}"""
    db.run(sql, _is_old(memory), number)


def enqueue_again(db: Connection, number: int, memory: Memory) -> None:
    """Under a new ticket, so that marking that is under way does not count."""
    db.run("DELETE FROM unmarked WHERE memory = ?", number)
    enqueue(db, number, memory)


def enqueue_replacing(db: Connection, changed: Mapping[int, Memory]) -> None:
    """Have whatever closed or changed a sentence of these memories marked again. The keys are their numbers."""
    found = db.run("SELECT DISTINCT memory FROM highlights WHERE replaces_memory IN ?", list(changed))
    if not found:
        return
    replacing = [number for (number,) in found]
    db.run("DELETE FROM unmarked WHERE memory IN ?", replacing)
    # They count as old if an edited memory does, so that they are marked after it.
    sql = f"""INSERT INTO unmarked (memory, account, space, old)
              SELECT number, account, space, ? FROM memories WHERE number IN ? AND {_MARKABLE}"""
    db.run(sql, any(map(_is_old, changed.values())), replacing)


def that_replace_another(db: Connection, numbers: list[int]) -> set[int]:
    """Those of these memories that close or change a highlight."""
    found = db.run("SELECT memory, replaces_memory FROM highlights WHERE memory IN ?", numbers)
    return {number for number, replaced in found if replaced is not None}


def _is_old(memory: Memory) -> bool:
    return memory.said_at < datetime.now(UTC) - timedelta(days=1)


def without_cues(db: Connection, number: int) -> list[HighlightRow]:
    """The highlights of a memory, less the rows of their cues."""
    sql = f"SELECT {', '.join(COLUMNS[:-1])}, {db.kept('vector')} FROM highlights WHERE memory = ? AND NOT cue"
    return [HighlightRow(*row) for row in db.run(sql, number)]


def enqueue_behind_older(db: Connection, waiting: Unmarked) -> None:
    """Have a memory marked once more after those that it went ahead of, if there are any."""
    sql = "SELECT 1 FROM unmarked WHERE account = ? AND space = ? AND old = TRUE AND memory < ? LIMIT 1"
    place = (waiting.account, waiting.memory.space, waiting.number)
    if db.run(sql, *place):
        db.run("INSERT INTO unmarked (account, space, memory, old) VALUES (?, ?, ?, TRUE)", *place)


def enqueue_all(db: Connection, account: int) -> None:
    # Locks the account as its writers do. A ticket for a memory that one is erasing would stay in the queue for ever.
    db.run("UPDATE accounts SET id = id WHERE number = ?", account)
    sql = f"""INSERT INTO unmarked (memory, account, space, old) SELECT number, account, space, TRUE FROM memories
              WHERE account = ? AND {_MARKABLE} ORDER BY number ON CONFLICT (memory) DO NOTHING"""
    db.run(sql, account)


def unmarked(db: Connection, limit: int, after: AccountAndSpace | None) -> list[Unmarked]:
    """Some of those in one space, in order, so that each can amend the ones before it.

    It is the space that was written to last, or with `after` the next that has any, going round by account and name.
    """
    if after is None:
        chosen = db.run("SELECT account, space FROM unmarked ORDER BY ticket DESC LIMIT 1")
    else:
        chosen = _next_waiting_space(db, *after) or _next_waiting_space(db, *BEFORE_ALL_SPACES)
    sql = f"""SELECT memory, ticket, account FROM unmarked
              WHERE account = ? AND space = ? ORDER BY old, memory LIMIT {limit}"""
    tickets = db.run(sql, *chosen[0]) if chosen else []
    memories = rows.by_number(db, [number for number, *_ in tickets])
    return [Unmarked(ticket, account, n, memories[n]) for n, ticket, account in tickets if n in memories]


def _next_waiting_space(db: Connection, account: int, space: str) -> list[Row]:
    # With the one condition `(account, space) > (?, ?)`, SQLite would step through all the rows of that space.
    sql = "SELECT account, space FROM unmarked WHERE {} ORDER BY account, space LIMIT 1"
    in_this_account = db.run(sql.format("account = ? AND space > ?"), account, space)
    return in_this_account or db.run(sql.format("account > ?"), account)


def dequeue(db: Connection, waiting: Unmarked) -> bool:
    """False if the memory was edited, erased or marked by another replica since it was read."""
    return bool(db.run("DELETE FROM unmarked WHERE ticket = ? RETURNING 1", waiting.ticket))


def add(db: Connection, account: int, space: str, highlights: Sequence[HighlightRow]) -> None:
    columns = ["account", "space", *COLUMNS]
    sql = f"INSERT INTO highlights ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
    for highlight in highlights:
        values = [getattr(highlight, column) for column in COLUMNS[:-1]]
        db.run(sql, account, space, *values, db.keep(highlight.vector))


def remove(db: Connection, numbers: list[int]) -> dict[int, str]:
    """Erase the highlights of these memories, and take them out of the queue.

    Returns the number and the space of each that had any.
    """
    db.run("DELETE FROM unmarked WHERE memory IN ?", numbers)
    removed = db.run("DELETE FROM highlights WHERE memory IN ? RETURNING memory, space, vector", numbers)
    for *_, vector in removed:
        db.wipe(vector)
    return {number: space for number, space, _ in removed}
