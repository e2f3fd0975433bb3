"""The service of one Hermes home: `python -m satchel_server.private STATE_DIR [--new-key]`.

It publishes its port before it imports the server, so that a client can connect at once and wait in the backlog.
"""

import argparse
import gc
import json
import logging
import os
import socket
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from satchel import __version__, model_settings
from satchel.errors import SatchelError
from satchel.filelock import FileLock
from satchel_server.state_folder import ACCOUNT_NAME, SERVING, StateFolder

if TYPE_CHECKING:
    from satchel_server.store.accounts import Accounts
    from satchel_server.store.sqlite import SqliteStore

logger = logging.getLogger("satchel_server.private")

_IDLE_SECONDS = "900"
_SETTLED_SECONDS = 0.5


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m satchel_server.private", description="Run a private service.")
    parser.add_argument("state", type=Path, metavar="STATE_DIR", help="the folder of its database and locks")
    parser.add_argument("--new-key", action="store_true", help="make SATCHEL_API_KEY the only key")
    options = parser.parse_args()
    try:
        _start(options.state, options.new_key)
    except SatchelError as error:
        failure = str(error)
    except ImportError as error:
        failure = f'The private service needs {error.name}. In Satchel\'s folder, run: pip install ".[server]"'
    except OSError as error:
        failure = f"The private service cannot run in {options.state} ({error.strerror}). Check the folder and disk."
    else:
        return 0
    print(failure, file=sys.stderr)
    return 1


def _start(state: Path, new_key: bool) -> None:
    key = os.environ.get("SATCHEL_API_KEY", "").strip()
    if not key:
        raise SatchelError("The private service has no key. Set SATCHEL_API_KEY, or run: satchel install")
    idle_seconds = _idle_seconds()
    starting = FileLock(state / "start.lock")
    serving = FileLock(state / "service.lock")
    if not starting.acquire(0.1):
        if serving.is_held():
            return  # Another service is running.
        # A process that holds only the first lock is on its way out, and worth waiting for.
        if not starting.acquire(3):
            return
    folder = StateFolder(state)
    if loss := folder.loss():  # Starting afresh would hide the loss.
        raise SatchelError(f"The database {folder.database} is {loss}. Restore it, or run `satchel repair`.")
    languages = model_settings.languages(state.parent)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        _publish(state / "service.json", listener.getsockname()[1], languages)
        if not serving.acquire(5):
            raise SatchelError(f"Another program holds {state / 'service.lock'}. Stop it, and try again.")
        try:
            _serve(state, listener, serving, key, new_key, idle_seconds, languages)
        finally:
            serving.release()


def _serve(
    state: Path, listener: socket.socket, lock: FileLock, key: str, new_key: bool, idle_seconds: float, languages: str
) -> None:
    from satchel_server.daily_check import DailyCheck
    from satchel_server.keys import digest
    from satchel_server.operations.service import Service
    from satchel_server.serve import run, start_logging
    from satchel_server.store.sqlite.database import empty_log

    start_logging()
    lock_file = state / "service.lock"
    ours = lock_file.stat()

    folder = StateFolder(state)
    store, read_only = _open(folder)
    check = DailyCheck(folder)
    started_with = os.environ.get(model_settings.STAMP, "")

    def should_stop() -> bool:
        # No text may go on to a model that the user has taken out of `.env`. The next client starts a new service.
        if started_with and not started_with.startswith(model_settings.stamp(state.parent / ".env")):
            return True
        if model_settings.languages(state.parent) != languages:
            return True
        try:
            found = lock_file.stat()
        except OSError:
            return True
        # A folder that was deleted and made again has other locks, and belongs to another service.
        # One that `hermes import` has written over has the same locks, rewritten, and another database.
        if not os.path.samestat(ours, found) or found.st_mtime_ns != ours.st_mtime_ns:
            return True
        # The next service says what became of the database, or can write to it again.
        if store.is_lost() or (read_only and not folder.is_full()):
            return True
        if store.waits_for_readers():
            check.stop()
        if service.idle_seconds >= _SETTLED_SECONDS:
            empty_log(folder.database)  # Or SQLite would play it onto a restored file, and damage that.
            check.start_if_due()
        return service.idle_seconds >= idle_seconds and not check.is_running

    settings = {**os.environ, model_settings.LANGUAGES_VARIABLE: languages} if languages else os.environ
    with closing(Service(store, settings)) as service:
        _adopt(service.store.accounts, key, new_key)
        if caller := store.accounts.authenticate(digest(key)):
            folder.record_account(caller.account_id, caller.account_name)
        logger.info("Satchel %s %s %d", __version__, SERVING, listener.getsockname()[1])
        try:
            run(service, listener, should_stop=should_stop, before_closing=lock.release, grace_seconds=1)
        finally:
            check.stop()
    logger.info("Stopped")


def _open(folder: StateFolder) -> tuple["SqliteStore", bool]:
    """The store, and whether a full disk leaves it read-only."""
    from satchel_server.store.sqlite import SqliteStore
    from satchel_server.store.sqlite.database import damage_marker

    if damage_marker(folder.database).exists():
        folder.fault()  # Removes the marker if a backup has been restored since.
    try:
        return SqliteStore(folder.database), False
    except SatchelError:
        if not folder.must_read_in_place():
            raise
        return SqliteStore(folder.database, create=False, immutable=True), True


def _adopt(accounts: "Accounts", key: str, new_key: bool) -> None:
    """Make `key` the only key, if that was asked for or the database has none."""
    from satchel_server.keys import digest

    known = accounts.keys()
    if new_key or not known:
        # After a repair there may be an account that has lost its key.
        names = [record.account_name for record in known] or [account.name for account in accounts.all()]
        accounts.add_key(names[0] if names else ACCOUNT_NAME, digest(key), revoke_others=True)


def _idle_seconds() -> float:
    try:
        return float(os.environ.get("SATCHEL_IDLE_SECONDS") or _IDLE_SECONDS)
    except ValueError:
        raise SatchelError(f"SATCHEL_IDLE_SECONDS must be a number of seconds, such as {_IDLE_SECONDS}.") from None


def _publish(path: Path, port: int, languages: str) -> None:
    draft = path.with_suffix(".tmp")
    facts = {
        "port": port,
        "pid": os.getpid(),
        "version": __version__,
        "models": os.environ.get(model_settings.STAMP),
        "languages": languages,
    }
    try:
        draft.write_text(json.dumps(facts), encoding="utf-8")
        draft.replace(path)
    except OSError:  # On a full disk, the room that the last announcement took can still be written to.
        with path.open("r+", encoding="utf-8") as announcement:
            json.dump(facts, announcement)
            announcement.truncate()


if __name__ == "__main__":
    os.umask(0o077)
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # To find them, it would read the metadata of every package.
    gc.set_threshold(50_000)  # The default spends much time on looking for garbage among rows.
    gc.disable()  # Until it serves: importing makes no garbage.
    status = main()
    with suppress(OSError):  # The log may be on a full disk.
        sys.stderr.flush()
    # Everything is on disk. A model that is still loading must not delay the exit, or abort it.
    os._exit(status)
