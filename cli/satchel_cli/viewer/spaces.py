"""Whose memories the page may ask for."""

from satchel import NotFoundError
from satchel.models import Model, Moment, Name
from satchel_cli.viewer.showing import SECONDS, Json
from satchel_hermes.memory import Deadline, HomeMemory
from satchel_hermes.spaces import OWNER, belongs_to_profile


class Scope(Model):
    """With neither `space` nor `all_spaces`, the owner's own."""

    space: Name | None = None
    all_spaces: bool = False
    since: Moment | None = None
    until: Moment | None = None


class Spaces:
    def __init__(self, memory: HomeMemory) -> None:
        self._memory = memory

    def titles(self, _: Model) -> Json:
        own = self._memory.config().settings.space
        titles = {
            seen.space: ", ".join(filter(None, [seen.name, seen.identity])) for seen in self._memory.access.callers()
        }
        titles[own] = "This profile"
        names = self._memory.access.all_spaces(Deadline(SECONDS))
        return {"spaces": [{"name": name, "title": titles.get(name, name.removeprefix(f"{own}/"))} for name in names]}

    def of(self, scope: Scope, deadline: Deadline) -> list[str]:
        if scope.space:
            return self.only(scope.space)
        if scope.all_spaces:
            return self._memory.access.all_spaces(deadline)
        return list(self._memory.access.visible_to(OWNER).reads)

    def only(self, space: str) -> list[str]:
        """`[space]`, if it is one of this profile's. Other profiles may keep theirs in the same account."""
        if not belongs_to_profile(space, self._memory.config()):
            raise NotFoundError("This profile has no such space.")
        return [space]
