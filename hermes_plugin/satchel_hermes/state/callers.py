"""Who other than the owner has talked to this profile."""

import time
from collections.abc import Collection
from dataclasses import dataclass

from satchel_hermes.state.database import Database


@dataclass(frozen=True)
class SeenCaller:
    identity: str
    space: str
    name: str | None


class Callers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def saw(self, identity: str, space: str, name: str | None) -> None:
        sighting = "INSERT OR REPLACE INTO callers VALUES (?, ?, ?, ?)", (identity, space, name, time.time())
        if self._database.rows("SELECT 1 FROM callers WHERE space = ?", space):
            self._database.jot(sighting)
        else:  # The first decides what unattended runs may read, so it is worth waiting for.
            with self._database.transaction() as connection:
                connection.execute(*sighting)

    def all(self) -> list[SeenCaller]:
        query = "SELECT identity, space, name FROM callers ORDER BY seen_at DESC"
        return [SeenCaller(*row) for row in self._database.rows(query)]

    def any_but(self, owners: Collection[str]) -> bool:
        return any(row[0] not in owners for row in self._database.rows("SELECT DISTINCT identity FROM callers"))
