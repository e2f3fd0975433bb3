"""Who other than the owner has talked to this profile."""

import sqlite3
import time
from collections.abc import Callable
from typing import NamedTuple


class SeenCaller(NamedTuple):
    identity: str
    space: str
    name: str | None


class Callers:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def put(self, caller: SeenCaller) -> None:
        row = (caller.identity, caller.space, caller.name, time.time())
        self._connection.execute("INSERT OR REPLACE INTO callers VALUES (?, ?, ?, ?)", row)

    def drop_name(self, space: str) -> None:
        self._connection.execute("UPDATE callers SET name = NULL WHERE space = ?", (space,))

    def has(self, space: str) -> bool:
        return self._connection.execute("SELECT 1 FROM callers WHERE space = ?", (space,)).fetchone() is not None

    def all(self) -> list[SeenCaller]:
        """Everyone, the most recently seen first."""
        rows = self._connection.execute("SELECT identity, space, name FROM callers ORDER BY seen_at DESC")
        return [SeenCaller(*row) for row in rows]

    def any_but(self, is_owner: Callable[[str], bool]) -> bool:
        rows = self._connection.execute("SELECT DISTINCT identity FROM callers").fetchall()
        return any(not is_owner(row["identity"]) for row in rows)
