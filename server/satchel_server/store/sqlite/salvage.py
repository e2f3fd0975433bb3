"""Copies what can be read of a damaged file into a new store. The search index is made afresh from the memories."""

import json
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from satchel.errors import SatchelError
from satchel.models import Memory, new_id
from satchel.sqlite_remains import Remains, Row
from satchel_server.store.readings import parse_marks, without_words
from satchel_server.store.sql import rows
from satchel_server.store.sql.schema import LEDGER
from satchel_server.store.sqlite import SqliteStore, lost_rows, schema
from satchel_server.store.sqlite.database import Database

# The tables that cannot be made again from the memories. They are copied row by row, so they must refer to a memory
# by its id and not by its number, and to no cell. `replies` is left out, so that a lost write can be sent again.
COPIED_TABLES = ("accounts", "keys", "scopes", "tombstones", "merges", "jobs")


@dataclass(frozen=True)
class Identity:
    """The account of a private service."""

    id: str
    name: str


@dataclass(frozen=True)
class Lost:
    """A memory that is known to have existed, and whose text is gone."""

    id: str
    space: str
    said_at: str


@dataclass
class Outcome:
    salvaged: int = 0
    without_details: int = 0  # How many of those have lost their tags, and perhaps their session.
    lost: list[Lost] = field(default_factory=list)
    may_have_lost_more: bool = False
    incomplete_tables: list[str] = field(default_factory=list)  # Those of `COPIED_TABLES` that may have lost rows.


def salvage(damaged: Path, target: Path, identity: Identity) -> Outcome:
    """Write a new store at `target`. `damaged` is only read. `identity` stands in if the account's row is gone."""
    remains = Remains(damaged, [LEDGER, *(";".join(statements) for statements in schema.MIGRATIONS.values())])
    if {row["name"] for row in remains.rows("migrations")} - schema.MIGRATIONS.keys():
        raise SatchelError(f"{damaged} was written by a newer Satchel. Upgrade Satchel to repair it.")
    # A wiped text is all zeros, and no whole text has any.
    cells = remains.rows("cells")
    texts = {row["cell"]: row["content"] for row in cells if isinstance(row["content"], str)}
    texts = {cell: text for cell, text in texts.items() if "\0" not in text}
    rebuilt = lost_rows.rebuild(remains, texts)
    found = sorted([*remains.rows("memories"), *rebuilt], key=lambda row: row["number"])

    with closing(SqliteStore(target)) as store:
        accounts = _copy_tables(remains, target, identity)
        stored: set[int] = set()
        for account in accounts:
            stored |= _store_memories(store, account, [row for row in found if row["account"] == account], texts)
            _restore_tombstones(store, account, remains)
            _restore_readings(store, account, remains)

    known = {entry["rowid"]: entry for entry in remains.rows("memories_by_time")}
    known |= {row["number"]: row for row in found}
    lost = sorted((row for number, row in known.items() if number not in stored), key=lambda row: row["said_at"])
    return Outcome(
        salvaged=len(stored),
        without_details=sum(row["number"] in stored for row in rebuilt),
        lost=[Lost(row["id"], row["space"], rows.from_micros(row["said_at"]).isoformat()) for row in lost],
        may_have_lost_more=not remains.rows("cells") or {"memories", "memories_by_time"} <= remains.broken,
        incomplete_tables=[name for name in COPIED_TABLES if name in remains.broken],
    )


def _copy_tables(remains: Remains, target: Path, identity: Identity) -> list[int]:
    """Copy `COPIED_TABLES`, make up for any account whose own row is gone, and return the accounts' numbers."""
    with closing(Database(target)) as database, database.write() as db:
        for table in COPIED_TABLES:
            for row in remains.rows(table):
                sql = f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
                db.run(sql, *row.values())
        listed = {row["number"] for row in remains.rows("accounts")}
        mentioned = {row["account"] for table in ("keys", "memories", "tombstones") for row in remains.rows(table)}
        numbers = sorted(listed | mentioned) or [1]
        for number in numbers:
            if number not in listed:
                own = identity if number == numbers[0] else Identity(new_id(), f"account-{number}")
                db.run("INSERT INTO accounts VALUES (?, ?, ?)", number, own.id, own.name)
    return numbers


def _store_memories(store: SqliteStore, account: int, found: list[Row], texts: dict[int, str]) -> set[int]:
    """Store the memories that are whole, and return their old numbers."""
    stored = set()
    with store.transaction(account) as transaction:
        for row in found:
            memory = _memory(row, texts)
            if memory is None or transaction.any_forgotten(memory.space, [memory.id]):
                continue
            if transaction.get(memory.id, [memory.space]):
                continue
            if memory.label and transaction.labelled(memory.space, memory.label):
                memory = memory.model_copy(update={"label": None})
            transaction.insert(memory)
            stored.add(row["number"])
    return stored


def _memory(row: Row, texts: dict[int, str]) -> Memory | None:
    text = texts.get(row["body"])
    if text is None:
        return None
    try:
        return rows.to_memory([*(row.get(name) for name in rows.FIELDS.split(", ")), text])
    except (ValueError, TypeError, OverflowError):
        return None


def _restore_readings(store: SqliteStore, account: int, remains: Remains) -> None:
    """Keep what a language model was paid to mark. Where a source may be lost, so are the model's own words."""
    contents = {row["cell"]: row["content"] for row in remains.rows("cells")}
    sources = defaultdict(list)
    for row in remains.rows("reading_sources"):
        sources[row["reading"]].append(row)
    with store.transaction(account) as transaction:
        for reading in remains.rows("readings"):
            if reading["account"] != account or reading["marks"] not in contents:
                continue
            named = {row["id"]: row["in_stretch"] for row in sources[reading["number"]]}
            here = {memory.id for memory in transaction.readings.messages(reading["space"], named).values()}
            read = {memory_id for memory_id in here if named[memory_id]}
            with suppress(ValueError):
                marks = [mark for mark in parse_marks(contents[reading["marks"]]) if mark.source in read]
                if here != named.keys() or "reading_sources" in remains.broken:
                    marks = [without_words(mark, named.keys() - here) for mark in marks]
                if read:
                    transaction.add_reading(reading["space"], reading["reader"], marks, read, here)


def _restore_tombstones(store: SqliteStore, account: int, remains: Remains) -> None:
    """Go on refusing the ids that were forgotten, where a tombstone or its list of spaces is destroyed.

    The replies to requests to forget name the same ids. Each is refused in every space that does not hold it.
    """

    def own(table: str) -> list[Row]:
        return [row for row in remains.rows(table) if row["account"] == account]

    if not remains.broken & {"tombstones", "scopes"}:
        return
    scopes = {row["scope"] for row in own("scopes")}
    forgotten = {row["id"] for row in own("tombstones")}
    for row in own("replies"):
        with suppress(ValueError):
            forgotten.update(json.loads(row["reply"]).get("ids", []))
    forgotten -= {row["id"] for row in own("tombstones") if row["scope"] in scopes}
    spaces = {row["space"] for table in ("scopes", "shelves", "memories") for row in own(table)}
    with store.transaction(account) as transaction:
        by_spaces: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
        holders: defaultdict[str, set[str]] = defaultdict(set)
        for row in [*own("memories"), *own("memories_by_time")]:
            holders[row["id"]].add(row["space"])
        for memory_id in forgotten:
            by_spaces[tuple(sorted(spaces - holders[memory_id]))].append(memory_id)
        for absent_from, ids in by_spaces.items():
            transaction.erase(ids, absent_from)
