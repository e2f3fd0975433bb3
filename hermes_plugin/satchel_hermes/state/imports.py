"""What became of imported memories, and which ids were forgotten, so that no import doubles one or brings one back."""

import sqlite3
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Imported:
    """`revision` is a hash of the version last imported into `account`, and `replaced` of the one before it."""

    fate: Literal["taken", "rejected", "forgotten"]
    account: str | None = None
    revision: str | None = None
    replaced: str | None = None


class Imports:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def of(self, memory_id: str) -> dict[str, Imported]:
        """The record of this id in each space that has one."""
        query = "SELECT space, fate, account, revision, replaced FROM imports WHERE memory_id = ?"
        return {space: Imported(*rest) for space, *rest in self._connection.execute(query, (memory_id,))}

    def spaces(self) -> list[str]:
        return [space for (space,) in self._connection.execute("SELECT DISTINCT space FROM imports")]

    def record(self, memory_id: str, space: str, imported: Imported) -> None:
        self._connection.execute(
            "INSERT OR REPLACE INTO imports VALUES (:memory_id, :space, :fate, :account, :revision, :replaced)",
            vars(imported) | {"memory_id": memory_id, "space": space},
        )

    def mark_lost(self, memory_ids: Collection[str] | None) -> None:
        """Record that no account holds these imported memories any more. None stands for all of them."""
        query = "UPDATE imports SET account = NULL WHERE fate = 'taken'"
        if memory_ids is None:
            self._connection.execute(query)
        else:
            self._connection.executemany(f"{query} AND memory_id = ?", [(memory_id,) for memory_id in memory_ids])

    def reject(self, memory_id: str, space: str) -> None:
        query = "UPDATE imports SET fate = 'rejected' WHERE memory_id = ? AND space = ?"
        self._connection.execute(query, (memory_id, space))

    def forget(self, memory_id: str, space: str) -> None:
        """Record that a memory was forgotten. Its hashes go, since a short text could be guessed from one."""
        self.record(memory_id, space, Imported("forgotten"))
