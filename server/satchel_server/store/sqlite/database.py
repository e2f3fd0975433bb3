"""Connections to one SQLite file: a single writer, and as many readers as are asked for."""

import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from time import monotonic, sleep

from satchel.errors import SatchelError
from satchel_server.errors import Refusal
from satchel_server.store.sql.connection import Row
from satchel_server.store.sqlite import cells, rows

_BUSY_SECONDS = 10
_CURE = "Restore it from a backup, or for a private service run `satchel repair`."
_DAMAGED = f"The database is damaged. {_CURE}"
_FULL = "The service's disk is full."


class Connection(sqlite3.Connection):
    TEXT = rows.TEXT

    def run(self, sql: str, *parameters: object) -> list[Row]:
        values = [rows.array(value) if isinstance(value, list) else value for value in parameters]
        return self.execute(sql.replace("IN ?", rows.AMONG), values).fetchall()

    def run_each(self, sql: str, parameters: Iterable[Sequence[object]]) -> None:
        self.executemany(sql, parameters)

    def keep(self, content: bytes) -> int:
        return cells.put(self, content)

    def kept(self, column: str) -> str:
        return cells.content(column)

    def wipe(self, value: int) -> None:
        cells.wipe(self, value)


class Database:
    """With `immutable`, the file is only read, and no room is needed beside it. Nothing else may write to it."""

    def __init__(self, path: Path, *, immutable: bool = False) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            cure = "Install Satchel under a Python that has a newer one, as `uv python install` gives."
            raise SatchelError(f"The service needs SQLite 3.35, and this Python has {sqlite3.sqlite_version}. {cure}")
        self._path = path
        self._immutable = immutable
        # SQLite gives the write-ahead log the mode of the database, so that must be private from the start.
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
        self._file = path.stat()
        self._has_content = False
        self._lock = threading.Lock()
        with _explained():
            self._writer = self._connect(_BUSY_SECONDS)
        self._idle_readers: list[Connection] = []
        self._log_holds_erased_text = False
        self.waits_for_readers = False  # An erasure cannot finish until they have.

    def use_write_ahead_log(self) -> None:
        with self.read() as db:
            if db.run("PRAGMA journal_mode") == [("wal",)]:
                return
        from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_random  # Only a new file needs it.

        # SQLite does not wait for this lock, which two processes contend for when both find a new file.
        for attempt in Retrying(
            retry=retry_if_exception(_is_busy),
            stop=stop_after_delay(_BUSY_SECONDS),
            wait=wait_random(0, 0.05),
            reraise=True,
        ):
            with attempt:
                self._writer.execute("PRAGMA journal_mode = WAL")

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection that sees one state of the database throughout."""
        self._refuse_if_lost()
        with _explained():
            try:
                db = self._idle_readers.pop()
            except IndexError:
                db = self._connect(_BUSY_SECONDS)
            try:
                db.execute("BEGIN")
                yield db
            finally:
                db.rollback()
                self._idle_readers.append(db)

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends."""
        self._refuse_if_lost()
        if self._immutable:
            raise Refusal(507, _FULL)
        if damage_marker(self._path).exists():
            raise Refusal(503, _DAMAGED)
        with self._lock, _explained():
            self._writer.execute("BEGIN IMMEDIATE")
            with self._writer:
                yield self._writer

    def note_erasure(self) -> None:
        """Call inside `write`, and `finish_erasure` after it."""
        self._log_holds_erased_text = True

    def finish_erasure(self, *, insist: bool) -> None:
        """Empty the write-ahead log if it holds erased text. Without `insist`, only if no reader is in the way."""
        if not self._log_holds_erased_text:
            return
        seconds = _BUSY_SECONDS if insist else 0
        with self._lock, _explained(), closing(self._connect(seconds)) as db:
            self.waits_for_readers = insist
            try:
                busy = not _checkpoint(db, seconds)
            finally:
                self.waits_for_readers = False
            self._log_holds_erased_text = busy
        if busy and insist:
            raise Refusal(503, "Another program is reading the database, so erasing cannot finish. Try again.")

    def close(self) -> None:
        with self._lock:
            while self._idle_readers:
                self._idle_readers.pop().close()
            self._writer.close()

    def is_lost(self) -> bool:
        """Whether the file was deleted, replaced or emptied since it was opened. SQLite would carry on regardless."""
        try:
            found = self._path.stat()
        except FileNotFoundError:
            return True
        self._has_content |= found.st_size > 0
        return not os.path.samestat(self._file, found) or (self._has_content and found.st_size == 0)

    def _refuse_if_lost(self) -> None:
        if self.is_lost():
            raise Refusal(503, f"The database was deleted, emptied or replaced while the service ran. {_CURE}")

    def _connect(self, busy_seconds: float) -> Connection:
        uri = f"{self._path.absolute().as_uri()}?{'immutable=1' if self._immutable else 'mode=rw'}"
        db = Connection(uri, uri=True, timeout=busy_seconds, isolation_level=None, check_same_thread=False)
        for setting in ("synchronous = FULL", "fullfsync = ON", "secure_delete = ON", "temp_store = MEMORY"):
            db.execute(f"PRAGMA {setting}")
        return db


def empty_log(path: Path) -> None:
    """Move what the write-ahead log holds into the file at `path`, unless someone is using it."""
    with suppress(OSError, sqlite3.Error):
        if path.with_name(f"{path.name}-wal").stat().st_size:
            with closing(sqlite3.connect(path, timeout=0)) as db:
                db.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA wal_checkpoint(TRUNCATE)")


def _checkpoint(db: Connection, seconds: float) -> bool:
    """Try for this long to empty the log. SQLite itself waits for readers, but not for another process's checkpoint."""
    ends = monotonic() + seconds
    while True:
        ((busy, *_),) = db.run("PRAGMA wal_checkpoint(TRUNCATE)")
        if not busy or monotonic() >= ends:
            return not busy
        sleep(0.01)


def damage_marker(path: Path) -> Path:
    """The file whose presence says that a check found the database at `path` damaged."""
    return path.with_name(f"{path.name}-is-damaged")


def is_damage(error: BaseException) -> bool:
    return _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _is_busy(error: BaseException) -> bool:
    return _code(error) == sqlite3.SQLITE_BUSY


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        match _code(error):
            case sqlite3.SQLITE_FULL:
                status, sentence = 507, _FULL
            case sqlite3.SQLITE_BUSY:
                status, sentence = 503, "Another program has locked the database. Close it, or try again."
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                status, sentence = 503, _DAMAGED
            case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
                cure = "Check its path, its permissions and the room on its disk."
                status, sentence = 503, f"The database cannot be read or written ({error.sqlite_errorname}). {cure}"
            case _:
                raise
        raise Refusal(status, sentence) from error
