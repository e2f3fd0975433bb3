"""Where a Hermes home is, and where Satchel's files are in it."""

import os
import re
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from satchel_hermes.errors import SetupError
from satchel_hermes.home.files import expanded, read_text

_PROFILE_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")


@dataclass(frozen=True)
class Home:
    path: Path

    @cached_property
    def settings(self) -> Path:
        return self.path / "satchel.json"

    @cached_property
    def env(self) -> Path:
        return self.path / ".env"

    @cached_property
    def hermes_config(self) -> Path:
        return self.path / "config.yaml"

    @cached_property
    def transcripts(self) -> Path:
        return self.path / "state.db"

    @property
    def plugin(self) -> Path:
        return self.path / "plugins" / "satchel"

    @cached_property
    def state(self) -> Path:
        return self.path / "satchel"

    @property
    def retired_settings(self) -> Path:
        """Where uninstalling leaves the settings, so that the next install finds the same memories."""
        return self.state / "uninstalled.json"

    @cached_property
    def spare_env(self) -> Path:
        """A copy of the credentials, in a home whose `.env` is rewritten by a package manager."""
        return self.state / "keys.env"

    @property
    def marker(self) -> Path:
        """A file that travels with a whole home, but not into a profile that is cloned from it."""
        return self.path / ".satchel-home"

    @cached_property
    def root(self) -> Path:
        return self.path.parent.parent if self.path.parent.name == "profiles" else self.path

    @property
    def profile(self) -> str:
        return "default" if self.root == self.path else self.path.name

    def is_installed(self) -> bool:
        return self.settings.exists()

    def is_managed(self) -> bool:
        """Whether a package manager, such as NixOS's, writes this home's `.env` and `config.yaml`."""
        return (self.path / ".managed").exists() or bool(os.environ.get("HERMES_MANAGED", "").strip())

    def siblings(self) -> list["Home"]:
        paths = [self.root, *sorted(self.root.glob("profiles/*/"))]
        return [Home(path) for path in paths if path != self.path]

    def command(self, words: str) -> str:
        """How to type a `satchel` command so that it reaches this home."""
        alone = self.root == self.path and not (self.root / "active_profile").exists()
        return f"satchel {words}" if alone else f"satchel --profile {self.profile} {words}"


def find_home(profile: str | None = None) -> Home:
    """The home that `hermes` would use: the profile named, else `HERMES_HOME`'s, else the active one."""
    named = os.environ.get("HERMES_HOME", "").strip()
    start = Home(expanded(named) if named else _default_root().resolve())
    if profile is None and start.root != start.path:
        return start
    name = (profile or read_text(start.root / "active_profile") or "").strip().lower() or "default"
    if name == "default":
        return Home(start.root)
    home = Home(start.root / "profiles" / name)
    if not _PROFILE_NAME.fullmatch(name) or not home.path.is_dir():
        known = ", ".join(sibling.profile for sibling in Home(start.root / "profiles" / "-").siblings())
        raise SetupError(f"Hermes has no profile {name!r} in {start.root}. Pass --profile with one of: {known}.")
    return home


def _default_root() -> Path:
    if sys.platform == "win32":
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local") / "hermes"
    return Path.home() / ".hermes"
