"""The steps that writes are made of."""

import hashlib
import sqlite3
from collections.abc import Sequence

from satchel.models import Memory
from satchel_server.store.base import REPLIES_KEPT, Transaction
from satchel_server.store.sqlite import cells, rows
from satchel_server.store.sqlite.rows import AMONG, array
from satchel_server.store.sqlite.search import SqliteIndex


class SqliteTransaction(Transaction):
    def __init__(self, db: sqlite3.Connection, index: SqliteIndex, account: int) -> None:
        self._db = db
        self._index = index
        self._account = account
        self.erased_text = False
        self.may_repeat_erasure = False  # Of an earlier attempt, which committed but could not empty the log.

    def get(self, memory_id: str, spaces: Sequence[str]) -> Memory | None:
        return rows.get(self._db, self._account, memory_id, spaces)

    def labelled(self, space: str, label: str) -> Memory | None:
        found = rows.select(self._db, "account = ? AND space = ? AND label = ?", self._account, space, label)
        return found[0] if found else None

    def with_text(self, space: str, text: str) -> list[Memory]:
        clauses = "account = ? AND space = ? AND checksum = ? AND status = 'active' ORDER BY number"
        found = rows.select(self._db, clauses, self._account, space, rows.checksum(text))
        return [memory for memory in found if memory.text == text]

    def citing(self, ids: Sequence[str], spaces: Sequence[str]) -> list[str]:
        sql = f"""SELECT id FROM citations CROSS JOIN memories ON number = memory
                  WHERE source {AMONG} AND account = ? AND space {AMONG}"""
        return [memory_id for (memory_id,) in self._db.execute(sql, (array(ids), self._account, array(spaces)))]

    def insert(self, memory: Memory) -> None:
        row = {"account": self._account, **rows.to_row(memory, cells.put(self._db, memory.text))}
        sql = f"INSERT INTO memories ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        number = self._db.execute(sql, list(row.values())).lastrowid
        assert number is not None
        self._cite(number, memory)
        self._index.add(self._db, self._account, number, memory)

    def overwrite(self, memory: Memory) -> None:
        ((number, text_cell, old),) = self._find([memory.id], [memory.space])
        if old.text != memory.text:
            self._wipe(text_cell)
            text_cell = cells.put(self._db, memory.text)
        row = rows.to_row(memory, text_cell)
        assignments = ", ".join(f"{column} = ?" for column in row)
        self._db.execute(f"UPDATE memories SET {assignments} WHERE number = ?", [*row.values(), number])
        self._db.execute("DELETE FROM citations WHERE memory = ?", (number,))
        self._cite(number, memory)
        self._index.change(self._db, self._account, number, old, memory)

    def erase(self, ids: Sequence[str], spaces: Sequence[str]) -> set[str]:
        self.may_repeat_erasure = True
        found = self._find(ids, spaces)
        for number, text_cell, memory in found:
            self._index.remove(self._db, self._account, number, memory)
            self._db.execute("DELETE FROM citations WHERE memory = ?", (number,))
            self._db.execute("DELETE FROM memories WHERE number = ?", (number,))
            self._wipe(text_cell)
        names = array(sorted(set(spaces)))
        scope = hashlib.blake2b(names.encode("utf-8"), digest_size=16).digest()
        sql = "INSERT OR IGNORE INTO scopes SELECT ?, ?, value FROM json_each(?)"
        self._db.execute(sql, (self._account, scope, names))
        sql = "INSERT OR IGNORE INTO tombstones SELECT ?, value, ? FROM json_each(?)"
        self._db.execute(sql, (self._account, scope, array(ids)))
        return {memory.id for *_, memory in found}

    def any_forgotten(self, space: str, ids: Sequence[str]) -> bool:
        sql = f"""SELECT 1 FROM tombstones CROSS JOIN scopes USING (account, scope)
                  WHERE account = ? AND id {AMONG} AND space = ? LIMIT 1"""
        return self._value(sql, array(ids), space) is not None

    def merged_into(self, space: str, memory_id: str) -> str | None:
        return self._value("SELECT stored_as FROM merges WHERE account = ? AND space = ? AND id = ?", space, memory_id)

    def record_merge(self, space: str, memory_id: str, stored_as: str) -> None:
        self._db.execute("REPLACE INTO merges VALUES (?, ?, ?, ?)", (self._account, space, memory_id, stored_as))

    def reply_to(self, request: bytes) -> str | None:
        reply = self._value("SELECT reply FROM replies WHERE account = ? AND request = ?", request)
        self.may_repeat_erasure |= reply is not None
        return reply

    def record_reply(self, request: bytes, reply: str) -> None:
        serial = int(self._value("SELECT max(serial) FROM replies WHERE account = ?") or 0) + 1
        self._db.execute("INSERT INTO replies VALUES (?, ?, ?, ?)", (self._account, serial, request, reply))
        sql = "DELETE FROM replies WHERE account = ? AND serial <= ?"
        self._db.execute(sql, (self._account, serial - REPLIES_KEPT))

    def _find(self, ids: Sequence[str], spaces: Sequence[str]) -> list[tuple[int, int, Memory]]:
        # The plus keeps SQLite from trying every pair of an id and a space.
        sql = f"""SELECT number, text_cell, {rows.COLUMNS} FROM memories
                  WHERE account = ? AND id {AMONG} AND +space {AMONG}"""
        found = self._db.execute(sql, (self._account, array(ids), array(spaces)))
        return [(number, text_cell, rows.to_memory(row)) for number, text_cell, *row in found]

    def _wipe(self, cell: int) -> None:
        cells.wipe(self._db, cell)
        self.erased_text = True

    def _cite(self, number: int, memory: Memory) -> None:
        citations = [(source, number) for source in set(memory.origin.sources)]
        self._db.executemany("INSERT INTO citations VALUES (?, ?)", citations)

    def _value(self, sql: str, *parameters: object) -> str | None:
        row = self._db.execute(sql, (self._account, *parameters)).fetchone()
        return row[0] if row else None
