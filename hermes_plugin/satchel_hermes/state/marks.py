"""Single values, each under a name, such as the current account or the last good settings."""

import json
import sqlite3
from typing import Any

from satchel.models import new_id


class Marks:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def get(self, name: str) -> Any:
        row = self._connection.execute("SELECT value FROM marks WHERE name = ?", (name,)).fetchone()
        return json.loads(row["value"]) if row else None

    def set(self, name: str, value: object) -> None:
        self._connection.execute("INSERT OR REPLACE INTO marks VALUES (?, ?)", (name, json.dumps(value)))

    def drop_all(self, prefix: str) -> None:
        self._connection.execute("DELETE FROM marks WHERE instr(name, ?) = 1", (prefix,))

    def brief_revision(self) -> object:
        """A value that changes with every write that could change a brief."""
        return self.get("revision")

    def outdate_briefs(self) -> None:
        """Tell every process of the home that the briefs it has cached may be wrong."""
        self.set("revision", new_id())
