"""Accounts and their keys."""

import secrets
from datetime import UTC, datetime

from satchel.models import new_id
from satchel_server.store.base import Accounts, Caller, KeyRecord
from satchel_server.store.sqlite.database import Database
from satchel_server.store.sqlite.rows import from_micros, to_micros

_KEYS = "keys JOIN accounts ON number = account"


class SqliteAccounts(Accounts):
    def __init__(self, database: Database) -> None:
        self._database = database

    def authenticate(self, key_digest: bytes) -> Caller | None:
        with self._database.read() as db:
            sql = f"SELECT number, accounts.id, name, keys.id FROM {_KEYS} WHERE digest = ?"
            row = db.execute(sql, (key_digest,)).fetchone()
        return Caller(*row) if row else None

    def add_key(self, account_name: str, key_digest: bytes, *, revoke_others: bool = False) -> KeyRecord:
        key = KeyRecord(secrets.token_hex(6), account_name, datetime.now(UTC))
        with self._database.write() as db:
            db.execute("INSERT OR IGNORE INTO accounts (id, name) VALUES (?, ?)", (new_id(), account_name))
            (account,) = db.execute("SELECT number FROM accounts WHERE name = ?", (account_name,)).fetchone()
            if revoke_others:
                db.execute("DELETE FROM keys WHERE account = ?", (account,))
            db.execute("INSERT INTO keys VALUES (?, ?, ?, ?)", (key.id, account, key_digest, to_micros(key.created_at)))
        return key

    def keys(self) -> list[KeyRecord]:
        with self._database.read() as db:
            rows = db.execute(f"SELECT keys.id, name, created_at FROM {_KEYS} ORDER BY created_at")
            return [KeyRecord(key_id, name, from_micros(created_at)) for key_id, name, created_at in rows]

    def revoke(self, key_id: str) -> bool:
        with self._database.write() as db:
            return db.execute("DELETE FROM keys WHERE id = ?", (key_id,)).rowcount > 0
