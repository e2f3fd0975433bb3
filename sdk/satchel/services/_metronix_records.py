"""Memories as Metronix records, and back. A record has no user, so its agent id stands for the space."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from satchel.models import SHARED, WORKSPACE, Memory, in_profile
from satchel.services import _mapping as mapping
from satchel.services.base import Access

Record = Mapping[str, Any]

_GLOBAL = {WORKSPACE: "satchel+workspace", SHARED: "satchel+shared"}
_SESSION_LIFE = timedelta(days=365)
_MAX_TAG = 64
_MAX_TAGS = 32


def agent(access: Access, space: str) -> str:
    return _GLOBAL.get(space) or mapping.scoped_id(access, space, access.agent_id or mapping.DEFAULT_AGENT)


def session(access: Access, space: str) -> str | None:
    """The session that `space` is confined to, if any."""
    prefix = f"{mapping.owner_space(access)}/session/"
    return space.removeprefix(prefix)[:128] if space.startswith(prefix) else None


def source(memory: Memory) -> str:
    """The source type: the one field of ours that a listing can filter by."""
    return f"satchel:{mapping.mark(memory)}" if memory.label else f"satchel_{memory.origin.kind}"


def to_record(access: Access, memory: Memory) -> dict[str, Any]:
    noted = mapping.notes(memory)
    tags = [tag for tag in memory.tags if len(tag) <= _MAX_TAG]
    # Search results keep the tags but not the metadata, so notes that fit there save fetching each result.
    as_tags = [f"{name}={value}" for name, value in noted.items() if name != "satchel_turn"]
    if len(tags) + len(as_tags) <= _MAX_TAGS and all(len(tag) <= _MAX_TAG for tag in as_tags):
        tags += as_tags
    record = {
        "content": memory.text,
        "agent_id": agent(access, memory.space),
        # Turns are not put in the session scope, whose records are not indexed and last four hours.
        "scope": "global" if memory.space in _GLOBAL else "per_agent",
        "kind": "pinned" if memory.pinned else "preference" if in_profile(memory) else "fact",
        "source_type": source(memory),
        "tags": tags,
        "metadata": {**noted, "satchel_id": memory.id},
    }
    if session_id := session(access, memory.space):
        expires = (memory.said_at + _SESSION_LIFE).isoformat()
        record |= {"scope": "session", "session_id": session_id, "ttl_expires_at": expires}
    return record


def to_document(access: Access, space: str, label: str, text: str) -> dict[str, str]:
    match label.split(":", 2):
        case ["wiki", _, path] if space in (mapping.owner_space(access), WORKSPACE):
            # As Metronix's own importer names a page, so that one which it brought in is replaced and not doubled.
            title, name, source_type = path, f"hermes-wiki-{mapping.digest(path)}", "hermes_llm_wiki"
        case _:
            title, name, source_type = label, f"satchel-{mapping.digest(f'{agent(access, space)} {label}')}", "satchel"
    return {"content": text, "title": title, "doc_label": name, "source_type": source_type}


def noted_in_tags(record: Record) -> dict[str, str]:
    return dict(tag.split("=", 1) for tag in record["tags"] if tag.startswith("satchel_") and "=" in tag)


def space_of(access: Access, record: Record, spaces: Sequence[str]) -> str | None:
    own = next((space for space in spaces if agent(access, space) == record["agent_id"]), None)
    in_workspace = record["scope"] == "global" and record["agent_id"] != _GLOBAL[SHARED]
    return own or (WORKSPACE if in_workspace and WORKSPACE in spaces else None)


def to_memory(access: Access, record: Record, spaces: Sequence[str]) -> Memory | None:
    space = space_of(access, record, spaces)
    if space is None:
        return None
    noted = record["metadata"] or noted_in_tags(record)
    if record["source_type"].startswith("hermes_turn_"):  # Captured by Metronix's own plugin.
        role = record["source_type"].removeprefix("hermes_turn_")
        noted = {"satchel_type": "episode", "satchel_kind": "turn", "satchel_role": role}
    return mapping.restore(
        record["id"],
        record["content"],
        space,
        noted,
        type="preference" if record["kind"] == "preference" else "fact",
        pinned=record["kind"] == "pinned",
        tags=[tag for tag in record["tags"] if tag and not tag.startswith("satchel_")],
        said_at=mapping.moment(record["created_at"]),
        status=record["status"] if record["status"] in ("archived", "superseded") else "active",
    )
