"""Looking through memory by date and space, for the person whose profile it is."""

from dataclasses import dataclass

from satchel import Memory, SatchelError
from satchel.models import Listing, Page
from satchel_hermes.runtime import Runtime
from satchel_hermes.service.connection import Deadline
from satchel_hermes.spaces import OWNER


@dataclass(frozen=True)
class Browsed:
    """With an `error`, the service could not be asked, and `memories` are only those still in the outbox."""

    memories: list[Memory]
    next_cursor: str | None = None
    error: SatchelError | None = None


def browse(runtime: Runtime, listing: Listing, deadline: Deadline) -> Browsed:
    """A page, newest first. The first also has what is still queued, so a later one may repeat some of that."""
    queued = runtime.reader.queued(listing.spaces)
    page, failure = Page(memories=[]), None
    try:
        page = runtime.connection.client(deadline).page(**dict(listing))
    except SatchelError as error:
        failure = error
    waiting = () if listing.cursor else queued.memories.values()
    unique = {(m.id, m.space): m for m in queued.amend([*page.memories, *waiting]) if listing.admits(m)}
    return Browsed(sorted(unique.values(), key=lambda memory: memory.said_at, reverse=True), page.next_cursor, failure)


def every_space(runtime: Runtime, deadline: Deadline) -> list[str]:
    """The owner's spaces, then those of everyone else who has used this profile."""
    seen = (caller.space for caller in runtime.callers.all())
    return [*dict.fromkeys([*runtime.reach(OWNER).reads, *seen, *runtime.reader.profile_spaces(deadline)])]
