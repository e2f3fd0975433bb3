"""A pool of connections to PostgreSQL, which outlives an outage of the server."""

import itertools
import math
import re
import selectors
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import psycopg
from pgvector.psycopg import register_vector
from psycopg import errors
from psycopg.conninfo import make_conninfo
from psycopg_pool import ConnectionPool

from satchel_server.errors import Refusal
from satchel_server.store.sql.connection import Row

_WAIT_SECONDS = 3
_TRUSTED_SECONDS = 1
_SESSION = {
    "default_transaction_isolation": "read committed",
    "statement_timeout": "30s",
    # A replica that freezes must not keep an account locked.
    "idle_in_transaction_session_timeout": "30s",
    # Every statement has an index. A plan made while a table was small, or for one account, must suit them all.
    "enable_seqscan": "off",
    "plan_cache_mode": "force_generic_plan",
    # Either takes longer to start than a statement takes to run.
    "jit": "off",
    "max_parallel_workers_per_gather": "0",
    # Enough to score the passages that hold a common word without going to disk.
    "work_mem": "32MB",
}


class Connection(psycopg.Connection[Row]):
    TEXT = "body"
    used_at = -math.inf  # When it last served, by the monotonic clock.

    @classmethod
    def to(cls, settings: dict[str, str]) -> "Connection":
        return cls.connect(make_conninfo(**settings), autocommit=True)

    def run(self, sql: str, *parameters: object) -> list[Row]:
        with psycopg.RawCursor(self) as cursor:
            cursor.execute(_numbered(sql), [_adapted(each) for each in parameters], binary=True)
            return cursor.fetchall() if cursor.rownumber is not None else []

    def run_each(self, sql: str, parameters: Iterable[Sequence[object]]) -> None:
        with psycopg.RawCursor(self) as cursor:
            cursor.executemany(_numbered(sql), parameters)

    def keep(self, content: bytes) -> bytes:
        return content

    def kept(self, column: str) -> str:
        return column

    def wipe(self, value: bytes) -> None:
        """PostgreSQL never overwrites a row. The old one is left to VACUUM."""

    def use_schema(self) -> None:
        """Satchel's tables have a schema of their own. pgvector may be in any other."""
        path = "'satchel, ' || extnamespace::regnamespace"
        self.run(f"SELECT set_config('search_path', {path}, false) FROM pg_extension WHERE extname = 'vector'")

    def is_alive(self) -> bool:
        """One that has only just served is not asked, unless the server has sent something, such as its goodbye."""
        if time.monotonic() - self.used_at < _TRUSTED_SECONDS:
            with selectors.DefaultSelector() as selector:
                selector.register(self, selectors.EVENT_READ)
                if not selector.select(timeout=0):
                    return True
        try:
            self.execute("", prepare=False)
        except psycopg.OperationalError:
            return False
        return True


class Database:
    def __init__(self, settings: dict[str, str], connections: int) -> None:
        self._pool = ConnectionPool(
            make_conninfo(**settings),
            connection_class=Connection,
            kwargs={"autocommit": True, "prepare_threshold": 0},
            configure=_configure,
            name="database",
            min_size=1,
            max_size=connections,
            timeout=_WAIT_SECONDS,
            # The pool's own retries grow ever further apart. Once it gives up, the next request tries at once.
            reconnect_timeout=_WAIT_SECONDS,
            open=True,
        )

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A connection on which each statement stands alone."""
        with _explained():
            # After a restart of the server every idle connection is dead. The pool's own check sleeps after each.
            for _ in range(self._pool.max_size + 1):
                with self._pool.connection() as db:
                    if db.is_alive():
                        yield db
                        db.used_at = time.monotonic()
                        return
            raise errors.ConnectionFailure

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """A connection on which every statement sees the same moment."""
        with self.read() as db:
            db.run("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY")  # It ends as the pool takes the connection back.
            yield db

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self.read() as db, db.transaction():
            yield db

    def close(self) -> None:
        self._pool.close(timeout=1)


def _configure(db: Connection) -> None:
    db.use_schema()
    register_vector(db)
    db.run_each("SELECT set_config(?, ?, false)", _SESSION.items())
    # A write is acknowledged only once it is on disk. A stricter setting stays.
    db.run("SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'")


@lru_cache(maxsize=1024)
def _numbered(sql: str) -> bytes:
    numbers = itertools.count(1)
    return re.sub(r"\?", lambda _: f"${next(numbers)}", sql.replace("IN ?", "= ANY(?)")).encode("utf-8")


def _adapted(parameter: object) -> object:
    """psycopg takes ten times as long to send a list of numbers as to send their text."""
    if isinstance(parameter, list) and parameter and isinstance(parameter[0], int):
        return f"{{{','.join(map(str, parameter))}}}"
    return parameter


@contextmanager
def _explained() -> Iterator[None]:
    # The server's own messages are left out: they can quote a row.
    try:
        yield
    except errors.DiskFull as error:
        raise Refusal(507, "The database's disk is full.") from error
    except (psycopg.OperationalError, errors.ReadOnlySqlTransaction, errors.IdleInTransactionSessionTimeout) as error:
        sentence = f"The database is unavailable or overloaded ({type(error).__name__}). Try again shortly."
        raise Refusal(503, sentence, {"Retry-After": "1"}) from error
