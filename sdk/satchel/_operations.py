"""Turns a caller's arguments into a protocol's flow, once for both clients."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, TypedDict, TypeVar
from uuid import NAMESPACE_OID, uuid5

from satchel.errors import InvalidRequestError, NotFoundError
from satchel.models import (
    MAX_BATCH,
    Changes,
    Listing,
    Match,
    Memory,
    MemoryType,
    Model,
    Origin,
    Page,
    Purpose,
    Query,
    Receipt,
    Status,
    Turn,
)
from satchel.services.base import Flow, Service, WriteOptions
from satchel.validation import validated
from satchel.wire import ForgetRequest, SpacesRequest

M = TypeVar("M", bound=Model)


class MemoryFields(TypedDict, total=False):
    id: str
    type: MemoryType
    space: str
    pinned: bool
    tags: Sequence[str]
    origin: Origin
    said_at: datetime
    supersedes: Sequence[str]
    depends_on: Sequence[str]
    label: str | None


class ChangeFields(TypedDict, total=False):
    text: str
    type: MemoryType
    pinned: bool
    tags: Sequence[str]
    status: Status


class FilterFields(TypedDict, total=False):
    spaces: Sequence[str]
    types: Sequence[MemoryType]
    since: datetime | None
    until: datetime | None


class QueryFields(FilterFields, total=False):
    purpose: Purpose
    limit: int
    min_score: float | None
    max_chars: int | None
    now: datetime
    skip_session: str | None
    skip_since: datetime | None
    wait: float


class ListingFields(FilterFields, total=False):
    session: str | None
    oldest_first: bool
    page_size: int


class Operations:
    def __init__(self, service: Service) -> None:
        self.service = service

    def store(self, text: str, fields: MemoryFields, write: WriteOptions) -> Flow[Memory]:
        memory = _build(Memory, {"text": text, **fields})
        if "id" not in fields:  # So that the same call under the same key names the same memory.
            minted = uuid5(NAMESPACE_OID, f"{write.key}\n{memory.space}\n{memory.text}")
            memory = memory.model_copy(update={"id": minted.hex})
        (receipt,) = yield from self.service.store([memory], False, write)
        if receipt.outcome == "forgotten":
            raise InvalidRequestError(f"The memory {memory.id} was forgotten. Store the text under a new id.")
        return memory.model_copy(update={"id": receipt.stored_as or memory.id})

    def capture(self, turns: Iterable[Turn], write: WriteOptions) -> Flow[list[Receipt]]:
        with validated():
            memories = [memory for turn in turns for memory in turn.memories()]
        return self.service.store(memories, False, write)

    def search(self, text: str, fields: QueryFields) -> Flow[list[Match]]:
        return self.service.search(_build(Query, {"text": text, **fields}))

    def page(self, cursor: str | None, fields: ListingFields) -> Flow[Page]:
        page = yield from self.service.page(_build(Listing, {"cursor": cursor, **fields}))
        if cursor is not None and page.next_cursor == cursor:
            raise ValueError("the listing does not advance")
        return page

    def get(self, memory_id: str, spaces: Sequence[str]) -> Flow[Memory]:
        return self.service.get(memory_id, _addressed([memory_id], spaces))

    def update(self, memory_id: str, spaces: Sequence[str], fields: ChangeFields, write: WriteOptions) -> Flow[Memory]:
        return self.service.update(memory_id, _build(Changes, fields), _addressed([memory_id], spaces), write)

    def delete(self, memory_id: str, spaces: Sequence[str], write: WriteOptions) -> Flow[None]:
        if not (yield from self.forget([memory_id], spaces, None, write)):
            raise NotFoundError(f"There is no memory {memory_id} in the spaces named.")

    def preview_forget(self, subject: str, spaces: Sequence[str]) -> Flow[list[Memory]]:
        return self.service.preview_forget(_build(Query, {"text": subject, "spaces": spaces, "limit": MAX_BATCH}))

    def forget(
        self, ids: Sequence[str], spaces: Sequence[str], subject: str | None, write: WriteOptions
    ) -> Flow[list[str]]:
        return self.service.forget(ids, _addressed(ids, spaces), subject, write)

    def profile(self, spaces: Sequence[str]) -> Flow[list[Memory]]:
        return self.service.profile(_build(SpacesRequest, {"spaces": spaces}).spaces)

    def reflect(self, spaces: Sequence[str]) -> Flow[list[Memory]]:
        return self.service.reflect(_build(SpacesRequest, {"spaces": spaces}).spaces)


def _build(model: type[M], fields: Mapping[str, Any]) -> M:
    if unknown := fields.keys() - model.model_fields.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    with validated():
        return model(**fields)


def _addressed(ids: Sequence[str], spaces: Sequence[str]) -> list[str]:
    """Check ids before a protocol puts them in a path, and return the checked spaces."""
    for start in range(0, len(ids) or 1, MAX_BATCH):
        request = _build(ForgetRequest, {"ids": ids[start : start + MAX_BATCH], "spaces": spaces})
    return request.spaces
