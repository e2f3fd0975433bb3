"""Finding, changing and forgetting memories, as the page needs them."""

from dataclasses import asdict
from typing import Any

from satchel import Capability, Memory, NotFoundError, Origin
from satchel.models import Changes, Filter, Id, MemoryType, Model, Moment, Name
from satchel_hermes.memory import Deadline, HomeMemory, Listed
from satchel_hermes.screen.labels import source_of
from satchel_hermes.screen.screening import screened_changes
from satchel_hermes.spaces import OWNER, belongs_to_profile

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


class Memories:
    def __init__(self, memory: HomeMemory) -> None:
        self._memory = memory

    def spaces(self, _: Model) -> Json:
        own = self._memory.config().settings.space
        titles = {
            seen.space: ", ".join(filter(None, [seen.name, seen.identity])) for seen in self._memory.access.callers()
        }
        titles[own] = "This profile"
        names = self._memory.access.all_spaces(Deadline(SECONDS))
        return {"spaces": [{"name": name, "title": titles.get(name, name.removeprefix(f"{own}/"))} for name in names]}

    def find(self, wanted: Wanted) -> Json:
        deadline = Deadline(SECONDS)
        spaces = self._spaces_of(wanted, deadline)
        among = Filter(types=[wanted.type] if wanted.type else [], since=wanted.since, until=wanted.until)
        fields = dict(among) | {"spaces": spaces}
        queued = self._memory.reader.queued(spaces)
        if wanted.query.strip():
            found = self._memory.search(wanted.query, deadline, limit=_PAGE, **fields)
            result = Listed(list(found.matches), error=found.error)
        elif wanted.pinned:
            result = Listed([each for each in self._memory.brief(spaces, deadline) if among.admits(each)])
        else:
            result = self._memory.list(deadline, cursor=wanted.cursor, page_size=_PAGE, **fields)
        unsent = queued.memories.keys() | queued.changes.keys()
        memories = [each for each in result.memories if each.pinned or not wanted.pinned]
        return {
            "memories": [shown(each) | {"queued": each.id in unsent} for each in memories],
            "cursor": result.next_cursor,
            "problem": result.error and self._memory.explain(result.error),
        }

    def get(self, target: Target) -> Json:
        found = self._memory.get(target.id, self._within_profile(target.space), Deadline(SECONDS))
        return shown(found) | {"text": found.text, "excerpt": False}

    def change(self, change: Change) -> Json:
        """Correct a memory in place, or replace its text where the service cannot do that."""
        config, spaces = self._memory.config(), self._within_profile(change.space)
        fields = screened_changes(change.changes, config).model_dump(mode="json", exclude_none=True)
        if config.can(Capability.UPDATE) or fields.keys() != {"text"}:
            # This raises if it was forgotten elsewhere. While the service is down, the change is queued.
            self._memory.forget.preview_ids([change.id], spaces, Deadline(SAVE_SECONDS))
            saved = self._memory.correct(change.id, change.space, change.changes, SAVE_SECONDS)
        else:
            old = self._memory.get(change.id, spaces, Deadline(SECONDS))
            saved = self._memory.update(old, fields["text"], Origin(kind="cli"), "person", SAVE_SECONDS)
        return asdict(saved) | {"changes": fields}

    def forget(self, doomed: Doomed) -> Json:
        target = doomed.memory
        self._within_profile(target.space)
        erasure = self._memory.forget.erase([(target.id, target.space)], target.text, Deadline(SECONDS))
        return {
            "forgotten": bool(erasure.ids),
            "problem": erasure.error and self._memory.explain(erasure.error),
            "elsewhere": self._memory.forget.still_in_hermes(target.text, [target]),
        }

    def _spaces_of(self, wanted: Wanted, deadline: Deadline) -> list[str]:
        if wanted.space:
            return self._within_profile(wanted.space)
        if not wanted.all_spaces:
            return list(self._memory.access.visible_to(OWNER).reads)
        return self._memory.access.all_spaces(deadline)

    def _within_profile(self, space: str) -> list[str]:
        """`[space]`, if it is one of this profile's. Other profiles may keep theirs in the same account."""
        if not belongs_to_profile(space, self._memory.config()):
            raise NotFoundError("This profile has no such space.")
        return [space]


def shown(memory: Memory) -> Json:
    fields = memory.model_dump(mode="json") | {"source": source_of(memory)}
    if len(memory.text.strip()) > _LONGEST_SHOWN:
        fields |= {"text": memory.text.strip()[:_LONGEST_SHOWN], "excerpt": True}
    return fields
