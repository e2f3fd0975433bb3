"""Reads Hermes's `state.db`: who spoke in each session, and what they and the assistant said."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from satchel import SatchelError
from satchel_cli.transfer.reading import UnreadableError, open_database
from satchel_hermes.hermes.identities import caller_of
from satchel_hermes.hermes.wrappers import spoken
from satchel_hermes.home.transcripts import parent_in, text_of
from satchel_hermes.spaces import Caller

_OF_A_SESSION = ("source", "user_id", "chat_id", "chat_type", "session_key", "parent_session_id", "profile_name")
_KANBAN = "work kanban task "
# Hermes's own nudges. They never reach a provider, so `spoken` does not know them.
_NUDGES = ("You've reached the maximum number of tool-calling iterations", "You just executed tool calls but returned")
_LATEST = 32_000_000_000  # Seconds; the year 2984.


@dataclass(frozen=True)
class Session:
    id: str
    root: str  # The session that it was branched or compressed from, at any remove, or else its own id.
    caller: Caller
    profile: str | None


@dataclass(frozen=True)
class Exchange:
    user: str
    said_at: float
    assistant: str = ""
    answered_at: float | None = None
    asks_to_forget: bool = False


class Transcripts:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._connection = open_database(path)
            self._session_columns, self._message_columns = map(self._columns, ("sessions", "messages"))
        except sqlite3.Error as error:
            raise self._unreadable(error) from error
        if not ({"id", "source", "started_at"} <= self._session_columns and "session_id" in self._message_columns):
            self.close()
            raise SatchelError(f"{path} is a database, but not Hermes's state.db.")

    def close(self) -> None:
        self._connection.close()

    def sessions(self) -> list[Session]:
        """Those with one root stand together, oldest first."""
        columns = _selected(self._session_columns, *_OF_A_SESSION, "origin_json", "model_config")
        query = f"SELECT id, {columns} FROM sessions ORDER BY started_at, rowid"
        found: dict[str, Session] = {}
        try:
            for row in self._connection.execute(query):
                found[str(row["id"])] = _session(row, found.get(row["parent_session_id"]))
        except sqlite3.Error as error:
            raise self._unreadable(error) from error
        order = {session_id: position for position, session_id in enumerate(found)}
        return sorted(found.values(), key=lambda session: order[session.root])

    def exchanges(self, session: Session) -> list[Exchange]:
        """With the copies that compression and branching make, but without undone turns and tool output."""
        known = self._message_columns
        query = f"""
            SELECT id, role, timestamp, CASE role WHEN 'tool' THEN NULL ELSE content END AS content,
                {_selected(known, "tool_calls", "observed", "display_kind", "_compressed_summary")}
            FROM messages WHERE session_id = ? AND role IN ('user', 'assistant')
            AND ({" OR ".join(sorted(known & {"active", "compacted"})) or "1"}) ORDER BY id
        """
        try:
            exchanges = [*_exchanges(self._connection.execute(query, (session.id,)))]
        except sqlite3.Error as error:  # Its message may quote the text.
            raise UnreadableError("its messages are damaged") from error
        if exchanges and exchanges[0].user.startswith(_KANBAN):
            raise UnreadableError("it is a kanban worker's")
        return exchanges

    def _columns(self, table: str) -> set[str]:
        return {row["name"] for row in self._connection.execute(f"PRAGMA table_info({table})")}

    def _unreadable(self, error: sqlite3.Error) -> SatchelError:
        return SatchelError(f"Cannot read {self._path}: {error}. Check the file with `hermes doctor`.")


def _selected(known: set[str], *wanted: str) -> str:
    """Older versions of Hermes have fewer columns."""
    return ", ".join(name if name in known else f"NULL AS {name}" for name in wanted)


def _session(row: sqlite3.Row, parent: Session | None) -> Session:
    arguments = dict(row) | {"platform": row["source"], "gateway_session_key": row["session_key"]}
    arguments["parent_chat_id"] = parent_in(row["origin_json"])
    model_config = str(row["model_config"])
    caller = Caller("unattended", "subagent") if '"_delegate_from"' in model_config else caller_of(arguments)
    anonymous = not any(row[name] for name in ("user_id", "chat_id", "session_key"))
    if (
        parent
        and anonymous
        and caller.kind != "unattended"
        and (caller.kind != "owner" or parent.caller.kind == "unattended")
    ):
        caller = parent.caller  # Hermes names nobody in the session that continues another.
    profile = row["profile_name"] or (parent.profile if parent else None)
    # A session that was reset has a parent, but begins with none of its messages.
    root = parent.root if parent and '"_reset_from"' not in model_config else str(row["id"])
    return Session(str(row["id"]), root, caller, profile)


def _exchanges(rows: Iterator[sqlite3.Row]) -> Iterator[Exchange]:
    current: Exchange | None = None
    for row in (row for row in rows if not row["observed"]):
        is_the_hosts = row["display_kind"] or row["_compressed_summary"]
        text, moment = "" if is_the_hosts else _text(row), _moment(row)
        if row["role"] == "user":
            said = "" if text.startswith(_NUDGES) else spoken(text)
            if current and (said or current.assistant):
                yield current
                current = None
            current = Exchange(said, moment) if said else current
        elif current and row["tool_calls"] not in (None, "", "[]"):
            current = replace(
                current, asks_to_forget=current.asks_to_forget or '"satchel_forget"' in str(row["tool_calls"])
            )
        elif current and not current.assistant and spoken(text):  # `spoken` also knows a summary for what it is.
            current = replace(current, assistant=text.strip(), answered_at=moment)
    if current:
        yield current


def _text(row: sqlite3.Row) -> str:
    try:
        return text_of(row["content"])
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"the content of its message {row['id']} is malformed") from error


def _moment(row: sqlite3.Row) -> float:
    moment = row["timestamp"]
    if not (isinstance(moment, int | float) and 0 < moment < _LATEST):
        raise UnreadableError(f"the time of its message {row['id']} is malformed")
    return float(moment)
