"""Finding, changing and forgetting memories, as the page needs them."""

from dataclasses import asdict
from typing import Any

from satchel import Capability, InvalidRequestError, Memory, NotFoundError, Origin, SatchelError
from satchel.models import MAX_SPACES, Changes, Filter, Id, Listing, MemoryType, Model, Moment, Name, Query
from satchel_hermes.errors import SetupError
from satchel_hermes.reading.block import source_of
from satchel_hermes.reading.browsing import Browsed, browse, every_space
from satchel_hermes.runtime import Runtime
from satchel_hermes.service.connection import Deadline
from satchel_hermes.spaces import OWNER, belongs_to_profile
from satchel_hermes.writing import forgetting, saving

Json = dict[str, Any]

SECONDS = 15
SAVE_SECONDS = 3
_PAGE = 50
_LONGEST_SHOWN = 700


class Wanted(Model):
    """With neither `space` nor `all_spaces`, the owner's own."""

    query: str = ""
    type: MemoryType | None = None
    pinned: bool = False
    space: Name | None = None
    all_spaces: bool = False
    since: Moment | None = None
    until: Moment | None = None
    cursor: str | None = None


class Target(Model):
    id: Id
    space: Name


class Change(Target):
    changes: Changes


class Doomed(Model):
    """The memory as the page has it, since some services can find one again only by its words."""

    memory: Memory


def spaces(runtime: Runtime, _: Model) -> Json:
    config = runtime.config()
    people = {seen.space: ", ".join(filter(None, [seen.name, seen.identity])) for seen in runtime.callers.all()}
    titles = people | {config.settings.space: "This profile"}
    names = every_space(runtime, Deadline(SECONDS))
    prefix = f"{config.settings.space}/"
    return {"spaces": [{"name": name, "title": titles.get(name, name.removeprefix(prefix))} for name in names]}


def find(runtime: Runtime, wanted: Wanted) -> Json:
    deadline = Deadline(SECONDS)
    types = [wanted.type] if wanted.type else []
    among = Filter(spaces=_spaces_of(runtime, wanted, deadline), types=types, since=wanted.since, until=wanted.until)
    queued = runtime.reader.queued(among.spaces)
    if text := runtime.reader.query_text(wanted.query):
        found = runtime.reader.search(Query(text=text, limit=_PAGE, **dict(among)), deadline)
        result = Browsed([*found.matches], error=found.error)
    elif wanted.pinned:
        result = Browsed([memory for memory in runtime.reader.profile(among.spaces, deadline) if among.admits(memory)])
    else:
        result = browse(runtime, Listing(cursor=wanted.cursor, page_size=_PAGE, **dict(among)), deadline)
    unsent = queued.memories.keys() | queued.changes.keys()
    return {
        "memories": [shown(m) | {"queued": m.id in unsent} for m in result.memories if m.pinned or not wanted.pinned],
        "cursor": result.next_cursor,
        "problem": result.error and explained(runtime, result.error),
    }


def get(runtime: Runtime, target: Target) -> Json:
    memory = runtime.reader.get(target.id, _within_profile(runtime, target.space), Deadline(SECONDS))
    return shown(memory) | {"text": memory.text, "excerpt": False}


def change(runtime: Runtime, change: Change) -> Json:
    """A correction is made in place, so that what was wrong does not stay as history."""
    within = _within_profile(runtime, change.space)
    fields = change.changes.model_dump(exclude_none=True)
    if runtime.config().can(Capability.UPDATE) or fields.keys() != {"text"}:
        _require_existence(runtime, change)
        write = runtime.writer.update(change.id, change.space, "person", **fields)
        saved, fields = saving.follow(runtime, write, SAVE_SECONDS), write.fields()
    else:
        old = runtime.reader.get(change.id, within, Deadline(SECONDS))
        saved = saving.revise(runtime, old, fields["text"], Origin(kind="cli"), "person", SAVE_SECONDS)
        fields["text"] = runtime.writer.screened(fields["text"])
    return asdict(saved) | {"changes": fields}


def forget(runtime: Runtime, doomed: Doomed) -> Json:
    memory = doomed.memory
    _within_profile(runtime, memory.space)
    erasure = forgetting.erase(runtime, [(memory.id, memory.space)], memory.text, Deadline(SECONDS))
    return {
        "forgotten": bool(erasure.ids),
        "problem": erasure.error and explained(runtime, erasure.error),
        "elsewhere": forgetting.still_in_hermes(runtime, memory.text, [memory]),
    }


def shown(memory: Memory) -> Json:
    fields = memory.model_dump(mode="json") | {"source": source_of(memory)}
    if len(memory.text.strip()) > _LONGEST_SHOWN:
        fields |= {"text": memory.text.strip()[:_LONGEST_SHOWN], "excerpt": True}
    return fields


def explained(runtime: Runtime, error: SatchelError) -> str:
    return str(error) if isinstance(error, SetupError) else runtime.connection.explain(error)


def _require_existence(runtime: Runtime, target: Target) -> None:
    """A change to what was forgotten elsewhere would pass for delivered. While the service is down, it is queued."""
    forgetting.preview_ids(runtime, [target.id], [target.space], Deadline(SAVE_SECONDS))


def _spaces_of(runtime: Runtime, wanted: Wanted, deadline: Deadline) -> list[str]:
    if wanted.space:
        return _within_profile(runtime, wanted.space)
    names = every_space(runtime, deadline) if wanted.all_spaces else [*runtime.reach(OWNER).reads]
    if len(names) > MAX_SPACES:
        raise InvalidRequestError(f"This profile has more than {MAX_SPACES:,} spaces. Choose one.")
    return names


def _within_profile(runtime: Runtime, space: str) -> list[str]:
    """Other profiles may keep their spaces in the same account."""
    if not belongs_to_profile(space, runtime.config()):
        raise NotFoundError("This profile has no such space.")
    return [space]
