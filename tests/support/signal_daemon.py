"""A signal-cli daemon on loopback, as far as Hermes's Signal adapter uses one."""

import json
import queue
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ACCOUNT = "+15550100000"


class SignalDaemon(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.incoming = queue.Queue()
        self.sent = []  # The text of each message that Hermes sent.

    def receive(self, sender, text, group=None):
        message = {"message": text, **({"groupInfo": {"groupId": group}} if group else {})}
        envelope = {"sourceNumber": sender, "sourceName": f"User {sender[-1]}", "timestamp": int(time.time() * 1000)}
        self.incoming.put({"envelope": envelope | {"dataMessage": message}})

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.incoming.put(None)
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        with suppress(ConnectionError):
            while self.path.startswith("/api/v1/events") and (event := self.server.incoming.get()):
                self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())

    def do_POST(self):
        call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if call["method"] == "send":
            self.server.sent.append(call["params"]["message"])
        self.send_response(200)
        self.end_headers()
        self.wfile.write(
            json.dumps({"id": call["id"], "result": [] if call["method"] == "listContacts" else {}}).encode()
        )

    def log_message(self, *_):
        pass
