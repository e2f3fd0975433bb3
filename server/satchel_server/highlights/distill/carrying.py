"""Readings on their way out of a store and into another, so that nobody pays for them twice."""

import hashlib
from collections.abc import Collection, Mapping

from satchel.distilling import Mark, Reading, Readings, ReadingsRequest
from satchel.models import Memory
from satchel_server.highlights.distill.checks import quoted_about
from satchel_server.store.base import Store
from satchel_server.store.readings import AccountReadings, without_words
from satchel_server.store.transaction import Transaction

_PAGE = 50
_READER = "import"  # No model was shown these chats from here, so none is shown their highlights.


def export(store: Store, account: int, request: ReadingsRequest) -> Readings:
    found = []
    with store.readings.of(account) as readings:
        page = readings.page(request.space, request.after, _PAGE)
        for stored in page:
            read, drawn_on = (_digests(readings, request.space, ids) for ids in (stored.in_stretch, stored.drawn_on))
            if read:
                found.append(Reading(read=read, drawn_on=drawn_on, marks=stored.marks))
    return Readings(space=request.space, readings=found, last=page[-1].number if len(page) == _PAGE else None)


def restore(transaction: Transaction, request: Readings) -> int:
    """Keep the readings of messages that are here and unread, and return how many marks that brought."""
    return sum(_restore(transaction, request.space, reading) for reading in request.readings)


def _restore(transaction: Transaction, space: str, reading: Reading) -> int:
    expected = reading.drawn_on | reading.read
    here = transaction.readings.messages(space, expected).values()
    active = [memory for memory in here if memory.status == "active"]
    intact = {memory.id: memory for memory in active if _digest(memory) == expected[memory.id]}
    unread = (reading.read.keys() & intact.keys()) - transaction.readings.already_read(space, reading.read)
    if not unread:
        return 0
    marks = [_as_checked(mark, intact) for mark in reading.marks if mark.source in unread]
    if gone := expected.keys() - intact.keys():  # Forgotten, edited or archived since the export.
        marks = [without_words(mark, gone) for mark in marks]
    transaction.add_reading(space, _READER, marks, unread, intact)
    return len(marks)


def _as_checked(mark: Mark, sources: Mapping[str, Memory]) -> Mark:
    """The file may have been edited. Spans are checked when the message is marked."""
    typed = [memory.text for memory in sources.values() if memory.origin.role == "user"]
    replaces = [sentence for sentence in mark.replaces if sentence.source in sources]
    return mark.model_copy(update={"about": quoted_about(mark.about, typed), "replaces": replaces})


def _digests(readings: AccountReadings, space: str, ids: Collection[str]) -> dict[str, str]:
    messages = sorted(readings.messages(space, ids).values(), key=lambda memory: (memory.said_at, memory.id))
    return {memory.id: _digest(memory) for memory in messages}


def _digest(memory: Memory) -> str:
    return hashlib.sha256(memory.text.encode()).hexdigest()[:12]
