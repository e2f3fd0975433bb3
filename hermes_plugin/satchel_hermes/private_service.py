"""Starts, finds and stops the service that belongs to one home."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from satchel import DeadlineError, UnavailableError
from satchel._filelock import FileLock
from satchel_hermes import envfile
from satchel_hermes.config import Config
from satchel_hermes.home import Home

_MAX_LOG_BYTES = 1024 * 1024
_POLL_SECONDS = 0.02
# The service gets what Python and a model download need, and none of the secrets in Hermes's environment.
_INHERITED = (
    *("PATH", "HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "SYSTEMROOT", "TMPDIR", "TEMP", "LANG", "LC_"),
    *("LD_LIBRARY_PATH", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_", "HF_ENDPOINT", "OPENBLAS_"),
    *("SSL_CERT_", "REQUESTS_CA_BUNDLE", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"),
)


class StillStartingError(DeadlineError):
    """The private service is on its way up, which is no failure."""


class PrivateService:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._folder = home.state
        self._serving = FileLock(self._folder / "service.lock")
        self._alive = FileLock(self._folder / "start.lock")
        self._child: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()

    def url(self) -> str | None:
        """Its address while it holds its lock. At any other time a stranger may have the port."""
        port = self._announced("port")
        return f"http://127.0.0.1:{port}" if port else None

    def start(self, config: Config, *, new_key: bool = False) -> None:
        """Launch it, detached, unless it is running or on its way."""
        with self._starting:
            if (self._child and self._child.poll() is None) or self._alive.is_held():
                return
            python = config.settings.install.python or ""
            try:
                self._child = self._launch(python, config, new_key)
            except OSError as error:
                raise UnavailableError(
                    f"The private service cannot start with {python or 'no interpreter recorded'}: {error.strerror}. "
                    f"Install Satchel with its `server` extra again, then run `{self._home.command('install')}`."
                ) from error

    def restart_with_key(self, config: Config, timeout: float = 60) -> None:
        """Stop it, and have it start again with the key of `config` as its only one."""
        ends = time.monotonic() + timeout
        while time.monotonic() < ends:
            self.stop()
            self._child = None
            self.start(config, new_key=True)
            while self._child and self._child.poll() is None and not self.url() and time.monotonic() < ends:
                time.sleep(_POLL_SECONDS)
            if self._child and self._child.poll():
                raise self._stopped_early()
            if self.url():
                return
        raise UnavailableError(f"The private service does not start. See {self._folder / 'service.log'}.")

    def wait(self, config: Config, timeout: float) -> str:
        """Its address, once it has been started if need be."""
        ends = time.monotonic() + timeout
        launched = False
        while (url := self.url()) is None:
            if launched and self._child and self._child.poll():
                raise self._stopped_early()
            self.start(config)
            launched = True
            if time.monotonic() >= ends:
                raise StillStartingError("The private service is still starting. Try again in a moment.")
            time.sleep(_POLL_SECONDS)
        return url

    def stop(self, timeout: float = 10) -> None:
        ends = time.monotonic() + timeout
        signalled = None
        while self._alive.is_held() or (self._child and self._child.poll() is None):
            if time.monotonic() >= ends:
                raise UnavailableError(f"The private service (process {signalled}) does not stop. End it by hand.")
            if (pid := self._announced("pid")) and pid != signalled:
                signalled = pid
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGTERM)
            time.sleep(_POLL_SECONDS)

    def _announced(self, key: str) -> int | None:
        try:
            return (
                int(json.loads((self._folder / "service.json").read_bytes())[key]) if self._serving.is_held() else None
            )
        except (OSError, ValueError, KeyError):
            return None

    def _launch(self, python: str, config: Config, new_key: bool) -> subprocess.Popen[bytes]:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        log = self._folder / "service.log"
        afresh = os.O_TRUNC if log.exists() and log.stat().st_size > _MAX_LOG_BYTES else 0
        command = [python, "-P", "-m", "satchel_server.private", str(self._folder), *(["--new-key"] if new_key else [])]
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        else:
            flags = 0
        with os.fdopen(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND | afresh, 0o600), "ab") as output:
            return subprocess.Popen(
                command,
                env=environment(config),
                cwd=self._folder.anchor,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
                creationflags=flags,
            )

    def _stopped_early(self) -> UnavailableError:
        return UnavailableError(
            f"The private service stopped as it started: {self._last_words()} "
            f"See {self._folder / 'service.log'}; `{self._home.command('install')}` repairs an installation."
        )

    def _last_words(self) -> str:
        lines = (self._folder / "service.log").read_text(encoding="utf-8", errors="replace").strip().splitlines()
        return lines[-1][:300].rstrip(".") + "." if lines else "it gave no reason."


def service_home(config: Config) -> Home:
    """The home whose private service this one uses: itself, unless it was installed to share another's."""
    shared = config.settings.install.service_home
    return Home(Path(shared)) if shared else config.home


def environment(config: Config) -> dict[str, str]:
    """The whole environment of the private service."""
    inherited = {name: value for name, value in os.environ.items() if name.upper().startswith(_INHERITED)}
    own = {name: value for name, value in config.variables.items() if name.startswith("SATCHEL_")}
    own.pop(envfile.PASSWORD, None)
    cache = config.settings.install.model_cache
    return inherited | own | {"PYTHONUTF8": "1"} | ({"HF_HUB_CACHE": cache} if cache else {})
