"""Finds what a search cannot: parts of words, and every pin. Where the service cannot do that, its listing is read."""

from collections.abc import Sequence

from satchel import Capability, Memory, UnsupportedError, internal
from satchel.models import MAX_BATCH, MAX_SPACES, Listing, Page
from satchel.wire import ScanRequest
from satchel.word_parts import holds_all
from satchel_hermes.engine import many_spaces
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.reader import Listed, Reader
from satchel_hermes.service.connection import Connection, Deadline

_PAGES_AT_A_TIME = 5
_LARGEST_PROFILE = 100  # Satchel's service cuts a profile off here.


class Scanning:
    def __init__(self, config: LiveConfig, connection: Connection, reader: Reader) -> None:
        self._config = config
        self._connection = connection
        self._reader = reader

    def holding(self, parts: Sequence[str], listing: Listing, deadline: Deadline) -> Listed:
        """The next memories that hold all these parts of words, newest first. An empty page may have a cursor."""
        try:
            page = self._ask(ScanRequest(listing=listing, parts=list(parts)), deadline)
        except UnsupportedError:
            page = self._read(listing, deadline)
        queued = self._reader.queued(listing.spaces)
        waiting = [] if listing.cursor else [memory for memory in queued.memories.values() if listing.admits(memory)]
        found = [memory for memory in queued.amend([*waiting, *page.memories]) if holds_all(memory.text, parts)]
        return Listed(found, page.next_cursor)

    def pins(self, spaces: Sequence[str], deadline: Deadline) -> list[Memory]:
        """Every pinned memory, newest first."""
        found: list[Memory] = []
        for group in many_spaces.in_groups(spaces, MAX_SPACES):
            pins = [memory for memory in self._reader.brief(group, deadline) if memory.pinned]
            if len(pins) >= _LARGEST_PROFILE and self._config().can(Capability.LIST):
                pins += self._reader.queued(group).amend(self._all_pins(Listing(spaces=group), deadline))
            found += {memory.id: memory for memory in pins if memory.pinned}.values()
        return sorted(found, key=lambda memory: memory.said_at, reverse=True)

    def _all_pins(self, listing: Listing, deadline: Deadline) -> list[Memory]:
        try:
            return self._ask(ScanRequest(listing=listing, pinned=True), deadline).memories
        except UnsupportedError:
            listed = self._connection.client(deadline).list(spaces=listing.spaces, page_size=MAX_BATCH)
            return [memory for memory in listed if memory.pinned and memory.status == "active"]

    def _ask(self, request: ScanRequest, deadline: Deadline) -> Page:
        return internal.scan(self._connection.client(deadline), request)

    def _read(self, listing: Listing, deadline: Deadline) -> Page:
        memories, cursor = [], listing.cursor
        for _ in range(_PAGES_AT_A_TIME):
            following = listing.model_copy(update={"cursor": cursor, "page_size": MAX_BATCH})
            page = self._connection.client(deadline).page(**dict(following))
            memories += page.memories
            if not (cursor := page.next_cursor):
                break
        return Page(memories=memories, next_cursor=cursor)
