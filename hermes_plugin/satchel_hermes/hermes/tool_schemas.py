"""What the model is told about each tool. Every request carries this, so every word costs."""

from typing import Any, get_args

from satchel import Capability
from satchel.models import MemoryType
from satchel_hermes.home.config import Config

Schema = dict[str, Any]

_STRING = {"type": "string"}
_STRINGS = {"type": "array", "items": _STRING}
_DATE = {"type": "string", "description": "YYYY-MM-DD"}


def _tool(name: str, description: str, required: Schema, **optional: Schema) -> Schema:
    parameters = {"type": "object", "properties": required | optional, "required": [*required]}
    return {"name": f"satchel_{name}", "description": description, "parameters": parameters}


_RECALL = _tool(
    "recall",
    "Search memory of earlier chats. Dates alone give that period's chats.",
    {},
    query=_STRING,
    since=_DATE,
    until=_DATE,
    id={"type": "string", "description": "Read the chat around this result"},
    limit={"type": "integer"},
)
_KNOWLEDGE = _tool("knowledge", "A broad view of a topic from memory and imported notes.", {"topic": _STRING})
_PROFILE = _tool("profile", "The user's rules, facts, todos, events and pins.", {})
_STORE = _tool(
    "store",
    "Save one self-contained fact for later chats.",
    {"text": _STRING},
    type={"type": "string", "enum": [*get_args(MemoryType)]},
    pinned={"type": "boolean", "description": "Show in every chat"},
    tags=_STRINGS,
    applies_when=_STRINGS | {"description": "Requests that it bears on"},
)
_UPDATE = _tool("update", "Replace a memory that has changed, by its id.", {"id": _STRING, "text": _STRING})
_FORGET = _tool(
    "forget",
    "Preview what a few key words would erase. Once the user agrees, call again adding the previewed ids.",
    {"query": _STRING},
    ids=_STRINGS,
)
_MEETING_RECALL = _tool("meeting_recall", "Ask about the user's recorded meetings.", {"question": _STRING})


def schemas_for(config: Config, *, has_meetings: bool) -> list[Schema]:
    """The tools that this home's service can honour."""
    offered = [
        (_RECALL, True),
        (_KNOWLEDGE, True),
        (_PROFILE, config.can(Capability.PROFILE)),
        (_STORE, True),
        (_UPDATE, config.can(Capability.GET)),
        (_FORGET, True),
        (_MEETING_RECALL, has_meetings),
    ]
    return [schema for schema, possible in offered if possible]
