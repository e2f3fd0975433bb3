"""Virtual environments for tests, made once and kept under `.cache/`."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

from satchel.filelock import FileLock

ROOT = Path(__file__).resolve().parents[2]
CACHE = ROOT / ".cache" / "environments"
HERMES = "hermes-agent==0.19.0"


def executable(folder, name):
    return folder / "Scripts" / f"{name}.exe" if sys.platform == "win32" else folder / "bin" / name


def create(folder, *requirements):
    """A new environment in `folder` that holds `requirements` and nothing of this checkout."""
    uv = shutil.which("uv", path=executable(Path(sys.prefix), "uv").parent) or shutil.which("uv")
    python = executable(folder, "python")
    if uv:
        subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, folder], check=True)
        subprocess.run([uv, "pip", "install", "--quiet", "--python", python, *requirements], check=True)
    else:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *requirements], check=True)
    return folder


def cached(*requirements):
    """The folder of an environment that holds `requirements`. It is shared, so leave it as it is."""
    name = hashlib.sha256(repr((sys.version, str(ROOT), requirements)).encode()).hexdigest()[:12]
    folder, lock = CACHE / name, FileLock(CACHE / f"{name}.lock")
    CACHE.mkdir(parents=True, exist_ok=True)
    assert lock.acquire(timeout=600), f"another process is still making {folder}"
    try:
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            create(folder, *requirements)
            (folder / "complete").touch()
    finally:
        lock.release()
    return folder


def hermes():
    """The `hermes` command of an environment in which Satchel is not installed."""
    return executable(cached(HERMES), "hermes")
