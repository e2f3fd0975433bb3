"""A real `satchel serve` process on loopback."""

import os
import re
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from uuid import uuid4

from satchel import Client
from satchel_server import keys
from satchel_server.store import open_store

SATCHEL = [sys.executable, "-m", "satchel_cli"]


def wait_until(condition, seconds=60, what="the condition"):
    ends = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < ends, f"gave up waiting for {what}"
        time.sleep(0.02)
    return result


def wait_until_indexed(client, seconds=240):
    """Block until everything in the client's account is found by meaning. The first run downloads the model."""

    def indexed():
        account = client.check()
        assert not account.problem, account.problem
        return account.semantic_search == "ready" and not account.indexing

    wait_until(indexed, seconds, "indexing")


def without_model(folder):
    """The environment of a service that has no model and cannot download one. It starts faster, too."""
    return {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(Path(folder) / "no-models")}


class ServiceProcess:
    """A context manager. The port, and so `url`, stays the same across restarts.

    with ServiceProcess(tmp_path) as service:
        key = service.new_key()          # a new, empty account; share one process between tests this way
        client = service.client(key)
        service.kill(); service.start()
    """

    def __init__(self, folder, *, database=None, env=None, arguments=()):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.database = str(database or self.folder / "memory.db")
        self.log = self.folder / "service.log"
        self.port = 0
        self.process = None
        self.env = env or {}
        self._arguments = list(arguments)
        self._clients = []

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self):
        """Returns once the port is open; the first request waits for the rest of the start."""
        command = [*SATCHEL, "serve", "--database", self.database, "--port", str(self.port), *self._arguments]
        with self.log.open("ab") as log:
            logged = log.tell()
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env={**os.environ, **self.env}
            )

        def announcement():
            said = self.log.read_bytes()[logged:].decode("utf-8", "replace")
            assert self.process.poll() is None, f"the service exited:\n{said}"
            return re.search(r"Serving on http://\S+:(\d+)\s", said)

        try:
            self.port = int(wait_until(announcement, what="the service to listen")[1])
        except BaseException:
            self.kill()
            raise
        return self

    def stop(self):
        """SIGTERM. Returns the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(30)
        finally:
            self.kill()

    def kill(self):
        """SIGKILL."""
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.stop()
        self.start()

    def new_key(self, account=None):
        """A key to the account of this name, or else to a new one."""
        key = keys.mint()
        with closing(open_store(self.database)) as store:
            store.accounts.add_key(account or uuid4().hex, keys.digest(key))
        return key

    def client(self, key=None, **options):
        """A client, closed along with the service, with this key or else a new account's."""
        self._clients.append(Client(key or self.new_key(), self.url, **options))
        return self._clients[-1]

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        for client in self._clients:
            client.close()
        self.kill()
