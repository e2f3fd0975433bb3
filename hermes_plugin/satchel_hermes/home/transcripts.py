"""Looks up what people said in Hermes's `state.db`. It never writes, and hardly waits."""

import json
import logging
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from typing import Any, NamedTuple

from satchel_hermes.home.paths import Home

logger = logging.getLogger(__name__)

_STRUCTURED = "\0json:"
_IMAGE = "[screenshot]"
_WAIT_SECONDS = 0.2
_MOST_MESSAGES = 200
# Compression also makes rows inactive, and marks those as compacted.
_UNDONE = "NOT active AND NOT compacted"


class TranscriptMessage(NamedTuple):
    id: int
    session: str
    text: str
    written_at: float


def text_of(content: object) -> str:
    """The text in a message's `content`. Raises ValueError if it is malformed."""
    text = content.decode("utf-8") if isinstance(content, bytes) else "" if content is None else str(content)
    if not text.startswith(_STRUCTURED):
        return text
    value: Any = json.loads(text.removeprefix(_STRUCTURED))
    parts = value if isinstance(value, list) else [value]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))


def undone(home: Home, sessions: Sequence[str]) -> list[TranscriptMessage]:
    """The messages that `/undo` took back in these sessions."""
    rewound = "SELECT id FROM sessions WHERE id IN (SELECT value FROM json_each(?)) AND rewind_count"
    return _user_messages(home, f"session_id IN ({rewound}) AND {_UNDONE}", json.dumps(sessions))


def standing_before(home: Home, message: TranscriptMessage) -> list[TranscriptMessage]:
    """The earlier messages of the same session that the model still sees."""
    return _user_messages(home, "session_id = ? AND active AND id < ?", message.session, message.id)


def all_before(home: Home, message: TranscriptMessage) -> list[TranscriptMessage]:
    """The earlier messages of the same session, with those that were undone or compressed."""
    return _user_messages(home, "session_id = ? AND id < ?", message.session, message.id)


def latest(home: Home, session: str | None = None) -> list[TranscriptMessage]:
    """The last messages of a session, or of all sessions."""
    if session is None:
        return _user_messages(home, "1")
    return _user_messages(home, "session_id = ?", session)


def records_undoing(home: Home, session: str) -> bool:
    """Whether the file can say what was undone in a session."""
    return bool(_user_messages(home, f"session_id = ? AND (active OR {_UNDONE})", session))


def parent_chat(home: Home, platform: str, chat: str) -> str:
    """The id of the channel that a thread belongs to. A gateway for several profiles may keep it in the root's file."""
    query = "SELECT origin_json FROM sessions WHERE source = ? AND chat_id = ? AND origin_json IS NOT NULL"
    for path in dict.fromkeys([home.transcripts, Home(home.root).transcripts]):
        try:
            with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", _WAIT_SECONDS, uri=True)) as connection:
                rows = connection.execute(query, (platform, chat)).fetchall()
        except sqlite3.Error as error:
            logger.debug("%s could not be read: %s", path, type(error).__name__)
            continue
        if parent := next(filter(None, (parent_in(origin) for (origin,) in rows)), ""):
            return parent
    return ""


def parent_in(origin_json: object) -> str:
    """The parent channel's id in a session's `origin_json`, if it has one."""
    try:
        return str(json.loads(str(origin_json)).get("parent_chat_id") or "")
    except (ValueError, AttributeError):
        return ""


def _user_messages(home: Home, condition: str, *parameters: object) -> list[TranscriptMessage]:
    """The last ones that meet `condition`, oldest first. None if the file is missing, busy, damaged or too old."""
    if not home.transcripts.is_file():
        return []
    query = f"""
        SELECT id, session_id, content, timestamp FROM messages
        WHERE role = 'user' AND {condition} ORDER BY id DESC LIMIT ?
    """
    try:
        with closing(sqlite3.connect(f"{home.transcripts.as_uri()}?mode=ro", _WAIT_SECONDS, uri=True)) as connection:
            rows = connection.execute(query, (*parameters, _MOST_MESSAGES)).fetchall()
        return [
            TranscriptMessage(row_id, session, _without_images(text_of(content)), float(written_at))
            for row_id, session, content, written_at in reversed(rows)
        ]
    except (sqlite3.Error, ValueError) as error:
        # Only its kind is logged, since its words may quote the text.
        logger.debug("%s could not be read: %s", home.transcripts, type(error).__name__)
        return []


def _without_images(text: str) -> str:
    """Drop the line that the transcript has in place of each image. The hooks are given the message without it."""
    return "\n".join(line for line in text.split("\n") if line != _IMAGE)
