"""What the model already has in front of it in each session. Hermes re-sends every block, also after `--resume`."""

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from satchel import Memory
from satchel_hermes import gist
from satchel_hermes.gist import Gist
from satchel_hermes.state.database import Database

_KEPT_SECONDS = 90 * 86_400


@dataclass(frozen=True)
class Context:
    since: datetime | None = None  # The session's turns before this are out of the model's sight.
    has_profile: bool = False
    shown: list[Gist] = field(default_factory=list)
    shown_chars: int = 0


class Contexts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def load(self, session: str) -> Context:
        found = self._database.rows("SELECT since, has_profile FROM contexts WHERE session = ?", session)
        if not found:
            return Context()
        since, has_profile = found[0]
        shown = self._database.rows("SELECT gist, chars FROM shown WHERE session = ?", session)
        return Context(
            datetime.fromtimestamp(since, UTC) if since else None,
            bool(has_profile),
            [gist.loads(row["gist"]) for row in shown],
            sum(row["chars"] for row in shown),
        )

    def add(self, session: str, notes: Iterable[tuple[Memory, Gist]], has_profile: bool) -> None:
        self._database.jot(
            _touching(session, has_profile),
            *(
                ("INSERT INTO shown VALUES (?, ?, ?, ?)", (session, memory.id, gist.dumps(words), len(memory.text)))
                for memory, words in notes
            ),
        )

    def keep_snapshot(self, session: str, entries: Sequence[Gist]) -> None:
        """Count `entries` as shown, unless the context has its snapshot already."""
        if not self._database.rows("SELECT 1 FROM shown WHERE session = ? AND memory_id = ''", session):
            row = "INSERT INTO shown VALUES (?, '', ?, 0)"
            self._database.jot(
                _touching(session, False), *((row, (session, gist.dumps(words))) for words in entries or [Gist()])
            )

    def restart(self, session: str) -> None:
        """After compression or an undo, everything is worth showing again."""
        self._database.jot(
            ("DELETE FROM shown WHERE session = ?", (session,)),
            ("INSERT OR REPLACE INTO contexts VALUES (?, ?, 0, ?)", (session, time.time(), time.time())),
        )

    def branch(self, session: str, parent: str) -> None:
        self._database.jot(
            (
                "INSERT OR IGNORE INTO contexts SELECT ?, NULL, has_profile, used_at FROM contexts WHERE session = ?",
                (session, parent),
            ),
            ("INSERT INTO shown SELECT ?, memory_id, gist, chars FROM shown WHERE session = ?", (session, parent)),
        )

    @staticmethod
    def forget(connection: sqlite3.Connection, memory_ids: Sequence[str]) -> None:
        query = "DELETE FROM shown WHERE memory_id IN (SELECT value FROM json_each(?))"
        connection.execute(query, (json.dumps(memory_ids),))

    def set_previewed(self, session: str, memories: Iterable[Memory]) -> None:
        with self._database.transaction() as connection:
            connection.execute(*_touching(session, False))
            connection.executemany(
                "INSERT OR IGNORE INTO previews VALUES (?, ?, ?)", [(session, m.id, m.space) for m in memories]
            )

    def previewed(self, session: str) -> list[tuple[str, str]]:
        """The id and space of each memory that this session was offered for forgetting."""
        return [
            tuple(row)
            for row in self._database.rows("SELECT memory_id, space FROM previews WHERE session = ?", session)
        ]

    def prune(self) -> None:
        gone = "session NOT IN (SELECT session FROM contexts)"
        self._database.jot(
            ("DELETE FROM contexts WHERE used_at < ?", (time.time() - _KEPT_SECONDS,)),
            (f"DELETE FROM shown WHERE {gone}", ()),
            (f"DELETE FROM previews WHERE {gone}", ()),
        )


def _touching(session: str, has_profile: bool) -> tuple[str, Sequence[object]]:
    upsert = """
        INSERT INTO contexts VALUES (?, NULL, ?, ?)
        ON CONFLICT (session) DO UPDATE
        SET has_profile = has_profile OR excluded.has_profile, used_at = excluded.used_at
    """
    return upsert, (session, has_profile, time.time())
