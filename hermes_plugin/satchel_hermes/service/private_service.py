"""Starts, finds and stops the service that belongs to one home."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from satchel import DeadlineError, UnavailableError, model_settings
from satchel.filelock import FileLock
from satchel_hermes.home import envfile
from satchel_hermes.home.config import Config, digest
from satchel_hermes.home.paths import Home

_MAX_LOG_BYTES = 1024 * 1024
_POLL_SECONDS = 0.02
# The service gets what Python and a model download need, and none of the secrets in Hermes's environment.
_INHERITED = re.compile(
    r"PATH|HOME|USERPROFILE|HOMEDRIVE|HOMEPATH|APPDATA|LOCALAPPDATA|SYSTEMROOT|TMPDIR|TEMP|TMP|LANG|LC_\w+"
    r"|LD_LIBRARY_PATH|XDG_CACHE_HOME|HF_HOME|HF_HUB_(?!TOKEN)\w+|HF_ENDPOINT|OPENBLAS_\w+"
    r"|SSL_CERT_FILE|SSL_CERT_DIR|REQUESTS_CA_BUNDLE|HTTP_PROXY|HTTPS_PROXY|NO_PROXY"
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
        self._seen_in_file: set[str] = set()
        self._compared_environment = False

    def url(self) -> str | None:
        """Its address while it holds its lock. At any other time a stranger may have the port."""
        return _url_in(self._announcement())

    def start(self, config: Config, *, new_key: bool = False) -> None:
        """Launch it, detached, unless it is running or on its way."""
        with self._starting:
            if (self._child and self._child.poll() is None) or self._alive.is_held():
                return
            if not self._home.path.is_dir():
                raise host_is_gone(self._home, config.home)
            if self._folder.exists() and not os.access(self._folder, os.W_OK):
                cure = "Check its permissions, and whether its disk is mounted read-only."
                raise UnavailableError(f"The private service cannot start, because {self._folder} is read-only. {cure}")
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
        while True:
            announced = self._announcement()
            url = _url_in(announced)
            if url and not self._retire_if_outdated(announced, config):
                return url
            if launched and url is None and self._child and self._child.poll():
                raise self._stopped_early()
            self.start(config)
            launched = True
            if time.monotonic() >= ends:
                raise StillStartingError("The private service is still starting. Try again in a moment.")
            time.sleep(_POLL_SECONDS)

    def raise_if_it_failed(self, timeout: float) -> None:
        """Raise the reason if it has just exited. It listens first, so a failed start shows as a broken connection."""
        with suppress(subprocess.TimeoutExpired):
            if self._child and self._child.wait(min(timeout, 1)) > 0:
                raise self._stopped_early()

    def stop(self, timeout: float = 10) -> None:
        ends = time.monotonic() + timeout
        signalled = None
        while self._alive.is_held() or (self._child and self._child.poll() is None):
            if time.monotonic() >= ends:
                raise UnavailableError(f"The private service (process {signalled}) does not stop. End it by hand.")
            if (pid := self._announced("pid")) and pid != signalled:
                signalled = pid
                _terminate(pid)
            time.sleep(_POLL_SECONDS)

    def model_settings(self, config: Config) -> dict[str, str]:
        """The variables that choose its models: those of its own home's `.env`, and else of the environment."""
        in_file = {n: v for n, v in envfile.read(self._home.env).items() if n.startswith(model_settings.PREFIXES)}
        return self._from_environment(config) | in_file

    def _from_environment(self, config: Config) -> dict[str, str]:
        if config.home != self._home:
            return {}
        # Hermes copies `.env` into its environment, where a line lives on after the user has deleted it.
        named = {n: v for n, v in config.variables.items() if n.startswith(model_settings.PREFIXES)}
        if named.keys() - self._seen_in_file:
            self._seen_in_file |= envfile.read(self._home.env).keys()
        return {name: value for name, value in named.items() if name not in self._seen_in_file}

    def _retire_if_outdated(self, announced: dict[str, Any], config: Config) -> bool:
        """Tell a service that has other models than those now set to stop. Whether it is on its way out."""
        started_with, pid = announced.get("models"), announced.get("pid")
        if not (started_with and pid):
            return False
        stamp = model_settings.stamp(self._home.env)
        outdated = not started_with.startswith(stamp)
        if "languages" in announced:  # Version 0.1.0 has no such setting.
            outdated |= announced["languages"] != model_settings.languages(self._home.path)
        # An environment has its say once, so that two programs with different ones do not take turns for ever.
        if self._from_environment(config) and not self._compared_environment:
            outdated |= started_with != _stamped(stamp, self.model_settings(config))
            self._compared_environment = not outdated
        if outdated:
            _terminate(pid)
        return outdated

    def _announced(self, key: str) -> int | None:
        value = self._announcement().get(key)
        return value if isinstance(value, int) else None

    def _announcement(self) -> dict[str, Any]:
        try:
            return dict(json.loads((self._folder / "service.json").read_bytes())) if self._serving.is_held() else {}
        except (OSError, ValueError, TypeError):
            return {}

    def _launch(self, python: str, config: Config, new_key: bool) -> subprocess.Popen[bytes]:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        log = self._folder / "service.log"
        afresh = os.O_TRUNC if log.exists() and log.stat().st_size > _MAX_LOG_BYTES else 0
        command = [python, "-P", "-m", "satchel_server.private", str(self._folder), *(["--new-key"] if new_key else [])]
        stamp, models = model_settings.stamp(self._home.env), self.model_settings(config)
        with os.fdopen(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND | afresh, 0o600), "ab") as output:
            return _detached(
                command,
                env=environment(config) | models | {model_settings.STAMP: _stamped(stamp, models)},
                cwd=self._folder.anchor,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def _stopped_early(self) -> UnavailableError:
        cause = self._last_words()
        cure = f"See {self._folder / 'service.log'}; `{self._home.command('install')}` repairs an installation."
        if "`satchel repair`" in cause:  # It names its own cure, and installing would not help.
            cure = ""
        return UnavailableError(f"The private service stopped as it started: {cause} {cure}".strip())

    def _last_words(self) -> str:
        lines = (self._folder / "service.log").read_text(encoding="utf-8", errors="replace").strip().splitlines()
        return lines[-1][:500].rstrip(".") + "." if lines else "it gave no reason."


def _url_in(announced: dict[str, Any]) -> str | None:
    port = announced.get("port")
    return f"http://127.0.0.1:{port}" if port and isinstance(port, int) else None


def _detached(command: list[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a process that outlives this one."""
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        # Terminals and schedulers end their job's processes as they close. Some jobs forbid leaving.
        with suppress(PermissionError):
            return subprocess.Popen(command, creationflags=flags | subprocess.CREATE_BREAKAWAY_FROM_JOB, **options)
        return subprocess.Popen(command, creationflags=flags, **options)
    return subprocess.Popen(command, start_new_session=True, **options)


def _terminate(pid: int) -> None:
    with suppress(OSError):  # It has just gone, which Windows reports as a wrong parameter or as denied access.
        os.kill(pid, signal.SIGTERM)


def _stamped(stamp: str, models: dict[str, str]) -> str:
    return stamp + digest(*(f"{name}={value}" for name, value in sorted(models.items())))


def service_home(config: Config) -> Home:
    """The home whose private service this one uses: itself, unless it was installed to share another's."""
    return host_of(config.home, config.settings.install.service_home)


def host_of(home: Home, recorded: str | None) -> Home:
    """Where the private service is now, for a home whose install `recorded` the path of another's."""
    if not recorded:
        return home
    host = Home(Path(recorded))
    if host.root == home.root:
        return host
    # Profiles that were moved or restored together stay together, and leave the original's database alone.
    beside = Home(home.root / host.path.relative_to(host.root))
    key = envfile.of_home(home).get(envfile.API_KEY)
    return beside if key and beside != home and envfile.of_home(beside).get(envfile.API_KEY) == key else host


def host_is_gone(host: Home, guest: Home) -> UnavailableError:
    return UnavailableError(
        f"This profile shares the service of {host.path}, which is gone. If it has moved, run "
        f"`{guest.command('install --share-with PROFILE')}`; `--local` gives this profile a service of its own."
    )


def inherited_environment() -> dict[str, str]:
    """What any process that runs the service's code takes from this one's environment."""
    inherited = {name: value for name, value in os.environ.items() if _INHERITED.fullmatch(name.upper())}
    return inherited | {"PYTHONUTF8": "1"}


def environment(config: Config) -> dict[str, str]:
    """The environment of the private service, apart from its models."""
    own = {name: value for name, value in config.variables.items() if name.startswith("SATCHEL_")}
    own = {n: v for n, v in own.items() if n != envfile.PASSWORD and not n.startswith(model_settings.PREFIXES)}
    cache = config.settings.install.model_cache
    return inherited_environment() | own | ({"HF_HUB_CACHE": cache} if cache else {})
