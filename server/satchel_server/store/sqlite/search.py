"""Passages, their keywords (FTS5) and their vectors."""

import sqlite3
from collections.abc import Sequence

from satchel.models import Memory, Query
from satchel_server.search.index import Passage, SearchIndex
from satchel_server.search.passages import spans, terms
from satchel_server.store.sqlite import rows
from satchel_server.store.sqlite.database import Database

TABLES = (
    """CREATE TABLE passages (
        passage INTEGER PRIMARY KEY AUTOINCREMENT, memory INTEGER NOT NULL,
        start INTEGER NOT NULL, stop INTEGER NOT NULL, vector BLOB
    )""",
    "CREATE INDEX passages_by_memory ON passages (memory)",
    "CREATE INDEX passages_to_embed ON passages (passage) WHERE vector IS NULL",
    "CREATE VIRTUAL TABLE passage_terms USING fts5 (terms, tokenize = 'ascii')",
)

_PASSAGES = "passages CROSS JOIN memories ON number = memory"


class SqliteIndex(SearchIndex):
    """`add`, `change`, `remove` and `scrub` run inside the transaction that writes the memory numbered `number`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, db: sqlite3.Connection, account: int, number: int, memory: Memory) -> None:
        for start, stop in spans(memory.text):
            sql = "INSERT INTO passages (memory, start, stop) VALUES (?, ?, ?)"
            passage = db.execute(sql, (number, start, stop)).lastrowid
            words = " ".join(terms(memory.text[start:stop]))
            db.execute("INSERT INTO passage_terms (rowid, terms) VALUES (?, ?)", (passage, words))

    def change(self, db: sqlite3.Connection, account: int, number: int, old: Memory, new: Memory) -> None:
        if old.text != new.text:
            self.remove(db, account, number, old)
            self.add(db, account, number, new)

    def remove(self, db: sqlite3.Connection, account: int, number: int, memory: Memory) -> None:
        db.execute(
            "DELETE FROM passage_terms WHERE rowid IN (SELECT passage FROM passages WHERE memory = ?)", (number,)
        )
        db.execute("DELETE FROM passages WHERE memory = ?", (number,))

    def scrub(self, db: sqlite3.Connection) -> None:
        """FTS5 keeps deleted words until its segments are merged."""
        db.execute("INSERT INTO passage_terms (passage_terms) VALUES ('optimize')")

    def by_keyword(self, account: int, query: Query, words: Sequence[str], limit: int) -> dict[int, float]:
        condition, parameters = _visible(account, query)
        sql = f"""SELECT passage, -bm25(passage_terms) AS score FROM passage_terms CROSS JOIN {_PASSAGES}
                  WHERE passage_terms MATCH ? AND passage = passage_terms.rowid AND {condition}
                  ORDER BY score DESC LIMIT ?"""
        with self._database.read() as db:
            return dict(db.execute(sql, [" OR ".join(f'"{word}"' for word in words), *parameters, limit]))

    def vectors(self, account: int, query: Query) -> dict[int, bytes]:
        condition, parameters = _visible(account, query)
        sql = f"""SELECT passage, vector FROM memories JOIN passages ON memory = number
                  WHERE {condition} AND vector IS NOT NULL"""
        with self._database.read() as db:
            return dict(db.execute(sql, parameters))

    def passages(self, numbers: Sequence[int]) -> list[Passage]:
        sql = f"SELECT passage, start, stop, {rows.COLUMNS} FROM {_PASSAGES} WHERE passage {rows.AMONG}"
        with self._database.read() as db:
            found = db.execute(sql, (rows.array(numbers),))
            return [Passage(number, rows.to_memory(row), start, stop) for number, start, stop, *row in found]

    def unembedded(self, limit: int) -> list[Passage]:
        with self._database.read() as db:
            found = db.execute("SELECT passage FROM passages WHERE vector IS NULL LIMIT ?", (limit,)).fetchall()
        return self.passages([number for (number,) in found])

    def save_vectors(self, vectors: dict[int, bytes]) -> None:
        with self._database.write() as db:
            db.executemany("UPDATE passages SET vector = ?2 WHERE passage = ?1", vectors.items())

    def backlog(self, account: int) -> int:
        sql = f"SELECT count(*) FROM {_PASSAGES} WHERE vector IS NULL AND account = ?"
        with self._database.read() as db:
            return int(db.execute(sql, (account,)).fetchone()[0])


def _visible(account: int, query: Query) -> tuple[str, list[object]]:
    sql, parameters = rows.condition(account, query)
    if query.purpose != "search":
        sql += " AND status = 'active'"
    if query.skip_session:
        sql += " AND NOT (kind = 'turn' AND session IS ? AND said_at >= ?)"
        parameters += [query.skip_session, rows.to_micros(query.skip_since) if query.skip_since else -(2**63)]
    return sql, parameters
