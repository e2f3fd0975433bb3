"""Finds what the search index cannot: parts of words, and every pin. A request reads only for a moment."""

import time

from satchel.models import Memory, Page
from satchel.wire import ScanRequest
from satchel.word_parts import holds_all
from satchel_server.operations.listing import cursor_at, position_of
from satchel_server.store.base import Store

_BATCH = 500
_SECONDS = 0.1
_MOST_PINS = 10_000


def scan(store: Store, account: int, request: ScanRequest) -> Page:
    """The next memories that hold all the parts. A page may be empty and still have a cursor."""
    listing = request.listing
    if request.pinned:
        profile = store.profile(account, listing.spaces, _MOST_PINS).values()
        pins = [memory for memory in profile if memory.pinned and listing.admits(memory)]
        return Page(memories=[memory for memory in pins if holds_all(memory.text, request.parts)])

    found: list[Memory] = []
    after = position_of(listing.cursor) if listing.cursor else None
    of_any_type = listing.model_copy(update={"types": []})  # Or a batch of a rare type would read the whole space.
    ends = time.monotonic() + _SECONDS
    while True:
        batch = store.page_of_texts(account, of_any_type, after, _BATCH)
        for after, text in batch:
            memory = store.get(account, after.id, [after.space]) if holds_all(text, request.parts) else None
            if memory and listing.admits(memory):
                found.append(memory)
            if len(found) == listing.page_size:
                return Page(memories=found, next_cursor=cursor_at(after))
        if after is None or len(batch) < _BATCH:
            return Page(memories=found)
        if time.monotonic() > ends:
            return Page(memories=found, next_cursor=cursor_at(after))
