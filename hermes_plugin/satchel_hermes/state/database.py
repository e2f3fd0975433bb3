"""Connections to `outbox.db`, which every thread and process of one home shares."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from satchel.filelock import FileLock
from satchel_hermes.errors import OutboxError
from satchel_hermes.home import first_release
from satchel_hermes.home.paths import Home
from satchel_hermes.state.schema import MIGRATIONS

logger = logging.getLogger(__name__)

_PATIENCE_MS = 10_000
_BRIEF_PATIENCE_MS = 100
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
_NO_ROOM = ("SQLITE_IOERR", "SQLITE_FULL", "SQLITE_CANTOPEN", "SQLITE_READONLY")
# What is carried over from a damaged file, besides the writes.
_SALVAGED_TABLES = (
    "routes",
    "aliases",
    "ledger",
    "callers",
    "imports",
    "sources",
    "watched",
    "turns",
    "undone",
    "marks",
)


class _Connection(sqlite3.Connection):
    inode = 0
    immutable = False


class Database:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "outbox.db"
        self._idle: list[_Connection] = []

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._connection(only_reads=True) as connection:
            connection.execute("BEGIN")
            try:
                yield connection
            finally:
                connection.rollback()

    @contextmanager
    def writing(self, *, patient: bool) -> Iterator[sqlite3.Connection]:
        with self._connection() as connection, connection:
            _begin(connection, patient=patient)
            yield connection

    @contextmanager
    def writing_unflushed(self) -> Iterator[sqlite3.Connection]:
        with self._connection() as connection:
            connection.execute("PRAGMA synchronous=NORMAL")
            try:
                with connection:
                    _begin(connection, patient=False)
                    yield connection
            finally:
                connection.execute("PRAGMA synchronous=FULL")

    def scrub(self) -> None:
        """Leave no copy of deleted rows. Zeroing misses those left by rebalancing, and those in the log."""
        with self._connection() as connection:
            connection.execute("VACUUM")
            busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0]["busy"]
        if busy:
            raise OutboxError(f"Another program is reading {self.path}, so its log still holds the text. Close it.")

    def check(self) -> None:
        """Read all of the file, and replace it if it is damaged. Ordinary use meets only some of its pages."""
        self.close_idle()  # A connection answers from its cache.
        inode = self._inode()
        with self._connection(only_reads=True) as connection:
            try:
                is_whole = connection.execute("PRAGMA integrity_check(1)").fetchall()[0][0] == "ok"
            except sqlite3.DatabaseError as error:
                if not _is_damage(error):
                    raise
                is_whole = False
        if not is_whole:
            self._set_aside(inode)

    def damaged_copies(self) -> list[Path]:
        return sorted(self.path.parent.glob("outbox.damaged-*.db"))

    def close_idle(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    @contextmanager
    def _connection(self, *, only_reads: bool = False) -> Iterator[_Connection]:
        connection = None
        try:
            connection = self._take_for_reading() if only_reads else self._take()
            yield connection
        except (sqlite3.Error, OSError) as error:
            if connection is not None:
                connection.close()
                inode, connection = connection.inode, None
                if _is_damage(error):
                    self._set_aside(inode)
            is_busy = getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")
            cure = "Close the program that has it open." if is_busy else "Check the disk's free space and permissions."
            raise OutboxError(f"Cannot use {self.path}: {error}. {cure}") from error
        finally:
            if connection is not None and connection.immutable:
                connection.close()
            elif connection is not None:
                self._idle.append(connection)

    def _take_for_reading(self) -> _Connection:
        """On a full or read-only disk SQLite cannot make its files beside the database, so read that as it stands."""
        try:
            return self._take()
        except sqlite3.OperationalError as error:
            log = Path(f"{self.path}-wal")
            has_log = log.exists() and log.stat().st_size > 0
            if has_log or not error.sqlite_errorname.startswith(_NO_ROOM):
                raise
            uri = f"{self.path.as_uri()}?immutable=1"
            connection = sqlite3.connect(uri, uri=True, isolation_level=None, factory=_Connection)
            connection.row_factory = sqlite3.Row
            connection.immutable = True
            if _version(connection) != len(MIGRATIONS):
                connection.close()
                raise
            return connection

    def _take(self) -> _Connection:
        """An idle connection, or else a new one."""
        with suppress(IndexError):
            while True:
                connection = self._idle.pop()
                if connection.inode == self._inode():
                    return connection
                connection.close()  # The file was replaced or removed under it.
        inode = self._inode()
        try:
            return self._open()
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
        self._set_aside(inode)
        return self._open()

    def _open(self) -> _Connection:
        self.path.parent.mkdir(mode=0o700, exist_ok=True)
        with suppress(FileExistsError):  # Opening a file that exists and closing it would drop SQLite's locks on it.
            self.path.touch(mode=0o600, exist_ok=False)
        connection = sqlite3.connect(
            self.path, _PATIENCE_MS / 1000, isolation_level=None, check_same_thread=False, factory=_Connection
        )
        try:
            connection.inode = self._inode()
            connection.row_factory = sqlite3.Row
            for setting in ("secure_delete=ON", "temp_store=MEMORY", "synchronous=FULL", "fullfsync=ON"):
                connection.execute(f"PRAGMA {setting}")
            if _version(connection) != len(MIGRATIONS):
                with self._locked():
                    self._migrate(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _migrate(self, connection: sqlite3.Connection) -> None:
        version = _version(connection)
        if version > len(MIGRATIONS):
            raise OutboxError(f"{self.path} was written by a newer Satchel, and was left untouched. Upgrade Satchel.")
        connection.execute("PRAGMA journal_mode=WAL")
        has_first_plugin = first_release.is_plugin_of(Home(self.path.parent.parent))
        for number, step in enumerate(MIGRATIONS[version:], version + 1):
            if has_first_plugin and number > first_release.FORMAT_VERSION:
                # The later step only adds tables, of records that 0.1.0 did without. They last for this connection.
                connection.executescript(step.replace("CREATE TABLE", "CREATE TEMP TABLE"))
            else:
                connection.executescript(f"BEGIN IMMEDIATE; {step}; PRAGMA user_version={number}; COMMIT")

    def _set_aside(self, inode: int) -> None:
        """Keep a damaged file for its owner to look at, and carry what can still be read into a new one."""
        self.close_idle()
        kept = self.path.with_name(f"outbox.damaged-{time.time_ns()}.db")
        with suppress(OSError, sqlite3.Error):
            with self._locked():
                if self._inode() != inode:
                    return
                for suffix in ("-wal", "-shm", ""):
                    with suppress(FileNotFoundError):
                        Path(f"{self.path}{suffix}").rename(f"{kept}{suffix}")
            logger.error("The outbox was damaged. It is kept as %s, and a new one was started.", kept)
            with closing(self._open()) as new:
                _salvage(kept, new)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Keep other processes from migrating or replacing the file meanwhile."""
        lock = FileLock(self.path.with_name("outbox.lock"))
        if not lock.acquire(_PATIENCE_MS / 1000):
            raise TimeoutError("another process is holding it")
        try:
            yield
        finally:
            lock.release()

    def _inode(self) -> int:
        try:
            return self.path.stat().st_ino
        except FileNotFoundError:
            return 0


def _begin(connection: sqlite3.Connection, *, patient: bool) -> None:
    if not patient:
        connection.execute(f"PRAGMA busy_timeout={_BRIEF_PATIENCE_MS}")
    connection.execute("BEGIN IMMEDIATE")  # A connection on which this fails is closed.
    if not patient:
        connection.execute(f"PRAGMA busy_timeout={_PATIENCE_MS}")


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(_DAMAGE)


def _salvage(damaged: Path, new: sqlite3.Connection) -> None:
    from satchel.sqlite_remains import Remains

    remains = Remains(damaged, MIGRATIONS)
    with new:
        new.execute("BEGIN IMMEDIATE")
        for row in sorted(remains.rows("writes"), key=lambda row: row["seq"]):
            if "\0" not in row["body"]:  # Zeros stand where the end of a long one was destroyed.
                _insert(new, "writes", row | {"seq": None})  # A new write may have taken its number.
        for table in _SALVAGED_TABLES:
            for row in remains.rows(table):
                _insert(new, table, row)
        new.execute("DELETE FROM marks WHERE name = 'route'")  # The route may be gone, so it is verified again.


def _insert(connection: sqlite3.Connection, table: str, row: dict[str, object]) -> None:
    sql = f"INSERT OR IGNORE INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
    connection.execute(sql, list(row.values()))
