"""Passages on disk, and the loaded indexes that follow them.

The table `shelves` has a row for each space, with its revision. Every change to a space's passages stamps them with the
next revision, so a loaded index catches up by reading the newer rows, whichever process wrote them. For that reason an
erased passage leaves a row that holds only its number.
"""

import sqlite3
import struct
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from satchel.models import Memory
from satchel.visibility import Visibility
from satchel_server.index.base import Excerpt, Floats, Lookup, Pool, SearchIndex, VectorModel
from satchel_server.index.passages import Passage, checksum, thread
from satchel_server.store.sql import vector_model
from satchel_server.store.sqlite import cells, rows, staging
from satchel_server.store.sqlite.database import Database
from satchel_server.store.sqlite.gathering import TYPES, gather, thread_number
from satchel_server.store.sqlite.loaded import ERASED, FIELDS, LoadedIndex

TABLES = (
    """CREATE TABLE shelves (
        shelf INTEGER PRIMARY KEY, account INTEGER NOT NULL, space TEXT NOT NULL, revision INTEGER NOT NULL,
        UNIQUE (account, space)
    )""",
    # What is made from the text lies in cells, little-endian. `terms` is the 64 bits of traits and a 32-bit checksum
    # of each term; `vector` is 16-bit floats. An erased passage has 0 for both.
    """CREATE TABLE passages (
        passage INTEGER PRIMARY KEY AUTOINCREMENT, shelf INTEGER NOT NULL, revision INTEGER NOT NULL, memory INTEGER,
        start INTEGER NOT NULL, chars INTEGER NOT NULL, type INTEGER NOT NULL, active INTEGER NOT NULL,
        turn INTEGER NOT NULL, thread INTEGER NOT NULL, said_at INTEGER NOT NULL,
        terms INTEGER NOT NULL, vector INTEGER
    )""",
    "CREATE INDEX passages_by_memory ON passages (memory)",
    "CREATE INDEX passages_by_revision ON passages (shelf, revision)",
    "CREATE INDEX passages_to_embed ON passages (passage, shelf) WHERE vector IS NULL",
)

_ROWS_AT_ONCE = 2048


@dataclass
class _LoadedAccount:
    by_space: defaultdict[str, LoadedIndex] = field(default_factory=lambda: defaultdict(LoadedIndex))
    model: VectorModel | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)


class SqliteIndex(SearchIndex):
    """`add`, `change_status` and `remove` run inside the transaction that writes the memory numbered `number`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._accounts: dict[int, _LoadedAccount] = {}

    def add(self, db: sqlite3.Connection, account: int, number: int, memory: Memory, cuts: list[Passage]) -> None:
        session = thread(memory)
        shared = (
            *_next_revision(db, account, memory.space),
            number,
            TYPES.index(memory.type),
            memory.status == "active",
            memory.origin.kind == "turn",
            thread_number(memory.space, session) if session else -number,
            rows.to_micros(memory.said_at),
        )
        db.executemany(
            """INSERT INTO passages (shelf, revision, memory, type, active, turn, thread, said_at, start, chars, terms)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            [(*shared, p.start, p.stop - p.start, cells.put(db, _pack(p))) for p in cuts],
        )

    def change_status(self, db: sqlite3.Connection, account: int, number: int, memory: Memory) -> None:
        _, revision = _next_revision(db, account, memory.space)
        sql = "UPDATE passages SET revision = ?, active = ? WHERE memory = ?"
        db.execute(sql, (revision, memory.status == "active", number))

    def remove(self, db: sqlite3.Connection, account: int, number: int, memory: Memory) -> None:
        staging.erase(db, number)
        for held in db.execute("SELECT terms, vector FROM passages WHERE memory = ?", (number,)).fetchall():
            for cell in filter(None, held):
                cells.wipe(db, cell)
        _, revision = _next_revision(db, account, memory.space)
        sql = f"""UPDATE passages SET revision = ?, memory = NULL, start = 0, chars = 0, type = {ERASED}, active = 0,
                  turn = 0, thread = 0, said_at = 0, terms = 0, vector = 0 WHERE memory = ?"""
        db.execute(sql, (revision, number))

    def is_current(
        self, db: sqlite3.Connection, account: int, number: int, memory: Memory, cuts: list[Passage]
    ) -> bool:
        sql = f"SELECT start, chars, {cells.content('terms')} FROM passages WHERE memory = ? ORDER BY passage"
        stored = [(start, chars, _unpack(packed)) for start, chars, packed in db.execute(sql, (number,))]
        return stored == [(p.start, p.stop - p.start, _unpack(_pack(p))) for p in cuts]

    def refresh(self, account: int) -> None:
        """Bring what is in memory up to date now, so that nothing erased lingers there."""
        if loaded := self._accounts.get(account):
            with loaded.lock:
                self._catch_up(account, loaded, list(loaded.by_space))

    def gather(self, account: int, visibility: Visibility, lookup: Lookup, vector: Floats | None) -> Pool | None:
        loaded = self._accounts.setdefault(account, _LoadedAccount())
        with loaded.lock:
            return gather(self._catch_up(account, loaded, visibility.spaces), visibility, lookup, vector)

    def excerpts(self, numbers: Sequence[int]) -> dict[int, Excerpt]:
        sql = f"""SELECT passage, start, chars, {rows.COLUMNS}
                  FROM (SELECT passage, start, chars, memory FROM passages WHERE passage {rows.AMONG})
                  CROSS JOIN memories ON number = memory"""
        with self._database.read() as db:
            found = db.execute(sql, (rows.array(numbers),)).fetchall()
        return {number: Excerpt(rows.to_memory(row), start, start + chars) for number, start, chars, *row in found}

    def unembedded(self, limit: int) -> dict[int, str]:
        sql = f"""SELECT passage, substr({rows.TEXT}, start + 1, chars)
                  FROM passages CROSS JOIN memories ON number = memory
                  WHERE vector IS NULL ORDER BY passage DESC LIMIT ?"""
        with self._database.read() as db:
            return dict(db.execute(sql, (limit,)))

    def save_vectors(self, numbers: Sequence[int], vectors: Floats, made_by: VectorModel | None = None) -> None:
        packed = dict(zip(numbers, map(bytes, vectors.astype("<f2")), strict=True))
        with self._database.write() as db:
            if not vector_model.admits(db, made_by):
                return
            sql = f"SELECT passage, shelf FROM passages WHERE passage {rows.AMONG} AND vector IS NULL"
            waiting = dict(db.execute(sql, (rows.array(numbers),)))
            sql = f"UPDATE shelves SET revision = revision + 1 WHERE shelf {rows.AMONG} RETURNING shelf, revision"
            revisions = dict(db.execute(sql, (rows.array(waiting.values()),)))
            db.executemany(
                "UPDATE passages SET vector = ?, revision = ? WHERE passage = ?",
                [(cells.put(db, packed[number]), revisions[shelf], number) for number, shelf in waiting.items()],
            )

    def backlog(self, account: int) -> int:
        sql = """SELECT count(*) FROM passages INDEXED BY passages_to_embed CROSS JOIN shelves USING (shelf)
                 WHERE vector IS NULL AND account = ?"""
        with self._database.read() as db:
            return int(db.execute(sql, (account,)).fetchone()[0])

    def unembedded_total(self) -> int:
        with self._database.read() as db:
            return int(db.run("SELECT count(*) FROM passages WHERE vector IS NULL")[0][0])

    def model(self) -> VectorModel | None:
        with self._database.read() as db:
            return vector_model.read(db)

    def adopt(self, model: VectorModel) -> None:
        with self._database.write() as db:
            has_vectors = bool(db.run("SELECT 1 FROM passages WHERE vector LIMIT 1"))
            vector_model.adopt(db, model, has_vectors=has_vectors)

    def _catch_up(self, account: int, loaded: _LoadedAccount, spaces: Sequence[str]) -> dict[str, LoadedIndex]:
        """The loaded indexes of those spaces that were ever written to."""
        sql = f"SELECT space, shelf, revision FROM shelves WHERE account = ? AND space {rows.AMONG}"
        with self._database.read() as db:
            if (model := vector_model.read(db)) != loaded.model:
                loaded.by_space.clear()
                loaded.model = model
            found = db.execute(sql, (account, rows.array(spaces))).fetchall()
            for space, number, revision in found:
                if loaded.by_space[space].revision != revision:
                    index = loaded.by_space.pop(space)  # If reading fails half-way, the next search starts afresh.
                    _read_changes(db, number, index)
                    index.revision = revision
                    loaded.by_space[space] = index
        return {space: loaded.by_space[space] for space, *_ in found}


def _read_changes(db: sqlite3.Connection, number: int, index: LoadedIndex) -> None:
    changed = "FROM passages WHERE shelf = ? AND revision > ?"
    found = db.execute(
        f"SELECT {', '.join(f'ifnull({name}, 0)' for name in FIELDS[:-1])}, {cells.content('terms')} {changed}",
        (number, index.revision),
    )
    fields, terms = [], []
    while batch := found.fetchmany(_ROWS_AT_ONCE):
        *columns, packed = zip(*batch, strict=True)
        traits = [int.from_bytes(held[:8], "little") if held else 0 for held in packed]
        fields.append(np.array([*columns, traits], dtype=np.int64).T)
        terms += [held[8:] if held else b"" for held in packed]
    if fields:
        order = np.argsort((table := np.concatenate(fields))[:, 0])
        index.update(table[order], [terms[row] for row in order.tolist()])
        del table
    del fields, terms
    found = db.execute(f"SELECT passage, {cells.content('vector')} {changed} AND vector", (number, index.revision))
    while batch := found.fetchmany(_ROWS_AT_ONCE):
        numbers, vectors = zip(*batch, strict=True)
        index.put_vectors(numbers, np.frombuffer(b"".join(vectors), dtype="<f2").reshape(len(numbers), -1))


def _next_revision(db: sqlite3.Connection, account: int, space: str) -> tuple[int, int]:
    sql = """INSERT INTO shelves (account, space, revision) VALUES (?, ?, 1)
             ON CONFLICT (account, space) DO UPDATE SET revision = revision + 1 RETURNING shelf, revision"""
    ((shelf, revision),) = db.execute(sql, (account, space)).fetchall()
    return shelf, revision


def _pack(passage: Passage) -> bytes:
    checksums = set(map(checksum, passage.terms))
    return struct.pack(f"<q{len(checksums)}I", passage.traits, *checksums)


def _unpack(packed: bytes) -> tuple[int, set[int]]:
    traits, *checksums = struct.unpack(f"<q{len(packed) // 4 - 2}I", packed)
    return traits, set(checksums)
