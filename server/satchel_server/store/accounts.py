"""Accounts and their keys."""

import secrets
from dataclasses import dataclass
from datetime import UTC, datetime

from satchel.models import new_id
from satchel_server.store.sql.connection import Database
from satchel_server.store.sql.rows import from_micros, to_micros

_KEYS = "keys JOIN accounts ON number = account"


@dataclass(frozen=True)
class KeyHolder:
    """The account and the key behind a request. The store knows an account by its number, and clients by its id."""

    account: int
    account_id: str
    account_name: str
    key_id: str
    read_only: bool


@dataclass(frozen=True)
class KeyRecord:
    id: str
    account_name: str
    created_at: datetime
    read_only: bool


@dataclass(frozen=True)
class AccountRecord:
    number: int
    name: str
    keys: int
    memories: int


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def authenticate(self, key_digest: bytes) -> KeyHolder | None:
        sql = f"SELECT number, accounts.id, name, keys.id, read_only FROM {_KEYS} WHERE digest = ?"
        with self._database.read() as db:
            for number, account_id, name, key_id, read_only in db.run(sql, key_digest):
                return KeyHolder(number, account_id, name, key_id, bool(read_only))
        return None

    def add_key(
        self, account_name: str, key_digest: bytes, *, read_only: bool = False, revoke_others: bool = False
    ) -> KeyRecord:
        """Add a key to the account of this name, which is created if it is new."""
        key = KeyRecord(secrets.token_hex(6), account_name, datetime.now(UTC), read_only)
        with self._database.write() as db:
            db.run("INSERT INTO accounts (id, name) VALUES (?, ?) ON CONFLICT DO NOTHING", new_id(), account_name)
            ((account,),) = db.run("SELECT number FROM accounts WHERE name = ?", account_name)
            if revoke_others:
                db.run("DELETE FROM keys WHERE account = ?", account)
            row = (key.id, account, key_digest, to_micros(key.created_at), read_only)
            db.run("INSERT INTO keys VALUES (?, ?, ?, ?, ?)", *row)
        return key

    def keys(self) -> list[KeyRecord]:
        """Every key, oldest first."""
        with self._database.read() as db:
            found = db.run(f"SELECT keys.id, name, created_at, read_only FROM {_KEYS} ORDER BY created_at")
        return [KeyRecord(key, name, from_micros(made), bool(read_only)) for key, name, made, read_only in found]

    def revoke(self, key_id: str) -> bool:
        """Delete a key, and return whether it existed."""
        with self._database.write() as db:
            return bool(db.run("DELETE FROM keys WHERE id = ? RETURNING id", key_id))

    def all(self) -> list[AccountRecord]:
        """Every account, by name."""
        sql = """SELECT number, name,
                        (SELECT count(*) FROM keys WHERE account = accounts.number),
                        (SELECT count(*) FROM memories WHERE account = accounts.number)
                 FROM accounts ORDER BY name"""
        with self._database.read() as db:
            return [AccountRecord(*row) for row in db.run(sql)]
