"""Satchel's values in the terms of services that have no spaces, types or client-minted ids."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Any
from urllib.parse import quote

from pydantic import TypeAdapter, ValidationError

from satchel.errors import InvalidRequestError
from satchel.models import DEFAULT_SPACE, MAX_TEXT, Memory, Origin
from satchel.services.base import Access
from satchel.text import split

DEFAULT_USER = "hermes-user"
DEFAULT_AGENT = "hermes"

_MAX_ID = 128
_TIME = TypeAdapter(datetime)
_NOTED = ("type", "pinned", "tags", "label", "said_at")
_NOTED_ORIGIN = ("kind", "role", "session", "turn")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def mark(memory: Memory) -> str:
    """What to find a memory by later: all versions under one label share it, as do the messages of one turn."""
    return digest(memory.label or (is_turn(memory) and memory.origin.turn) or memory.id)


def is_turn(memory: Memory) -> bool:
    return memory.origin.kind == "turn"


def owner_space(access: Access) -> str:
    return access.owner_space or DEFAULT_SPACE


def scoped_id(access: Access, space: str, owner_id: str) -> str:
    """The id that stands for `space`. The owner's is the configured one, which holds what the account already has."""
    if "*" in owner_id or owner_id.split() != [owner_id]:
        raise InvalidRequestError("A user or agent id must hold no spaces and no '*', which stands for everyone.")
    owner = owner_space(access)
    if space == owner:
        return owner_id
    if space.startswith(f"{owner}/"):
        name = f"{owner_id}/{quote(space.removeprefix(f'{owner}/'), safe='/:')}"
    else:
        name = f"{quote(access.workspace_id or owner_id)}+{quote(space, safe='/:')}"
    return name if len(name) <= _MAX_ID else f"{name[: _MAX_ID - 17]}#{digest(name)}"


def user_ids(profile: str, beside: Mapping[str, str]) -> dict[str, str]:
    """`Service.ids_for`, where a user id keeps memories apart. The default profile keeps the default user."""
    if profile == "default" and not beside:
        return {}
    user = beside.get("user_id", DEFAULT_USER)
    return {"workspace_id": user, **beside, "user_id": f"{user}-{profile}"}


def writes(memories: Iterable[Memory]) -> Iterator[list[Memory]]:
    """The messages of each turn together, and every other memory alone, in order."""
    for _, group in groupby(memories, lambda memory: (memory.space, mark(memory)) if is_turn(memory) else object()):
        yield list(group)


def parts(memories: Iterable[Memory], limit: int) -> list[Memory]:
    """The same memories, with each that is longer than `limit` cut into several."""
    return [memory.model_copy(update={"text": text}) for memory in memories for text in split(memory.text, limit)]


def messages(memories: Sequence[Memory]) -> list[dict[str, str]]:
    return [{"role": memory.origin.role or "user", "content": memory.text} for memory in memories]


def notes(memory: Memory) -> dict[str, str]:
    """The fields that a service has no place for, as flat strings. `restore` reads them back."""
    fields = memory.model_dump(mode="json", include=set(_NOTED))
    fields |= memory.origin.model_dump(include=set(_NOTED_ORIGIN))
    noted = {name: value if isinstance(value, str) else json.dumps(value) for name, value in fields.items() if value}
    return {f"satchel_{name}": value for name, value in noted.items()}


def restore(memory_id: str, text: str, space: str, noted: Mapping[str, Any] | None, **known: Any) -> Memory | None:
    """A service's record as a memory, or None if it has no text. What was `noted` outranks what is `known`."""
    text = text.replace("\0", "")[:MAX_TEXT]
    if not text.strip():
        return None
    plain = {"id": memory_id, "text": text, "space": space, **known}
    ours = {name[8:]: value for name, value in (noted or {}).items() if name.startswith("satchel_") and value}
    try:
        fields = {name: ours[name] for name in _NOTED if name in ours}
        fields["tags"] = json.loads(ours["tags"]) if "tags" in ours else known.get("tags", [])
        if "kind" in ours:
            fields["origin"] = Origin(**{name: ours[name] for name in _NOTED_ORIGIN if name in ours})
        return Memory(**(plain | fields))
    except (ValueError, TypeError):  # Another program has edited the notes; the text still counts.
        return Memory(**(plain | {"tags": []}))


def moment(value: object) -> datetime:
    """A service's time: ISO text, or Unix seconds or milliseconds. The present, if it gives none."""
    try:
        when = _TIME.validate_python(value or None)
    except ValidationError:
        return datetime.now(UTC)
    return when if when.tzinfo else when.replace(tzinfo=UTC)
