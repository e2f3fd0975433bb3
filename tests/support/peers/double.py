"""A small JSON server on loopback, and the word-counting similarity that stands in for embeddings."""

import json
import math
import re
import threading
from dataclasses import dataclass
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from satchel.text import keywords


@dataclass
class Call:
    method: str
    path: str
    query: dict
    headers: object
    body: object

    def param(self, name, default=None):
        return self.query.get(name, [default])[0]


class RefusedError(Exception):
    def __init__(self, status, body):
        self.status, self.body = status, body


def require(condition, status, detail):
    if not condition:
        raise RefusedError(status, {"detail": detail})


def route(method, pattern, status=200):
    def mark(handler):
        handler.route = (method, re.compile(pattern), status)
        return handler

    return mark


def similarity(one, other):
    one, other = keywords(one), keywords(other)
    return len(one & other) / (math.sqrt(len(one) * len(other)) or 1)


def now():
    return datetime.now(UTC).isoformat()


class Double(ThreadingHTTPServer):
    """A context manager that serves its `route` methods at `url` and records `calls`."""

    key = None

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.calls = []
        self.records = {}
        self._lock = threading.Lock()
        self._routes = [getattr(self, name) for name in dir(self) if hasattr(getattr(self, name), "route")]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def sent(self, method, path):
        return [call for call in self.calls if (call.method, call.path) == (method, path)]

    def admit(self, call):
        """Raise RefusedError unless the call's credentials are good."""

    def answer(self, call):
        with self._lock:
            self.calls.append(call)
            for handler in self._routes:
                method, pattern, status = handler.route
                if method == call.method and (match := pattern.fullmatch(call.path)):
                    try:
                        self.admit(call)
                        return status, handler(call, *match.groups())
                    except RefusedError as refusal:
                        return refusal.status, refusal.body
            return 404, {"detail": "Not Found"}


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def _serve(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        status, reply = self.server.answer(Call(self.command, url.path, parse_qs(url.query), self.headers, body))
        content = b"" if status == 204 else json.dumps(reply).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_DELETE = _serve
