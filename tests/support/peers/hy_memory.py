"""The real Hy-Memory server from PyPI, with a stand-in for the models that it calls."""

import os
import socket
import subprocess
import time
import zlib
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import httpx

from satchel.text import keywords
from support import environments
from support.peers.double import Double, require, route

PACKAGE = "hy-memory==2.0.6"
DIMENSIONS = 1024


class Models(Double):
    """Embeds a text as the bag of its keywords."""

    is_down = False

    @route("POST", "/v1/embeddings")
    def embed(self, call):
        require(not self.is_down, 401, "The model refuses.")
        texts = [call.body["input"]] if isinstance(call.body["input"], str) else call.body["input"]
        return {"data": [{"index": index, "embedding": _vector(text)} for index, text in enumerate(texts)]}


def _vector(text):
    places = {zlib.crc32(word.encode()) % DIMENSIONS for word in keywords(text)} or {0}
    return [len(places) ** -0.5 if place in places else 0.0 for place in range(DIMENSIONS)]


@contextmanager
def running(folder, mode="lite"):
    python = environments.executable(environments.cached(PACKAGE), "python")
    (folder / "tiktoken.py").write_text("raise ImportError", encoding="utf-8")  # It would download a vocabulary.
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with Models() as models, (folder / "server.log").open("wb") as log:
        environment = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
        environment |= dict.fromkeys(("HOME", "USERPROFILE", "PYTHONPATH", "MEMORY_DATA_DIR"), str(folder))
        environment |= {"MEMORY_MODE": mode, "MEMORY_EMBEDDING_DIMS": str(DIMENSIONS), "ANONYMIZED_TELEMETRY": "False"}
        for model in ("MEMORY_EMBEDDER", "MEMORY_LLM"):
            environment |= {
                f"{model}_BASE_URL": f"{models.url}/v1",
                f"{model}_API_KEY": "none",
                f"{model}_MODEL": "none",
            }
        command = [python, "-m", "hy_memory.server", "--host", "127.0.0.1", "--port", str(port)]
        with subprocess.Popen(command, env=environment, cwd=folder, stdout=log, stderr=log) as process:
            try:
                yield SimpleNamespace(
                    url=_once_alive(f"http://127.0.0.1:{port}", process, folder), key=None, models=models
                )
            finally:
                process.kill()


def _once_alive(url, process, folder):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(f"{url}/health", trust_env=False).is_success:
                return url
        time.sleep(0.2)
    raise AssertionError((folder / "server.log").read_text(encoding="utf-8", errors="replace"))
