"""An OpenAI-compatible endpoint on loopback, whose replies a test scripts."""

import json
import re
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "llm-key-7c1e9a40b2"
FILLER_CUES = ["tell me more", "any thoughts", "go on then", "what next"]
PRIVATE_KEY = "satchel_" + "5e" * 20


class ScriptedModel(ThreadingHTTPServer):
    """`marks`, `summary` and `notes` each take the prompt's material, and return the reply to that task.

    A reply is an object for the model to say as JSON, a string for it to say, the bytes of a whole body, or a status.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}/v1"
        self.reset()

    def reset(self):
        self.marks = mark_all
        self.summary = lambda material: {"summary": " ".join(material.split()[1:30])}
        self.notes = lambda material: {"notes": []}
        self.embed = hashed_words
        self.refuses_options = False
        self.retry_after = None  # Sent with a status.
        self.admit = lambda texts: None  # May return a status, to refuse a request for embeddings as a whole.
        self.asked = []  # The task and the material of each question.
        self.keys = set()
        self.limit = None  # The `max_tokens` of the latest question.

    def shown(self, task):
        return [material for asked, material in self.asked if asked == task]

    def settings(self, **more):
        return {"SATCHEL_LLM_URL": self.url, "SATCHEL_LLM_MODEL": "scripted", "SATCHEL_LLM_KEY": KEY} | more

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def mark(number, cues=(), **fields):
    return {"n": number, "kind": "fact", "cues": [*cues, *FILLER_CUES], **fields}


def mark_all(material):
    """Each sentence is a fact."""
    return {"marks": [mark(int(number)) for number in re.findall(r"(?m)^\[(\d\d?)\]", material)]}


def number_of(material, sentence):
    return int(re.search(rf"(?m)^\[(\d+)\].* {re.escape(sentence)}$", material)[1])


def hashed_words(text, dimension=48):
    vector = [0.01] * dimension
    for word in re.findall(r"\w{4,}", text.lower()):
        vector[zlib.crc32(word.encode()) % dimension] += 1
    return vector


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.keys.add(self.headers.get("Authorization"))
        routes = {"/v1/chat/completions": self._chat, "/v1/embeddings": self._embeddings}
        reply = routes[self.path](body) if self.path in routes else 404
        status, content = (reply, f"Incorrect key: {KEY}".encode()) if isinstance(reply, int) else (200, reply)
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            if status != 200 and self.server.retry_after:
                self.send_header("Retry-After", str(self.server.retry_after))
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(content)

    def _chat(self, body):
        if self.server.refuses_options and set(body) != {"model", "messages"}:
            return 400
        instructions, material = (message["content"] for message in body["messages"])
        task = re.search(r'\{"(marks|summary|notes)"', instructions)[1]
        self.server.limit = body.get("max_tokens")
        self.server.asked.append((task, material))
        reply = getattr(self.server, task)(material)
        if isinstance(reply, int | bytes):
            return reply
        content = reply if isinstance(reply, str) else json.dumps(reply)
        return json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]}).encode()

    def _embeddings(self, body):
        if status := self.server.admit(body["input"]):
            return status
        self.server.asked += [("embed", text) for text in body["input"]]
        vectors = [self.server.embed(text) for text in body["input"]]
        if failure := next((vector for vector in vectors if isinstance(vector, int | bytes)), None):
            return failure
        data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
        return json.dumps({"data": data[::-1]}).encode()

    def log_message(self, *_):
        pass
