"""Passages in the database, and the segments that follow them.

The table `shelves` has a row for each space, with its revision. Every change to a space's passages stamps them with the
next revision, so an index catches up by reading the newer rows, whichever process wrote them. For that reason an erased
passage leaves a row that holds only its number.
"""

import sqlite3
import struct
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np

from satchel.models import Memory
from satchel.visibility import Visibility
from satchel_server.index.base import (
    EMBEDDING_WINDOW,
    SOURCE_DEPTH,
    Excerpt,
    Floats,
    Integers,
    Lookup,
    Pool,
    SearchIndex,
    Sources,
    VectorModel,
    Wanted,
)
from satchel_server.index.passages import Passage, chat_number, checksum, thread
from satchel_server.store.sql import vector_model
from satchel_server.store.sqlite import cells, gathering, rows, staging
from satchel_server.store.sqlite.database import Database
from satchel_server.store.sqlite.nearest_highlights import nearest_highlights
from satchel_server.store.sqlite.segments import wiping
from satchel_server.store.sqlite.segments.files import Files
from satchel_server.store.sqlite.segments.flushing import Flushing
from satchel_server.store.sqlite.segments.loaded import LoadedSpaces
from satchel_server.store.sqlite.segments.segment import TYPES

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

_ERASED = -1  # In place of a type.


class SqliteIndex(SearchIndex):
    """The methods that are given a connection run inside the transaction that writes the memory numbered `number`."""

    def __init__(self, database: Database, path: Path, *, immutable: bool) -> None:
        self._database = database
        self._immutable = immutable
        self._files = Files(path)
        self.loaded = LoadedSpaces(database, self._files)
        self._flushing = Flushing(database, self._files, self.loaded)

    def add(self, db: sqlite3.Connection, account: int, number: int, memory: Memory, cuts: list[Passage]) -> None:
        session = thread(memory)
        shared = (
            *_next_revision(db, account, memory.space),
            number,
            TYPES.index(memory.type),
            memory.status == "active",
            memory.origin.kind == "turn",
            chat_number(memory.space, session) if session else -number,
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
        sql = f"""UPDATE passages SET revision = ?, memory = NULL, start = 0, chars = 0, type = {_ERASED}, active = 0,
                  turn = 0, thread = 0, said_at = 0, terms = 0, vector = 0 WHERE memory = ?"""
        db.execute(sql, (revision, number))

    def change_highlights(self, db: sqlite3.Connection, account: int, number: int, space: str) -> None:
        _, revision = _next_revision(db, account, space)
        sql = "UPDATE passages SET revision = ? WHERE passage = (SELECT min(passage) FROM passages WHERE memory = ?)"
        db.execute(sql, (revision, number))

    def is_current(
        self, db: sqlite3.Connection, account: int, number: int, memory: Memory, cuts: list[Passage]
    ) -> bool:
        sql = f"SELECT start, chars, {cells.content('terms')} FROM passages WHERE memory = ? ORDER BY passage"
        stored = [(start, chars, _unpack(packed)) for start, chars, packed in db.execute(sql, (number,))]
        return stored == [(p.start, p.stop - p.start, _unpack(_pack(p))) for p in cuts]

    def finish_erasure(self, account: int, spaces: Collection[str]) -> None:
        """Call after the commit. Takes what was erased from these spaces out of memory and out of their files."""
        self.loaded.drop(lambda owner, space: owner == account and space in spaces)
        with self._database.read() as db:
            found = db.run("SELECT shelf FROM shelves WHERE account = ? AND space IN ?", account, list(spaces))
        for shelf in self._files.shelves().intersection(shelf for (shelf,) in found):
            wiping.wipe(self._database, self._files, shelf, insist=True)

    def finish_account_erasure(self, account: int) -> None:
        """Call after the commit. Takes an erased account out of memory, and deletes the files that have no owner."""
        self.loaded.drop(lambda owner, space: owner == account)
        with self._database.read() as db:
            owned = db.run("SELECT shelf FROM shelves")
        for shelf in self._files.shelves().difference(shelf for (shelf,) in owned):
            wiping.wipe(self._database, self._files, shelf, insist=True)

    def resume_erasures(self) -> None:
        """Finish any wiping that a kill cut short, without waiting for other processes."""
        for shelf in self._files.shelves():
            wiping.wipe(self._database, self._files, shelf, insist=False)

    def upkeep(self) -> Iterator[None]:
        return iter(()) if self._immutable else self._flushing.steps()

    def gather(
        self, account: int, visibility: Visibility, lookup: Lookup, vector: Floats | None, sources: Sources = tuple
    ) -> Pool | None:
        spaces = self.loaded.of(account, visibility.spaces)
        return gathering.gather(spaces, visibility, lookup, vector, lambda: self._last_passages(sources()))

    def _last_passages(self, memories: Sequence[int]) -> Integers:
        """The numbers and the threads of the last few passages of these memories."""
        if not memories:
            return np.zeros((2, 0), dtype=np.int64)
        sql = f"SELECT passage, thread FROM passages WHERE memory IN ? ORDER BY passage + 0 DESC LIMIT {SOURCE_DEPTH}"
        with self._database.read() as db:
            return np.array(db.run(sql, list(memories)), dtype=np.int64).reshape(-1, 2).T

    def nearest_highlights(
        self, account: int, spaces: Sequence[str], vector: Floats, wanted: Sequence[Wanted]
    ) -> list[list[int]]:
        return nearest_highlights(self.loaded.of(account, spaces), vector, wanted)

    def may_mention(self, account: int, visibility: Visibility, signs: list[set[str]]) -> Iterator[list[int]]:
        """Lists of memories' numbers, among which are all visible memories that have one of each set of signs."""
        for space, snapshot in sorted(self.loaded.of(account, visibility.spaces).items()):
            yield from gathering.may_mention(space, snapshot, visibility, signs)

    def excerpts(self, numbers: Sequence[int]) -> dict[int, Excerpt]:
        sql = f"""SELECT passage, start, chars, {rows.COLUMNS}
                  FROM (SELECT passage, start, chars, memory FROM passages WHERE passage {rows.AMONG})
                  CROSS JOIN memories ON number = memory"""
        with self._database.read() as db:
            found = db.execute(sql, (rows.array(numbers),)).fetchall()
        return {number: Excerpt(rows.to_memory(row), start, start + chars) for number, start, chars, *row in found}

    def unembedded(self, limit: int) -> dict[int, str]:
        sql = f"""WITH newest AS (
                      SELECT passage, shelf, turn FROM passages WHERE vector IS NULL ORDER BY passage DESC LIMIT ?
                  ), chosen AS (
                      SELECT passage, row_number() OVER (PARTITION BY shelf, turn ORDER BY passage DESC) AS place
                      FROM newest ORDER BY place, passage DESC LIMIT ?
                  )
                  SELECT passage, substr({rows.TEXT}, start + 1, chars)
                  FROM chosen CROSS JOIN passages USING (passage) CROSS JOIN memories ON number = memory"""
        with self._database.read() as db:
            return dict(db.execute(sql, (max(limit, EMBEDDING_WINDOW), limit)))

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
