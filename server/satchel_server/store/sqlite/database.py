"""Connections to one SQLite file: a single writer, and as many readers as are asked for."""

import logging
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from satchel_server.errors import Refusal

logger = logging.getLogger(__name__)

_BUSY_SECONDS = 10


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        # SQLite gives the write-ahead log the mode of the database, so that must be private from the start.
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
        self._lock = threading.Lock()
        self._writer = self._connect()
        self._idle_readers: list[sqlite3.Connection] = []
        self._log_holds_erased_text = False

    def use_write_ahead_log(self) -> None:
        self._writer.execute("PRAGMA journal_mode = WAL")

    @contextmanager
    def read(self) -> Iterator[sqlite3.Connection]:
        """A connection that sees one state of the database throughout."""
        with _explained():
            try:
                db = self._idle_readers.pop()
            except IndexError:
                db = self._connect()
            try:
                db.execute("BEGIN")
                yield db
            finally:
                db.rollback()
                self._idle_readers.append(db)

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """A transaction that is on disk when the block ends."""
        with self._lock, _explained():
            self._writer.execute("BEGIN IMMEDIATE")
            with self._writer:
                yield self._writer

    def note_erasure(self) -> None:
        """Call inside `write`, and `finish_erasure` after it."""
        self._log_holds_erased_text = True

    def finish_erasure(self) -> None:
        """Empty the write-ahead log if it holds erased text. After a failure, the next call tries again."""
        if not self._log_holds_erased_text:
            return
        with self._lock, _explained():
            busy, *_ = self._writer.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if busy:
                raise Refusal(503, "Another program is reading the database, so erasing cannot finish. Try again.")
            self._log_holds_erased_text = False

    def close(self) -> None:
        with self._lock:
            while self._idle_readers:
                self._idle_readers.pop().close()
            self._writer.close()

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        for setting in ("synchronous = FULL", "secure_delete = ON", "temp_store = MEMORY"):
            db.execute(f"PRAGMA {setting}")
        return db


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_FULL:
                refusal = Refusal(507, "The service's disk is full.")
            case sqlite3.SQLITE_BUSY:
                refusal = Refusal(503, "Another program has locked the database. Close it, or try again.")
            case sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_NOTADB:
                refusal = Refusal(503, "The database is damaged. Restore it from a backup.")
            case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN:
                refusal = Refusal(503, "The database cannot be read or written. Check its disk and permissions.")
            case _:
                raise
        logger.error("%s (%s)", refusal, error.sqlite_errorname)
        raise refusal from error
