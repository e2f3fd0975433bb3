"""Checks and repairs a private service's database, by running the service's own code in a process of its own."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from satchel import UnavailableError, UnsupportedError
from satchel_hermes.home.paths import Home
from satchel_hermes.home.settings import Settings
from satchel_hermes.service.private_service import host_of, inherited_environment


@dataclass(frozen=True)
class Salvage:
    """The result of a repair. Each of `lost` has the `id`, `space` and `said_at` of a memory whose text is gone."""

    fault: str | None
    kept: list[str] = field(default_factory=list)
    salvaged: int = 0
    without_details: int = 0
    lost: list[dict[str, str]] = field(default_factory=list)
    may_have_lost_more: bool = False
    incomplete_tables: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class QuickCheck:
    """With `sampled`, the database was too large to read now, and was last read in full at `in_full_at`, if ever."""

    fault: str | None
    sampled: bool
    in_full_at: float | None


class PrivateDatabase:
    def __init__(self, home: Home, settings: Settings) -> None:
        self.host = host_of(home, settings.install.service_home)
        self.path = self.host.state / "memory.db"
        self._python = settings.install.python or ""

    def fault(self) -> str | None:
        """Read all of the database, and say whether it is "missing", "empty" or "damaged"."""
        fault: str | None = self._run("--check")["fault"]
        return fault

    def quick_check(self) -> QuickCheck:
        """As `fault`, in a time that does not grow with the database. The service reads a large one each day."""
        return QuickCheck(**self._run("--check", "--quick"))

    def repair(self) -> Salvage:
        """Stop the service, and replace a faulty database with all that can be salvaged from it."""
        return Salvage(**self._run())

    def damaged_copies(self) -> list[Path]:
        return sorted(self.host.state.glob("memory.damaged-*"))

    def _run(self, *flags: str) -> Any:
        # The service's Python may be gone or have an older release, and `install` needs a sound database to mend that.
        for python in (self._python, sys.executable):
            try:
                done = subprocess.run(
                    [python, "-P", "-m", "satchel_server.repair", str(self.host.state), *flags],
                    env=inherited_environment(),
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    encoding="utf-8",
                    errors="replace",
                )
            except OSError:
                continue
            if done.returncode == 0:
                return json.loads(done.stdout)
            last_line = done.stderr.strip().rpartition("\n")[2]
            if "No module named" not in last_line:
                raise UnavailableError(f"Checking or repairing {self.path} did not finish. {last_line}")
        raise UnsupportedError(
            f"{self.path} cannot be checked, because the service's code is missing or too old. "
            f"Install this version of Satchel with its `server` extra, then run `{self.host.command('repair')}`."
        )
