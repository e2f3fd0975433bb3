"""What every request passes before it is parsed: the key, then the limits."""

import hashlib
import logging
import math
import secrets
import time
import traceback
from collections.abc import Callable

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from satchel.models import MAX_REQUEST_BYTES
from satchel_server import keys
from satchel_server.api.rate import RateLimit
from satchel_server.api.routing import in_thread
from satchel_server.errors import Refusal
from satchel_server.operations.service import Service
from satchel_server.store.accounts import KeyHolder

logger = logging.getLogger(__name__)

MAX_NESTING = 16
OPEN_PATHS = ("/health", "/ready", "/metrics", "/openapi.json")
_ROUTING = {404: "There is no such route. Check the URL.", 405: "This route does not take that method."}
_BRACES_AS_BRACKETS = bytes.maketrans(b"{}", b"[]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'{}[]"'))

Record = Callable[[Scope, str, int, float], None]


class Gate:
    """Middleware that authenticates and limits requests, and turns every failure into a JSON error.

    It leaves `caller` and `request_digest` in the scope for the routes.
    """

    def __init__(self, app: ASGIApp, service: Service, rate_limit: int, record: Record | None) -> None:
        self._app = app
        self._service = service
        self._rate = RateLimit(rate_limit) if rate_limit else None
        self._record = record

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["app"] = self  # With this, the router raises its errors rather than answer in plain text.
        request_id = secrets.token_hex(8)
        began = time.monotonic()
        is_open = scope["path"] in OPEN_PATHS

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"x-request-id", request_id.encode("ascii"))]
                if self._record and not is_open:
                    self._record(scope, request_id, message["status"], time.monotonic() - began)
            await send(message)

        try:
            if is_open:
                await self._app(scope, receive, send_with_id)
            else:
                await self._admit(Request(scope, receive), send_with_id)
        except ClientDisconnect:
            return
        except HTTPException as error:
            misdirected = Refusal(error.status_code, _ROUTING[error.status_code], dict(error.headers or {}))
            await _refuse(misdirected)(scope, receive, send_with_id)
        except Refusal as refusal:
            if refusal.status >= 500:
                logger.error("Request %s failed. %s", request_id, refusal)
            await _refuse(refusal)(scope, receive, send_with_id)
        except Exception as error:  # noqa: BLE001 - logged without its message, which could quote a memory.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logger.error("Request %s failed with %s\n%s", request_id, type(error).__name__, frames)
            failure = Refusal(500, f"The service failed. Its log has the cause, under request {request_id}.")
            await _refuse(failure)(scope, receive, send_with_id)

    async def _admit(self, request: Request, send: Send) -> None:
        caller = request.scope["caller"] = await self._authenticate(request.headers)
        if self._rate and (wait := self._rate.wait(caller.key_id)):
            sentence = f"This key may make {self._rate.per_minute:,} requests a minute."
            raise Refusal(429, sentence, {"Retry-After": str(math.ceil(wait))})
        with self._service.answering():
            body = await _read(request)
            _check_nesting(body)
            request.scope["request_digest"] = _digest(request, body)

            async def replay() -> Message:
                return {"type": "http.request", "body": body}

            await self._app(request.scope, replay, send)

    async def _authenticate(self, headers: Headers) -> KeyHolder:
        scheme, _, key = headers.get("authorization", "").partition(" ")
        challenge = {"WWW-Authenticate": "Bearer"}
        if scheme.lower() != "bearer":
            raise Refusal(401, "There is no API key. Send it as `Authorization: Bearer KEY`.", challenge)
        caller = await in_thread(self._service.store.accounts.authenticate, keys.digest(key.strip()))
        if caller is None:
            raise Refusal(401, "The API key is unknown or revoked.", challenge)
        return caller


def _refuse(refusal: Refusal) -> Response:
    return JSONResponse({"detail": str(refusal)}, refusal.status, refusal.headers)


async def _read(request: Request) -> bytes:
    too_large = Refusal(413, f"A request may hold at most {MAX_REQUEST_BYTES:,} bytes.")
    if int(request.headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise too_large
    return bytes(body)


def _check_nesting(body: bytes) -> None:
    """Refuse a body that is nested too deeply, without parsing it."""
    # Keep only the brackets outside strings, then remove the innermost pairs, a level at a time.
    unescaped = body.replace(b"\\\\", b"").replace(b'\\"', b"")
    structure = unescaped.translate(_BRACES_AS_BRACKETS, _NOT_STRUCTURE)
    brackets = b"".join(structure.split(b'"')[::2])
    for _ in range(MAX_NESTING):
        brackets = brackets.replace(b"[]", b"")
    if brackets:
        raise Refusal(400, f"The body must be JSON, nested at most {MAX_NESTING} deep.")


def _digest(request: Request, body: bytes) -> bytes | None:
    """A hash of the idempotency key and the request, by which a repeat is recognised. None if there is no key."""
    if not (key := request.headers.get("idempotency-key")):
        return None
    target = (key, request.method, request.scope["path"], request.scope["query_string"])
    return hashlib.sha256(ascii(target).encode("ascii") + body).digest()
