"""A loopback server that gives every request the same bytes, for what a mock transport cannot show."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ACCOUNT = b'HTTP/1.1 200 OK\r\nContent-Length: 11\r\n\r\n{"id": "a"}'


class CannedServer(ThreadingHTTPServer):
    """Set `reply`, and `pause` to send it a byte at a time. `seen` holds each request's (client port, path)."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reply = ACCOUNT
        self.pause = 0
        self.seen = []
        self.stopping = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        server = self.server
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        server.seen.append((self.client_address[1], self.path))
        for piece in [bytes([byte]) for byte in server.reply] if server.pause else [server.reply]:
            if server.stopping.wait(server.pause):
                return
            self.wfile.write(piece)

    do_POST = do_GET
