"""The viewer's HTTP server: who may ask, and how the answer is sent. `api` has what can be asked."""

import json
import secrets
import sys
import threading
import time
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any

from pydantic import ValidationError

from satchel import InvalidRequestError, NotFoundError, SatchelError, UnsupportedError
from satchel_cli.viewer.api import routes
from satchel_cli.viewer.wording import describe_fields, explain
from satchel_hermes.errors import UsageError
from satchel_hermes.memory import HomeMemory

MAX_BODY_BYTES = 2 * 1024 * 1024
_DELIVER_EVERY_SECONDS = 2

_STATIC = Path(__file__).parent / "static"
# Named here because Windows takes them from the registry, where JavaScript is often plain text.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    # With Trusted Types required and none allowed, the browser refuses to turn any string into markup.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Viewer(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # There it would let two programs share the port.
    request_queue_size = 64

    def __init__(self, memory: HomeMemory, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.memory = memory
        self.routes = routes(memory)
        self.port: int = self.server_address[1]
        self.token = secrets.token_urlsafe(32)
        suffix = "" if self.port == 80 else f":{self.port}"
        self.hosts = (f"127.0.0.1{suffix}", f"localhost{suffix}")
        files = (file for file in _STATIC.rglob("*") if file.suffix in _MEDIA_TYPES)
        self.files = {f"/{file.relative_to(_STATIC).as_posix()}": file for file in files}
        self.files["/"] = self.files.pop("/index.html")
        self._ticket: str | None = None
        self._redeeming = threading.Lock()
        self._deliver_at = 0.0

    def link(self) -> str:
        """A browser sends a fragment to nobody. The page takes the token from there and puts it in a header."""
        return f"http://{self.hosts[0]}/#key={self.token}"

    def link_for_one_use(self) -> str:
        self._ticket = secrets.token_urlsafe(32)
        return f"http://{self.hosts[0]}/#key={self._ticket}"

    def redeem(self, offered: str) -> bool:
        with self._redeeming:
            if not (self._ticket and _same(offered, self._ticket)):
                return False
            self._ticket = None
            return True

    def service_actions(self) -> None:
        """Deliver what is queued, since the chat that queued it may have ended. `serve_forever` keeps calling this."""
        if time.monotonic() < self._deliver_at:
            return
        self._deliver_at = time.monotonic() + _DELIVER_EVERY_SECONDS
        with suppress(SatchelError):  # Health reports an outbox that cannot be read.
            if self.memory.delivery.has_queued():
                self.memory.worker.wake()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # The page drops requests that it no longer needs.
            super().handle_error(request, client_address)


class _Refusal(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        self.status, self.message = status, message


class _Handler(BaseHTTPRequestHandler):
    server: Viewer
    timeout = 30

    def do_GET(self) -> None:
        try:
            self._check_host()
            if (file := self.server.files.get(self.path.partition("?")[0])) is None:
                raise _Refusal(HTTPStatus.NOT_FOUND, "There is no such page.")
        except _Refusal as refusal:
            self._send(refusal.status, "text/plain", refusal.message.encode())
        else:
            self._send(HTTPStatus.OK, _MEDIA_TYPES[file.suffix], file.read_bytes())

    def do_POST(self) -> None:
        """Reading is a POST as well: it keeps searches out of URLs, and the browser always names its origin."""
        try:
            status, answer = HTTPStatus.OK, self._answer()
        except _Refusal as refusal:
            status, answer = refusal.status, {"error": refusal.message}
        self._send(status, "application/json", json.dumps(answer).encode())

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def version_string(self) -> str:
        return "satchel"

    def _answer(self) -> dict[str, Any]:
        body = self._body()
        if self.headers.get("Origin") != f"http://{self._check_host()}":
            raise _Refusal(HTTPStatus.FORBIDDEN, "Only the viewer's own page may ask.")
        offered = self.headers.get("Authorization", "").removeprefix("Bearer ")
        entering = self.path == "/api/enter"
        if not (_same(offered, self.server.token) or (entering and self.server.redeem(offered))):
            raise _Refusal(HTTPStatus.UNAUTHORIZED, "Open the address that `satchel ui` printed.")
        if entering:
            return {"token": self.server.token}
        if self.path not in self.server.routes:
            raise _Refusal(HTTPStatus.NOT_FOUND, "This page is from another version of Satchel. Reload it.")
        return self._run(body)

    def _run(self, body: bytes) -> dict[str, Any]:
        memory = self.server.memory
        kind, route = self.server.routes[self.path]
        status, message = (
            HTTPStatus.INTERNAL_SERVER_ERROR,
            "Satchel ran into a fault of its own. The terminal that runs `satchel ui` has the details.",
        )
        with memory.guard("internal"):
            memory.worker.keep_alive(self.timeout)
            try:
                return route(kind.model_validate_json(body))
            except ValidationError as error:
                status, message = HTTPStatus.BAD_REQUEST, f"That cannot be used. {describe_fields(error)}"
            except SatchelError as error:
                status, message = _status_of(error), explain(memory, error)
        raise _Refusal(status, message)

    def _check_host(self) -> str:
        """A site whose name has been pointed at 127.0.0.1 still sends that name."""
        if (host := self.headers.get("Host", "")) not in self.server.hosts:
            raise _Refusal(HTTPStatus.FORBIDDEN, f"The viewer answers only at http://{self.server.hosts[0]}/.")
        return host

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "")
        if not length.isdecimal():
            raise _Refusal(HTTPStatus.LENGTH_REQUIRED, "Give a Content-Length.")
        if len(length) > 10 or int(length) > MAX_BODY_BYTES:
            raise _Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "That is too long. Shorten it, and try again.")
        return self.rfile.read(int(length))

    def _send(self, status: HTTPStatus, media_type: str, content: bytes) -> None:
        self.send_response(status)
        described = {"Content-Type": f"{media_type}; charset=utf-8", "Content-Length": str(len(content))}
        for name, value in (_HEADERS | described).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)


def _same(offered: str, secret: str) -> bool:
    return secrets.compare_digest(offered.encode(), secret.encode())


def _status_of(error: SatchelError) -> HTTPStatus:
    if isinstance(error, NotFoundError):
        return HTTPStatus.NOT_FOUND
    if isinstance(error, InvalidRequestError | UnsupportedError | UsageError):
        return HTTPStatus.BAD_REQUEST
    return HTTPStatus.BAD_GATEWAY
