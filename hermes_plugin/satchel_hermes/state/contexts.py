"""What the model already has in front of it in each session. Hermes re-sends every block, also after `--resume`."""

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from satchel import Memory
from satchel_hermes.screen.fingerprint import Fingerprint, dumps, loads, loads_with

_KEPT_SECONDS = 90 * 86_400
_BUILTIN = ""  # In place of a memory's id: an entry of Hermes's built-in memory.


@dataclass(frozen=True)
class Context:
    since: datetime | None = None  # The session's turns before this are out of the model's sight.
    has_brief: bool = False
    shown: list[Fingerprint] = field(default_factory=list)
    shown_chars: int = 0


class Contexts:
    # The released schema calls a fingerprint `gist`, and the brief `profile`.

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def load(self, session: str) -> Context:
        query = "SELECT since, has_profile FROM contexts WHERE session = ?"
        context = self._connection.execute(query, (session,)).fetchone()
        if context is None:
            return Context()
        shown = self._connection.execute("SELECT gist, chars FROM shown WHERE session = ?", (session,)).fetchall()
        return Context(
            since=datetime.fromtimestamp(context["since"], UTC) if context["since"] else None,
            has_brief=bool(context["has_profile"]),
            shown=[loads(row["gist"]) for row in shown],
            shown_chars=sum(row["chars"] for row in shown),
        )

    def shown(self, session: str, word: int | None) -> list[Fingerprint]:
        """What a session was shown. Notes that lack the hashed `word` may be left out."""
        rows = self._connection.execute("SELECT gist FROM shown WHERE session = ?", (session,))
        return loads_with((gist for (gist,) in rows), word)

    def add(self, session: str, notes: Iterable[tuple[Memory, Fingerprint]], has_brief: bool) -> None:
        self._touch(session, has_brief)
        rows = [(session, memory.id, dumps(words), len(memory.text)) for memory, words in notes]
        self._connection.executemany("INSERT INTO shown VALUES (?, ?, ?, ?)", rows)

    def has_builtin(self, session: str) -> bool:
        query = "SELECT 1 FROM shown WHERE session = ? AND memory_id = ?"
        return self._connection.execute(query, (session, _BUILTIN)).fetchone() is not None

    def add_builtin(self, session: str, entries: Sequence[Fingerprint]) -> None:
        """Count the entries of the system prompt as shown. An empty row records that there were none."""
        self._touch(session)
        rows = [(session, _BUILTIN, dumps(words)) for words in entries or [Fingerprint()]]
        self._connection.executemany("INSERT INTO shown VALUES (?, ?, ?, 0)", rows)

    def restart(self, session: str) -> None:
        now = time.time()
        self._connection.execute("DELETE FROM shown WHERE session = ?", (session,))
        self._connection.execute("INSERT OR REPLACE INTO contexts VALUES (?, ?, 0, ?)", (session, now, now))

    def copy(self, session: str, parent: str) -> None:
        self._connection.execute(
            "INSERT OR IGNORE INTO contexts SELECT ?, NULL, has_profile, used_at FROM contexts WHERE session = ?",
            (session, parent),
        )
        self._connection.execute(
            "INSERT INTO shown SELECT ?, memory_id, gist, chars FROM shown WHERE session = ?", (session, parent)
        )

    def forget(self, memory_ids: Sequence[str]) -> None:
        query = "DELETE FROM shown WHERE memory_id IN (SELECT value FROM json_each(?))"
        self._connection.execute(query, (json.dumps(memory_ids),))

    def add_previewed(self, session: str, memories: Iterable[Memory]) -> None:
        self._touch(session)
        rows = [(session, memory.id, memory.space) for memory in memories]
        self._connection.executemany("INSERT OR IGNORE INTO previews VALUES (?, ?, ?)", rows)

    def previewed(self, session: str) -> list[tuple[str, str]]:
        """The id and space of each memory that this session was offered for forgetting."""
        rows = self._connection.execute("SELECT memory_id, space FROM previews WHERE session = ?", (session,))
        return [(memory_id, space) for memory_id, space in rows]

    def prune(self) -> None:
        self._connection.execute("DELETE FROM contexts WHERE used_at < ?", (time.time() - _KEPT_SECONDS,))
        for table in ("shown", "previews"):
            self._connection.execute(f"DELETE FROM {table} WHERE session NOT IN (SELECT session FROM contexts)")

    def _touch(self, session: str, has_brief: bool = False) -> None:
        upsert = """
            INSERT INTO contexts VALUES (?, NULL, ?, ?)
            ON CONFLICT (session) DO UPDATE
            SET has_profile = has_profile OR excluded.has_profile, used_at = excluded.used_at
        """
        self._connection.execute(upsert, (session, has_brief, time.time()))
