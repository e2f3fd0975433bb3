"""Calls that Satchel's own packages make, and that are no part of the public API."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Any

from satchel.models import Highlight, Memory, Page, Receipt
from satchel.wire import HighlightsRequest, IdsRequest, NearMiss, Recalled, RecallRequest, ScanRequest

if TYPE_CHECKING:
    from satchel.client import Client


def recall(client: "Client", request: RecallRequest) -> Recalled:
    """The notes for a message, the brief, or both. Raises `UnsupportedError` if the service has no highlights."""
    return client._run(client._service.recall(request))


def highlights(client: "Client", request: HighlightsRequest) -> list[Highlight]:
    """What the service takes to be lasting, newest first. Raises `UnsupportedError` if it has no highlights."""
    return client._run(client._service.highlights(request))


def ids(client: "Client", request: IdsRequest) -> dict[str, list[str]]:
    """The first few ids that each short id stands for. Raises `UnsupportedError` if the service cannot tell."""
    return client._run(client._service.ids(request))


def store(client: "Client", memories: Sequence[Memory], *, overwrite: bool, imported: Collection[str]) -> list[Receipt]:
    """`Client.store_many`, saying which of the memories come from an import."""
    write = replace(client._write(), imported=frozenset(imported))
    return client._run(client._service.store(memories, overwrite, write))


def near_misses(client: "Client", request: RecallRequest) -> list[NearMiss]:
    """What `recall` leaves out, and why. Raises `UnsupportedError` if the service does not say."""
    return client._run(client._service.near_misses(request))


def scan(client: "Client", request: ScanRequest) -> Page:
    """Memories by parts of words, or every pin. Raises `UnsupportedError` if the service cannot find those."""
    return client._run(client._service.scan(request))


def update(client: "Client", memory_id: str, space: str, fields: Any, made_at: datetime) -> Memory:
    """`Client.update`, for a person's or an agent's edit, which is dated when it was made."""
    return client._run(client._operations.update(memory_id, [space], fields, replace(client._write(), made_at=made_at)))
