"""Finds the Hermes that the user runs, and has its own loader try the plugin."""

import os
import re
import shutil
import subprocess
from pathlib import Path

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


def find_interpreter(home: Home) -> Path | None:
    """The Python of the `hermes` on PATH, or of the environment that Hermes's install script makes."""
    candidates = [home.root / "hermes-agent" / "venv" / name for name in ("bin/python", "Scripts/python.exe")]
    if found := shutil.which("hermes"):
        script = Path(found).resolve()
        with script.open("rb") as file:
            shebang = re.match(rb"#!(/\S*/python[\d.]*)\s", file.readline(1024))
        named = [Path(os.fsdecode(shebang[1]))] if shebang else []
        candidates = [*named, *candidates, *(script.parent / name for name in _INTERPRETERS)]
    return next((path for path in candidates if path.is_file()), None)


def load_failure(home: Home) -> str | None:
    """Why Hermes does not load the plugin, with the cure. None if it does, or if there is no Hermes to ask.

    Loading also leaves bytecode for Hermes's own version of Python, which the first chat would otherwise compile.
    """
    python = find_interpreter(home)
    if python is None:
        return None
    try:
        done = subprocess.run(
            [python, "-P", "-X", "utf8", "-c", _PROBE],
            env={**os.environ, "HERMES_HOME": str(home.path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT,
        )
    except (OSError, subprocess.TimeoutExpired):
        return f"Hermes ({python}) did not start, so the plugin could not be tried. Check it with `hermes doctor`."
    if done.returncode in (0, _NO_HERMES):
        return None
    lines = done.stderr.strip().splitlines() or ["it gave no reason"]
    cause = re.search(r"Satchel cannot load \((.*)\)\. ", done.stderr)
    return (
        f"Hermes ({python}) cannot load the plugin: {(cause[1] if cause else lines[-1])[:300]}. "
        f"Satchel needs Hermes 0.18 or later: run `hermes update`, then `{home.command('install')}`."
    )
