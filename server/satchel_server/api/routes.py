"""The routes. Each names its models and calls one function."""

from functools import partial
from typing import Annotated

from pydantic import Field
from starlette.requests import Request

from satchel import __version__, distilling, wire
from satchel.models import Account, Changes, Id, Listing, Memory, Model, Moment, Page, Query, Spaces
from satchel_server.api.routing import Place, Routes
from satchel_server.errors import Refusal, no_such_memory
from satchel_server.highlights.distill import carrying
from satchel_server.operations import listing, preview, recall, scanning
from satchel_server.operations.service import Service
from satchel_server.store import writes
from satchel_server.store.accounts import KeyHolder

MAX_PROFILE = 100


class OneMemory(Model):
    id: Annotated[Id, Place.PATH]
    space: Annotated[Spaces, Place.QUERY]


class EditedMemory(OneMemory):
    edited_at: Annotated[Moment | None, Place.HEADER] = Field(
        None, alias="edited-at", description="When the change was made, if not just now."
    )


class Health(Model):
    status: str
    version: str


def routes_of(service: Service) -> Routes:
    routes = Routes()

    @routes.add("GET /health")
    async def health(request: Request) -> Health:
        """Answers without a key while the process runs."""
        return Health(status="ok", version=__version__)

    @routes.add("GET /ready")
    def ready(request: Request) -> Health:
        """Answers without a key: 200 if the database does, and otherwise 503."""
        service.store.check()
        return Health(status="ready", version=__version__)

    _add_writes(routes, service)
    _add_reads(routes, service)
    _add_listings(routes, service)
    _add_highlights(routes, service)
    _add_distilling(routes, service)

    @routes.add("POST /v1/reflect")
    def reflect(request: Request, body: wire.SpacesRequest) -> wire.Memories:
        """What the service's language model proposes from the latest turns of up to ten spaces. Stores nothing."""
        return wire.Memories(memories=service.reflect(_writable_account(request), body.spaces))

    return routes


def _add_writes(routes: Routes, service: Service) -> None:
    @routes.add("POST /v1/memories", idempotent=True)
    def store(request: Request, body: wire.StoreRequest) -> wire.Receipts:
        """Store all of these memories or none. They are on disk, and found by keyword, before the reply."""
        with service.writing(_writable_account(request), body.memories) as transaction:
            on_stored = partial(service.stored, transaction, _account(request), body.imported or ())
            return writes.store(transaction, body, request.scope["request_digest"], on_stored)

    @routes.add("PATCH /v1/memories/{id}", idempotent=True)
    def update(request: Request, parameters: EditedMemory, body: Changes) -> Memory:
        """Change a memory in place. Text that is replaced is erased."""
        account, digest = _writable_account(request), request.scope["request_digest"]
        current = service.store.get(account, parameters.id, parameters.space)
        upcoming = [writes.with_changes(current, body)] if current and (body.text or body.type) else []
        with service.writing(account, upcoming) as transaction:
            return writes.update(transaction, parameters.id, parameters.space, body, digest, parameters.edited_at)

    @routes.add("POST /v1/forget", idempotent=True)
    def forget(request: Request, body: wire.ForgetRequest) -> wire.Forgotten:
        """Erase these memories and whatever cites them as a source. Their ids are refused from now on."""
        with service.writing(_writable_account(request)) as transaction:
            return writes.forget(transaction, body, request.scope["request_digest"])


def _add_reads(routes: Routes, service: Service) -> None:
    @routes.add("POST /v1/search")
    def search(request: Request, body: Query) -> wire.Matches:
        """The best matches by keyword and by meaning."""
        return wire.Matches(matches=service.search.search(_account(request), body))

    @routes.add("GET /v1/memories/{id}")
    def get(request: Request, parameters: OneMemory) -> Memory:
        """One whole memory."""
        if (memory := service.store.get(_account(request), parameters.id, parameters.space)) is None:
            raise no_such_memory()
        return memory

    @routes.add("POST /v1/ids", internal=True)
    def ids(request: Request, body: wire.IdsRequest) -> wire.MatchingIds:
        """Up to six ids that each short id stands for. That is the start of an id, perhaps with its last number."""
        return wire.MatchingIds(ids=service.store.matching_ids(_account(request), body.short_ids, body.spaces))

    @routes.add("POST /v1/forget/preview")
    def preview_forget(request: Request, body: Query) -> wire.Memories:
        """The memories that mention the text, and the answers to such messages. Erases nothing."""
        return wire.Memories(memories=preview.preview_forget(service.store, _account(request), body))

    @routes.add("POST /v1/profile")
    def profile(request: Request, body: wire.SpacesRequest) -> wire.Memories:
        """Up to 100 active pinned, preference and profile memories: pinned first, then newest first."""
        return wire.Memories(memories=[*service.store.profile(_account(request), body.spaces, MAX_PROFILE).values()])

    @routes.add("GET /v1/spaces")
    def spaces(request: Request) -> wire.SpaceList:
        """The spaces that hold memories."""
        return wire.SpaceList(spaces=service.store.spaces(_account(request)))

    @routes.add("GET /v1/account")
    def account(request: Request) -> Account:
        """What the key opens, and the state of search."""
        caller: KeyHolder = request.scope["caller"]
        service.search.review()
        return Account(
            id=caller.account_id,
            name=caller.account_name,
            read_only=caller.read_only,
            semantic_search=service.search.state,
            indexing=service.backlog(caller.account),
            model_change=service.search.model_change,
            distilling=service.distiller.owed(caller.account) if service.distiller else 0,
            problem=service.problem(caller.account),
            sends_text_to=service.sends_text_to,
            version=__version__,
        )


def _add_listings(routes: Routes, service: Service) -> None:
    @routes.add("POST /v1/list")
    def page(request: Request, body: Listing) -> Page:
        """One page of memories, in order of when they were said."""
        return listing.page(service.store, _account(request), body)

    @routes.add("POST /v1/scan", internal=True)
    def scan(request: Request, body: wire.ScanRequest) -> Page:
        """Memories by parts of words, or the pins. It reads only for a moment, so an empty page may have a cursor."""
        return scanning.scan(service.store, _account(request), body)


def _add_highlights(routes: Routes, service: Service) -> None:
    @routes.add("POST /v1/recall")
    def recalled(request: Request, body: wire.RecallRequest) -> wire.Recalled:
        """The notes for a message in its chat, and the brief with which a chat begins."""
        return recall.recall(service.store, service.search, _account(request), body)

    @routes.add("POST /v1/recall/misses", internal=True)
    def near_misses(request: Request, body: wire.RecallRequest) -> wire.NearMisses:
        """What the same request to `/v1/recall` nearly gets, each with the reason why it does not."""
        return recall.near_misses(service.store, service.search, _account(request), body)

    @routes.add("POST /v1/highlights")
    def highlights(request: Request, body: wire.HighlightsRequest) -> wire.Highlights:
        """The rules, facts, open todos and coming events in the user's own words, the newest first."""
        return recall.highlights(service.store, _account(request), body)


def _add_distilling(routes: Routes, service: Service) -> None:
    @routes.add("POST /v1/distill/claim", internal=True)
    def claim(request: Request, body: distilling.Claim) -> distilling.Claimed:
        """Lease the first unread stretch of these messages, as a request for the caller's language model."""
        return service.leasing.claim(_writable_account(request), body)

    @routes.add("POST /v1/distill/answer", internal=True)
    def answer(request: Request, body: distilling.Answer) -> distilling.Answered:
        """Check the model's reply to a leased request, and keep what it marks."""
        answered = service.leasing.answer(_writable_account(request), body)
        service.search.wake()
        return answered

    @routes.add("POST /v1/distill/estimate", internal=True)
    def estimate(request: Request, body: distilling.Messages) -> distilling.Estimate:
        """Which of these messages no model has read, and what reading them would cost."""
        return service.leasing.estimate(_account(request), body)

    @routes.add("POST /v1/distill/queue", internal=True)
    def queue(request: Request, body: distilling.Messages) -> distilling.Counted:
        """Have the service's own model read a chat now, from the first of these messages on."""
        return distilling.Counted(count=service.queue(_writable_account(request), body))

    @routes.add("POST /v1/distill/export", internal=True)
    def export(request: Request, body: distilling.ReadingsRequest) -> distilling.Readings:
        """One page of what models have marked in a space."""
        return carrying.export(service.store, _account(request), body)

    @routes.add("POST /v1/distill/import", internal=True)
    def restore(request: Request, body: distilling.Readings) -> distilling.Counted:
        """Keep exported marks, for those of their messages that are here, unchanged and unread."""
        with service.writing(_writable_account(request)) as transaction:
            return distilling.Counted(count=carrying.restore(transaction, body))


def _account(request: Request) -> int:
    caller: KeyHolder = request.scope["caller"]
    return caller.account


def _writable_account(request: Request) -> int:
    if request.scope["caller"].read_only:
        raise Refusal(403, "This API key is read-only.")
    return _account(request)
