"""Satchel 0.1.0, taken from this repository's history. It runs on this environment's libraries."""

import io
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from satchel.filelock import FileLock
from support.environments import CACHE, ROOT
from support.service import ServiceProcess

COMMIT = "6dc6e2c"
_FOLDERS = ["sdk", "hermes_plugin", "installer", "cli", "server"]
_NEEDS = f"These tests take Satchel 0.1.0 from commit {COMMIT} of this repository's history."


def source():
    folder, lock = CACHE / f"released-{COMMIT}", FileLock(CACHE / "released.lock")
    CACHE.mkdir(parents=True, exist_ok=True)
    assert lock.acquire(timeout=60), f"another process is still making {folder}"
    try:
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            zipfile.ZipFile(io.BytesIO(_archive())).extractall(folder)
            (folder / "complete").touch()
    finally:
        lock.release()
    return folder


def _archive():
    if not shutil.which("git"):
        pytest.fail(f"{_NEEDS} Install git.", pytrace=False)
    done = subprocess.run(["git", "archive", "--format=zip", COMMIT, *_FOLDERS], cwd=ROOT, capture_output=True)
    if done.returncode:
        cure = "In a shallow clone, run `git fetch --unshallow`. In a copy without history, clone the repository."
        pytest.fail(f"{_NEEDS} {cure} Git said: {done.stderr.decode(errors='replace')}", pytrace=False)
    return done.stdout


def environment():
    """The variables with which a Python process imports the released packages in place of this checkout's."""
    return {"PYTHONPATH": os.pathsep.join(str(source() / name) for name in _FOLDERS)}


def python(*arguments, **variables):
    """What a Python process that has the released packages prints."""
    command = [sys.executable, "-P", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment() | variables, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def released_service(folder):
    """A service that is not yet started, and a key to it."""
    service = ServiceProcess(folder, env=environment())
    said = python("-m", "satchel_cli", "keys", "create", "ines", "--database", service.database)
    return service, re.search(r"\S{30,}", said)[0]
