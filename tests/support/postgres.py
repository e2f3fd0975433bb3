"""A real PostgreSQL with pgvector on loopback, in a folder of its own.

The programs come from conda-forge, and are kept under `.cache/`. To use others, set
SATCHEL_TEST_POSTGRES to the folder that holds `initdb` and `postgres`; pgvector 0.8 or later must be installed there.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from uuid import uuid4

import psycopg

from satchel.filelock import FileLock

CACHE = Path(__file__).resolve().parents[2] / ".cache" / "postgres"
PASSWORD = "zq-database-password"

_PACKAGES = ("postgresql", "pgvector>=0.8")
_IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0  # PostgreSQL refuses to run as root.
_MISSING = (
    "These tests need PostgreSQL with pgvector, which they install from conda.anaconda.org. Where that fails, install "
    "both yourself and set SATCHEL_TEST_POSTGRES to the folder that holds initdb (`pg_config --bindir`)."
)


class Postgres:
    """A context manager. The port stays the same across restarts. Keywords are settings of the server."""

    def __init__(self, **settings):
        self._settings = {"listen_addresses": "127.0.0.1", "unix_socket_directories": "", **settings}
        self._process = None

    def url(self, database="postgres", user="satchel"):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self, options=""):
        """The URL of an empty database. It sorts text as most real ones do, and unlike SQLite."""
        name = f"test_{uuid4().hex}"
        options = options or "LOCALE_PROVIDER icu ICU_LOCALE 'en'"
        run_sql(self.url(), f"CREATE DATABASE {name} TEMPLATE template0 {options}")
        return self.url(name)

    def start(self):
        settings = [f"--{name}={value}" for name, value in {**self._settings, "port": self.port}.items()]
        with self._log.open("ab") as log:
            command = [self.programs / "postgres", "-D", "data", *settings]
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._as_owner())
        while True:
            try:
                return run_sql(self.url(), "SELECT 1")
            except psycopg.OperationalError:
                assert self._process.poll() is None, self._log.read_text(encoding="utf-8", errors="replace")
                time.sleep(0.05)

    def crash(self):
        """Stop without a checkpoint, so that the next start has to recover from the write-ahead log."""
        if self._process and self._process.poll() is None:
            if sys.platform == "win32":
                subprocess.run([self.programs / "pg_ctl", "stop", "-D", "data", "-m", "immediate"], **self._as_owner())
            else:
                self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

    def __enter__(self):
        # Not under pytest's folder, which only its own user may enter.
        self._folder = Path(tempfile.mkdtemp(prefix="satchel-postgres-"))
        self._log = self._folder / "log"
        try:
            self._create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    def _create(self):
        if _IS_ROOT:
            shutil.chown(self._folder, "nobody")
        self.programs = _programs(self._folder)
        (self._folder / "password").write_text(PASSWORD, encoding="utf-8")
        (self._folder / "password").chmod(0o644)
        options = ["--username=satchel", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]
        command = [self.programs / "initdb", "--no-sync", *options, "data"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self._as_owner())
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]

    def _as_owner(self):
        return {"cwd": self._folder, **({"user": "nobody", "extra_groups": []} if _IS_ROOT else {})}


def run_sql(url, sql, parameters=None):
    with psycopg.connect(url, autocommit=True) as db:
        cursor = db.execute(sql, parameters)
        return cursor.fetchall() if cursor.description else None


def _programs(own_folder):
    if given := os.environ.get("SATCHEL_TEST_POSTGRES"):
        assert shutil.which("initdb", path=given), _MISSING
        return Path(given).absolute()
    if _IS_ROOT and not all(folder.stat().st_mode & 0o001 for folder in CACHE.parents if folder.exists()):
        return _install(own_folder / "programs")  # The server's user could not reach the cache.
    CACHE.parent.mkdir(exist_ok=True)
    lock = FileLock(CACHE.with_suffix(".lock"))
    assert lock.acquire(timeout=600), f"another process is still installing {CACHE}"
    try:
        return _install(CACHE)
    finally:
        lock.release()


def _install(prefix):
    if not (prefix / "complete").exists():
        shutil.rmtree(prefix, ignore_errors=True)
        # In a process of its own, since the installer starts threads and reports failures in types of its own.
        done = subprocess.run([sys.executable, "-P", Path(__file__).with_name("conda_forge.py"), prefix, *_PACKAGES])
        assert done.returncode == 0, _MISSING
        (prefix / "complete").touch()
    return prefix / "Library" / "bin" if sys.platform == "win32" else prefix / "bin"
