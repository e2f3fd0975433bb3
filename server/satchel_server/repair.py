"""Checks or repairs a private service's database: `python -m satchel_server.repair STATE_DIR [--check [--quick]]`.

It prints one JSON object: the `fault` that it found, if any, and after a repair what was salvaged and lost.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tenacity import RetryError, Retrying, retry_if_not_result, stop_after_delay

from satchel.errors import SatchelError
from satchel.filelock import FileLock
from satchel.models import new_id
from satchel_server.state_folder import ACCOUNT_NAME, StateFolder
from satchel_server.store.sqlite.database import damage_marker
from satchel_server.store.sqlite.salvage import Identity, salvage

_STOP_SECONDS = 60
_SUFFIXES = ("", "-wal", "-shm")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m satchel_server.repair", description=__doc__)
    parser.add_argument("state", type=Path, metavar="STATE_DIR", help="the folder of the database")
    parser.add_argument("--check", action="store_true", help="only say what is wrong")
    parser.add_argument("--quick", action="store_true", help="with --check, read only a sample of a large database")
    options = parser.parse_args()
    folder = StateFolder(options.state)
    try:
        print(json.dumps(check(folder, options.quick) if options.check else repair(folder)))
    except SatchelError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        print(f"Cannot work in {folder.path} ({error.strerror}). Check the folder and its disk.", file=sys.stderr)
        return 1
    return 0


def check(folder: StateFolder, quick: bool) -> dict[str, Any]:
    fault = folder.fault(quick=quick)
    return {"fault": fault, "sampled": quick and folder.is_large(), "in_full_at": folder.checked_at()}


def repair(folder: StateFolder) -> dict[str, Any]:
    """Replace a faulty database with what can be salvaged. Until that is complete, the old one stays where it is."""
    with _service_stopped(folder.path):
        fault = folder.fault()
        if fault is None:
            return {"fault": None}
        account = folder.account() or {"id": new_id(), "name": ACCOUNT_NAME}
        # Named like a kept file, so that `status` points it out if this process is killed.
        draft = folder.path / "memory.damaged-salvage.db"
        _delete(draft)
        try:
            outcome = salvage(folder.database, draft, Identity(**account))
            kept = _set_aside(folder.database)
            draft.replace(folder.database)
        finally:
            _delete(draft)
        damage_marker(folder.database).unlink(missing_ok=True)
    return {"fault": fault, "kept": [str(path) for path in kept], **asdict(outcome)}


@contextmanager
def _service_stopped(state: Path) -> Iterator[None]:
    """Stop the service, and keep another from starting."""
    lock = FileLock(state / "start.lock")

    def ask_to_stop_and_lock() -> bool:
        (state / "service.lock").touch()  # A service stops when it sees this file change.
        return lock.acquire(2)

    try:
        Retrying(retry=retry_if_not_result(bool), stop=stop_after_delay(_STOP_SECONDS))(ask_to_stop_and_lock)
    except RetryError:
        raise SatchelError("The private service does not stop, or another repair is running. Try again.") from None
    try:
        yield
    finally:
        lock.release()


def _set_aside(database: Path) -> list[Path]:
    """Move the database and its log out of the way, and return the new paths of those that hold anything."""
    kept = []
    name = f"memory.damaged-{time.time_ns()}.db"
    for suffix in ("-wal", ""):
        path = Path(f"{database}{suffix}")
        if path.exists() and path.stat().st_size:
            kept.append(path.rename(path.with_name(name + suffix)))
    _delete(database)
    return sorted(kept)


def _delete(database: Path) -> None:
    for suffix in _SUFFIXES:
        Path(f"{database}{suffix}").unlink(missing_ok=True)


if __name__ == "__main__":
    os.umask(0o077)
    sys.exit(main())
