"""The two clients. They have the same methods, and differ only in how they wait."""

import builtins
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from copy import copy
from typing import Generic, Self, TypeVar, Unpack

from satchel._endpoint import Endpoint
from satchel._operations import ChangeFields, ListingFields, MemoryFields, Operations, QueryFields
from satchel._transport import AsyncTransport, Transport
from satchel.errors import InvalidRequestError
from satchel.models import DEFAULT_SPACE, Account, Match, Memory, Page, Receipt, Space, Turn, new_id
from satchel.services.base import Access, Capability, Flow, WriteOptions
from satchel.validation import fits_header

T = TypeVar("T")
AnyTransport = TypeVar("AnyTransport", Transport, AsyncTransport)

_DEFAULT = (DEFAULT_SPACE,)


class _BaseClient(Generic[AnyTransport]):
    _transport_type: type[AnyTransport]

    def __init__(
        self,
        api_key: str | None = None,
        url: str | None = None,
        *,
        service: str | None = None,
        deadline: float = 30.0,
        retries: int = 3,
        email: str | None = None,
        password: str | None = None,
        user_id: str | None = None,
        agent_id: str | None = None,
        workspace_id: str | None = None,
        owner_space: str = DEFAULT_SPACE,
    ) -> None:
        """Connect lazily to the service that `service` names, or else the one that issues keys like `api_key`.

        `deadline` bounds each call in seconds of wall clock, retries included. The three ids are for services that
        scope by them, and `owner_space` is the space that holds what is already stored under them.
        """
        access = Access(api_key, email, password, user_id, agent_id, workspace_id, owner_space)
        endpoint = Endpoint(access, url, service)
        self._service = endpoint.service
        self._operations = Operations(endpoint.service)
        self._transport: AnyTransport = self._transport_type(endpoint)
        self._deadline = deadline
        self._retries = retries
        self._key: str | None = None
        self._resend = False

    @property
    def capabilities(self) -> frozenset[Capability]:
        """What the service can do beyond storing and searching. Anything else raises `UnsupportedError`."""
        return self._service.capabilities

    def with_options(
        self,
        *,
        deadline: float | None = None,
        retries: int | None = None,
        idempotency_key: str | None = None,
        resend: bool = False,
    ) -> Self:
        """A view of this client, on the same connections, with other options.

        To repeat a write whose fate is unknown, give the `idempotency_key` that it had and set `resend`.
        """
        if idempotency_key and not fits_header(idempotency_key):
            raise InvalidRequestError("An idempotency key must be printable ASCII without spaces.")
        view = copy(self)
        view._deadline = self._deadline if deadline is None else deadline
        view._retries = self._retries if retries is None else retries
        view._key = idempotency_key or self._key
        view._resend = resend or (self._resend and not idempotency_key)
        return view

    def _write(self) -> WriteOptions:
        return WriteOptions(self._key or new_id(), self._resend)


class Client(_BaseClient[Transport]):
    """A memory service. One instance keeps one pool of connections, and threads may share it."""

    _transport_type = Transport

    def check(self) -> Account:
        """Prove that the credentials work, and describe what they open."""
        return self._run(self._service.check())

    def store(self, text: str, **fields: Unpack[MemoryFields]) -> Memory:
        """Remember one thing. The keywords are the fields of `Memory`."""
        return self._run(self._operations.store(text, fields, self._write()))

    def store_many(self, memories: Iterable[Memory], *, replace: bool = False) -> builtins.list[Receipt]:
        """Remember several things. One whose id is already stored is left as it is, unless `replace` is set."""
        return self._run(self._service.store([*memories], replace, self._write()))

    def capture(self, turns: Iterable[Turn]) -> builtins.list[Receipt]:
        """Remember turns of conversation, as an episode for each message."""
        return self._run(self._operations.capture(turns, self._write()))

    def search(self, text: str, **fields: Unpack[QueryFields]) -> builtins.list[Match]:
        """The best matches first. The keywords are the fields of `Query`."""
        return self._run(self._operations.search(text, fields))

    def page(self, cursor: str | None = None, **fields: Unpack[ListingFields]) -> Page:
        """One page of `list`; pass its `next_cursor` for the next."""
        return self._run(self._operations.page(cursor, fields))

    def list(self, **fields: Unpack[ListingFields]) -> Iterator[Memory]:
        """Every memory, fetched a page at a time. The keywords are the fields of `Listing`."""
        cursor = None
        while True:
            page = self.page(cursor, **fields)
            yield from page.memories
            if (cursor := page.next_cursor) is None:
                return

    def get(self, memory_id: str, *, spaces: Sequence[str] = _DEFAULT) -> Memory:
        """One whole memory, if it is in `spaces`."""
        return self._run(self._operations.get(memory_id, spaces))

    def update(self, memory_id: str, *, spaces: Sequence[str] = _DEFAULT, **fields: Unpack[ChangeFields]) -> Memory:
        """Change a memory in place."""
        return self._run(self._operations.update(memory_id, spaces, fields, self._write()))

    def delete(self, memory_id: str, *, spaces: Sequence[str] = _DEFAULT) -> None:
        """Erase one memory, or raise `NotFoundError`."""
        self._run(self._operations.delete(memory_id, spaces, self._write()))

    def preview_forget(self, subject: str, *, spaces: Sequence[str] = _DEFAULT) -> builtins.list[Memory]:
        """The memories that mention `subject`. Erases nothing."""
        return self._run(self._operations.preview_forget(subject, spaces))

    def forget(
        self, ids: Sequence[str], *, spaces: Sequence[str] = _DEFAULT, subject: str | None = None
    ) -> builtins.list[str]:
        """Erase memories and return the ids that existed. Some services need the `subject` of the preview."""
        return self._run(self._operations.forget(ids, spaces, subject, self._write()))

    def profile(self, *, spaces: Sequence[str] = _DEFAULT) -> builtins.list[Memory]:
        """What is always worth knowing: pinned, preference and profile memories."""
        return self._run(self._operations.profile(spaces))

    def spaces(self) -> builtins.list[Space]:
        """The account's spaces."""
        return self._run(self._service.spaces())

    def ask_meetings(self, question: str) -> str:
        """An answer from the account's recorded meetings."""
        return self._run(self._service.ask_meetings(question))

    def reflect(self, *, spaces: Sequence[str] = _DEFAULT) -> builtins.list[Memory]:
        """Memories that the service's model proposes from recent conversations. Stores nothing."""
        return self._run(self._operations.reflect(spaces))

    def create_key(self, label: str) -> str:
        """Sign in with the email and password, and create an API key that is known to work."""
        return self._run(self._service.create_key(label))

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self, flow: Flow[T]) -> T:
        return self._transport.run(flow, self._deadline, self._retries)


class AsyncClient(_BaseClient[AsyncTransport]):
    """`Client` for asyncio."""

    _transport_type = AsyncTransport

    async def check(self) -> Account:
        """Prove that the credentials work, and describe what they open."""
        return await self._run(self._service.check())

    async def store(self, text: str, **fields: Unpack[MemoryFields]) -> Memory:
        """Remember one thing. The keywords are the fields of `Memory`."""
        return await self._run(self._operations.store(text, fields, self._write()))

    async def store_many(self, memories: Iterable[Memory], *, replace: bool = False) -> builtins.list[Receipt]:
        """Remember several things. One whose id is already stored is left as it is, unless `replace` is set."""
        return await self._run(self._service.store([*memories], replace, self._write()))

    async def capture(self, turns: Iterable[Turn]) -> builtins.list[Receipt]:
        """Remember turns of conversation, as an episode for each message."""
        return await self._run(self._operations.capture(turns, self._write()))

    async def search(self, text: str, **fields: Unpack[QueryFields]) -> builtins.list[Match]:
        """The best matches first. The keywords are the fields of `Query`."""
        return await self._run(self._operations.search(text, fields))

    async def page(self, cursor: str | None = None, **fields: Unpack[ListingFields]) -> Page:
        """One page of `list`; pass its `next_cursor` for the next."""
        return await self._run(self._operations.page(cursor, fields))

    async def list(self, **fields: Unpack[ListingFields]) -> AsyncIterator[Memory]:
        """Every memory, fetched a page at a time. The keywords are the fields of `Listing`."""
        cursor = None
        while True:
            page = await self.page(cursor, **fields)
            for memory in page.memories:
                yield memory
            if (cursor := page.next_cursor) is None:
                return

    async def get(self, memory_id: str, *, spaces: Sequence[str] = _DEFAULT) -> Memory:
        """One whole memory, if it is in `spaces`."""
        return await self._run(self._operations.get(memory_id, spaces))

    async def update(
        self, memory_id: str, *, spaces: Sequence[str] = _DEFAULT, **fields: Unpack[ChangeFields]
    ) -> Memory:
        """Change a memory in place."""
        return await self._run(self._operations.update(memory_id, spaces, fields, self._write()))

    async def delete(self, memory_id: str, *, spaces: Sequence[str] = _DEFAULT) -> None:
        """Erase one memory, or raise `NotFoundError`."""
        await self._run(self._operations.delete(memory_id, spaces, self._write()))

    async def preview_forget(self, subject: str, *, spaces: Sequence[str] = _DEFAULT) -> builtins.list[Memory]:
        """The memories that mention `subject`. Erases nothing."""
        return await self._run(self._operations.preview_forget(subject, spaces))

    async def forget(
        self, ids: Sequence[str], *, spaces: Sequence[str] = _DEFAULT, subject: str | None = None
    ) -> builtins.list[str]:
        """Erase memories and return the ids that existed. Some services need the `subject` of the preview."""
        return await self._run(self._operations.forget(ids, spaces, subject, self._write()))

    async def profile(self, *, spaces: Sequence[str] = _DEFAULT) -> builtins.list[Memory]:
        """What is always worth knowing: pinned, preference and profile memories."""
        return await self._run(self._operations.profile(spaces))

    async def spaces(self) -> builtins.list[Space]:
        """The account's spaces."""
        return await self._run(self._service.spaces())

    async def ask_meetings(self, question: str) -> str:
        """An answer from the account's recorded meetings."""
        return await self._run(self._service.ask_meetings(question))

    async def reflect(self, *, spaces: Sequence[str] = _DEFAULT) -> builtins.list[Memory]:
        """Memories that the service's model proposes from recent conversations. Stores nothing."""
        return await self._run(self._operations.reflect(spaces))

    async def create_key(self, label: str) -> str:
        """Sign in with the email and password, and create an API key that is known to work."""
        return await self._run(self._service.create_key(label))

    async def close(self) -> None:
        await self._transport.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _run(self, flow: Flow[T]) -> T:
        return await self._transport.run(flow, self._deadline, self._retries)
