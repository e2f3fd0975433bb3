"""Finds the Hermes that the user runs, and has its own loader try the plugin."""

import json
import os
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from satchel_hermes.home.paths import Home

_TIMEOUT = 30
_NO_HERMES = 3
_INTERPRETERS = ("python", "python3", "python.exe", "../python.exe")
_PROBE = f"""
import sys
try:
    from plugins.memory import load_memory_provider
except ImportError:
    sys.exit({_NO_HERMES})
sys.exit(load_memory_provider("satchel") is None)
"""


class Trial(NamedTuple):
    failure: str | None = None  # Why Hermes does not load the plugin, with the cure.
    untried: str | None = None  # Why there is no saying.


def try_loading(home: Home) -> Trial:
    """Have Hermes load the plugin. That also leaves bytecode for its own Python, which a chat would have to compile."""
    found = shutil.which("hermes")
    try:
        command = _probe_command(home, found)
        done = _run(home, command) if command else None
    except (OSError, subprocess.TimeoutExpired):
        return Trial("Hermes did not start, so the plugin could not be tried. Check it with `hermes doctor`.")
    if done is None or done.returncode == _NO_HERMES:
        cause = f"The Python behind {found} was not found" if found else "No `hermes` was found on PATH"
        return Trial(untried=f"{cause}, so whether Hermes can load the plugin was not tried.")
    return Trial(_failure(home, done) if done.returncode else None)


def _probe_command(home: Home, hermes: str | None) -> list[str] | None:
    """What runs the probe where the `hermes` on PATH runs, or else in the environment of Hermes's install script."""
    candidates = [home.root / "hermes-agent" / "venv" / name for name in ("bin/python", "Scripts/python.exe")]
    if hermes:
        script = Path(hermes).resolve()
        with script.open("rb") as file:
            shebang = re.match(rb"#!(/\S*/python[\d.]*)\s", file.readline(1024))
        if not shebang and (command := _through_launcher(home, hermes)):
            return command
        named = [Path(os.fsdecode(shebang[1]))] if shebang else []
        candidates = [*named, *candidates, *(script.parent / name for name in _INTERPRETERS)]
    python = next((path for path in candidates if path.is_file()), None)
    return [str(python), "-P", "-X", "utf8", "-c", _PROBE] if python else None


def _through_launcher(home: Home, hermes: str) -> list[str] | None:
    """Newer Hermes is a script that picks its Python and packages as it starts. It tells how to run a module so."""
    answer = _run(home, [hermes, "--print-runtime-command", "--module", "keyword"])  # One that does nothing.
    with suppress(ValueError):
        match json.loads(answer.stdout):
            case [*python, "-c", str(bootstrap)]:
                return [*python, "-c", bootstrap + _PROBE]
    return None


def _run(home: Home, command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        env={**os.environ, "HERMES_HOME": str(home.path)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=_TIMEOUT,
    )


def _failure(home: Home, done: subprocess.CompletedProcess[str]) -> str:
    lines = done.stderr.strip().splitlines() or ["it gave no reason"]
    cause = re.search(r"Satchel cannot load \((.*)\)\. ", done.stderr)
    return (
        f"Hermes ({done.args[0]}) cannot load the plugin: {(cause[1] if cause else lines[-1])[:300]}. "
        f"Satchel needs Hermes 0.18 or later: run `hermes update`, then `{home.command('install')}`."
    )
