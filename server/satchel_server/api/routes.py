"""The routes. Each names its models and calls one function."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, TypeVar

import fastapi
from fastapi import FastAPI, Request, Response

from satchel import __version__, wire
from satchel.models import Account, Changes, Id, Listing, Memory, Model, Moment, Page, Query, Spaces
from satchel_server.errors import Refusal, no_such_memory
from satchel_server.operations import listing, preview, recall
from satchel_server.operations.service import Service
from satchel_server.store import writes
from satchel_server.store.accounts import Caller

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])
SpaceParameter = Annotated[Spaces, fastapi.Query()]
EditedAtHeader = Annotated[Moment | None, fastapi.Header(description="When the change was made, if not just now.")]

MAX_PROFILE = 100


class Problem(Model):
    detail: str


class Health(Model):
    status: str
    version: str


def add(app: FastAPI, service: Service) -> None:
    @app.get("/health")
    async def health() -> Health:
        """Answers without a key while the process runs."""
        return Health(status="ok", version=__version__)

    @app.get("/ready", responses={503: {"model": Problem}})
    def ready() -> Health:
        """Answers without a key: 200 if the database does, and otherwise 503."""
        service.store.check()
        return Health(status="ready", version=__version__)

    _add_writes(app, service)
    _add_reads(app, service)
    _add_highlights(app, service)

    @_route(app, "POST /v1/reflect", wire.Memories)
    def reflect(request: Request, body: wire.SpacesRequest) -> Response:
        """What the service's language model proposes from the latest turns of up to ten spaces. Stores nothing."""
        return _json(wire.Memories(memories=service.reflect(_writable_account(request), body.spaces)))


def _add_writes(app: FastAPI, service: Service) -> None:
    @_route(app, "POST /v1/memories", wire.Receipts, idempotent=True)
    def store(request: Request, body: wire.StoreRequest) -> Response:
        """Store all of these memories or none. They are on disk, and found by keyword, before the reply."""
        with service.writing(_writable_account(request), body.memories) as transaction:
            on_stored = partial(service.stored, transaction, _account(request))
            return _json(writes.store(transaction, body, request.scope["request_digest"], on_stored))

    @_route(app, "PATCH /v1/memories/{id}", Memory, idempotent=True)
    def update(
        request: Request, id: Id, space: SpaceParameter, body: Changes, edited_at: EditedAtHeader = None
    ) -> Response:
        """Change a memory in place. Text that is replaced is erased."""
        account = _writable_account(request)
        current = service.store.get(account, id, space)
        upcoming = [writes.with_changes(current, body)] if current and (body.text or body.type) else []
        with service.writing(account, upcoming) as transaction:
            return _json(writes.update(transaction, id, space, body, request.scope["request_digest"], edited_at))

    @_route(app, "POST /v1/forget", wire.Forgotten, idempotent=True)
    def forget(request: Request, body: wire.ForgetRequest) -> Response:
        """Erase these memories and whatever cites them as a source. Their ids are refused from now on."""
        with service.writing(_writable_account(request)) as transaction:
            return _json(writes.forget(transaction, body, request.scope["request_digest"]))


def _add_reads(app: FastAPI, service: Service) -> None:
    @_route(app, "POST /v1/search", wire.Matches)
    def search(request: Request, body: Query) -> Response:
        """The best matches by keyword and by meaning."""
        return _json(wire.Matches(matches=service.search.search(_account(request), body)))

    @_route(app, "GET /v1/memories/{id}", Memory)
    def get(request: Request, id: Id, space: SpaceParameter) -> Response:
        """One whole memory."""
        if (memory := service.store.get(_account(request), id, space)) is None:
            raise no_such_memory()
        return _json(memory)

    @_route(app, "POST /v1/list", Page)
    def page(request: Request, body: Listing) -> Response:
        """One page of memories, in order of when they were said."""
        return _json(listing.page(service.store, _account(request), body))

    @_route(app, "POST /v1/forget/preview", wire.Memories)
    def preview_forget(request: Request, body: Query) -> Response:
        """The memories that mention the text, and the answers to such messages. Erases nothing."""
        return _json(wire.Memories(memories=preview.preview_forget(service.store, _account(request), body)))

    @_route(app, "POST /v1/profile", wire.Memories)
    def profile(request: Request, body: wire.SpacesRequest) -> Response:
        """Up to 100 active pinned, preference and profile memories: pinned first, then newest first."""
        return _json(
            wire.Memories(memories=[*service.store.profile(_account(request), body.spaces, MAX_PROFILE).values()])
        )

    @_route(app, "GET /v1/spaces", wire.SpaceList)
    def spaces(request: Request) -> Response:
        """The spaces that hold memories."""
        return _json(wire.SpaceList(spaces=service.store.spaces(_account(request))))

    @_route(app, "GET /v1/account", Account)
    def account(request: Request) -> Response:
        """What the key opens, and the state of search."""
        caller: Caller = request.scope["caller"]
        service.search.review()
        return _json(
            Account(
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
        )


def _add_highlights(app: FastAPI, service: Service) -> None:
    @_route(app, "POST /v1/recall", wire.Recalled)
    def recalled(request: Request, body: wire.RecallRequest) -> Response:
        """The notes for a message in its chat, and the brief with which a chat begins."""
        return _json(recall.recall(service.store, service.search, _account(request), body))

    @_route(app, "POST /v1/highlights", wire.Highlights)
    def highlights(request: Request, body: wire.HighlightsRequest) -> Response:
        """The rules, facts, open todos and coming events in the user's own words, the newest first."""
        return _json(recall.about(service.store, service.search, _account(request), body))


def _route(app: FastAPI, route: str, reply: type[Model], idempotent: bool = False) -> Callable[[Endpoint], Endpoint]:
    """Declare a route, with what the gate does for it in its schema."""
    method, path = route.split()
    extra: dict[str, Any] = {"security": [{"key": []}]}
    if idempotent:
        extra["parameters"] = [{"name": "Idempotency-Key", "in": "header", "schema": {"type": "string"}}]
    problems: dict[int | str, dict[str, Any]] = {"4XX": {"model": Problem}, "5XX": {"model": Problem}}
    return app.api_route(path, methods=[method], response_model=reply, responses=problems, openapi_extra=extra)


def _account(request: Request) -> int:
    caller: Caller = request.scope["caller"]
    return caller.account


def _writable_account(request: Request) -> int:
    if request.scope["caller"].read_only:
        raise Refusal(403, "This API key is read-only.")
    return _account(request)


def _json(reply: Model) -> Response:
    # Given the model itself, FastAPI would validate it again, on another thread.
    return Response(reply.model_dump_json(), media_type="application/json")
