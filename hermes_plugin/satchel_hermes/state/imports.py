"""What became of imported memories, and which ids were forgotten, so that no import doubles one or brings one back."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from satchel_hermes.state.database import Database


@dataclass(frozen=True)
class Imported:
    """`revision` is a hash of the version last imported into `account`, and `replaced` of the one before it."""

    fate: Literal["taken", "rejected", "forgotten"]
    account: str | None = None
    revision: str | None = None
    replaced: str | None = None


class Imports:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, memory_id: str) -> dict[str, Imported]:
        """By space."""
        query = "SELECT space, fate, account, revision, replaced FROM imports WHERE memory_id = ?"
        return {space: Imported(*rest) for space, *rest in self._database.rows(query, memory_id)}

    def spaces(self) -> list[str]:
        return [space for (space,) in self._database.rows("SELECT DISTINCT space FROM imports")]

    @staticmethod
    def record(connection: sqlite3.Connection, memory_id: str, space: str, imported: Imported) -> None:
        connection.execute(
            "INSERT OR REPLACE INTO imports VALUES (:memory_id, :space, :fate, :account, :revision, :replaced)",
            vars(imported) | {"memory_id": memory_id, "space": space},
        )

    @staticmethod
    def reject(connection: sqlite3.Connection, memory_id: str, space: str) -> None:
        connection.execute("UPDATE imports SET fate = 'rejected' WHERE memory_id = ? AND space = ?", (memory_id, space))

    @staticmethod
    def forget(connection: sqlite3.Connection, targets: Iterable[tuple[str, str]]) -> None:
        """Each target is an id and a space. Their hashes go, since a short text could be guessed from one."""
        for memory_id, space in targets:
            Imports.record(connection, memory_id, space, Imported("forgotten"))
