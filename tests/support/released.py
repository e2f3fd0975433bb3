"""Satchel 0.1.0, taken from this repository's history. It runs on this environment's libraries."""

import io
import os
import shutil
import subprocess
import sys
import zipfile

from satchel.filelock import FileLock
from support.environments import CACHE, ROOT

COMMIT = "6dc6e2c"
_FOLDERS = ["sdk", "hermes_plugin", "installer", "cli", "server"]


def source():
    folder, lock = CACHE / f"released-{COMMIT}", FileLock(CACHE / "released.lock")
    CACHE.mkdir(parents=True, exist_ok=True)
    assert lock.acquire(timeout=60), f"another process is still making {folder}"
    try:
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            archive = subprocess.run(
                ["git", "archive", "--format=zip", COMMIT, *_FOLDERS], cwd=ROOT, capture_output=True
            )
            assert archive.returncode == 0, f"These tests need a clone that has commit {COMMIT}: {archive.stderr}"
            zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
            (folder / "complete").touch()
    finally:
        lock.release()
    return folder


def environment():
    """The variables with which a Python process imports the released packages in place of this checkout's."""
    return {"PYTHONPATH": os.pathsep.join(str(source() / name) for name in _FOLDERS)}


def python(*arguments, **variables):
    """What a Python process that has the released packages prints."""
    command = [sys.executable, "-P", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment() | variables, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
