"""The queue of distilling jobs. It is kept in the database, so that it outlives a process and replicas share it."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from satchel.models import new_id
from satchel_server.store.sql.connection import Connection, Database
from satchel_server.store.sql.rows import from_micros, to_micros

Kind = Literal["marks", "summary", "facts"]  # "facts" marks a single turn.

_HELD = "account = ? AND lease = ?"
_OPEN = "(gave_up IS NULL OR gave_up <> ?)"
_READY = f"""due <= ? AND {_OPEN} AND NOT EXISTS (
    SELECT 1 FROM jobs AS other
    WHERE other.account = jobs.account AND other.lease IS NOT NULL AND other.space = jobs.space AND other.due > ?
)"""


@dataclass(frozen=True)
class JobRow:
    """A turn to mark, or a session to mark or summarise from `since` on. It holds no text."""

    account: int
    space: str
    kind: Kind
    subject: str  # The id of the turn, or the name of the session.
    since: datetime
    attempts: int = 0
    lease: str | None = None


class Jobs:
    """A leased job is due again when its lease ends. A job on which one model gave up is left for another.

    Times are seconds since 1970.
    """

    def __init__(self, database: Database) -> None:
        self._database = database

    def claim(self, model: str, after_account: int, now: float, until: float) -> JobRow | None:
        """Lease the longest-due job of the next account that has one. Each space has one leased job at a time."""
        sql = f"SELECT account FROM jobs WHERE account > ? AND {_READY} ORDER BY account LIMIT 1"
        with self._database.read() as db:
            found = db.run(sql, after_account, now, model, now) or db.run(sql, 0, now, model, now)
        if not found:
            return None
        account = found[0][0]
        lease = new_id()
        with self._database.write() as db:
            # Locks the account as its writers do, so that two replicas cannot both find a space free.
            db.run("UPDATE accounts SET id = id WHERE number = ?", account)
            first = f"SELECT number FROM jobs WHERE account = ? AND {_READY} ORDER BY due, number LIMIT 1"
            sql = f"""UPDATE jobs SET lease = ?, due = ?, attempts = CASE WHEN gave_up IS NULL THEN attempts ELSE 0 END
                      WHERE number = ({first}) RETURNING space, kind, subject, since, attempts"""
            for space, kind, subject, since, attempts in db.run(sql, lease, until, account, now, model, now):
                return JobRow(account, space, kind, subject, from_micros(since), attempts, lease)
        return None

    def renew(self, job: JobRow, until: float) -> bool:
        """Extend a lease, and return whether it still held."""
        with self._database.write() as db:
            return bool(db.run(f"UPDATE jobs SET due = ? WHERE {_HELD} RETURNING 1", until, job.account, job.lease))

    def release(self, job: JobRow, due: float, gave_up: str | None = None) -> None:
        """Put a job back with its `attempts`, if the lease still holds."""
        sql = f"UPDATE jobs SET lease = NULL, due = ?, attempts = ?, gave_up = ? WHERE {_HELD}"
        with self._database.write() as db:
            db.run(sql, due, job.attempts, gave_up, job.account, job.lease)

    def postpone(self, until: float) -> None:
        """Let no waiting job begin before `until`, on any replica."""
        with self._database.write() as db:
            db.run("UPDATE jobs SET due = ? WHERE due < ? AND lease IS NULL", until, until)

    def owed(self, account: int, model: str) -> int:
        """How many of the account's jobs this model has still to do."""
        with self._database.read() as db:
            return int(db.run(f"SELECT count(*) FROM jobs WHERE account = ? AND {_OPEN}", account, model)[0][0])

    def has_set_aside(self, account: int) -> bool:
        """Whether a model has given up on any of the account's jobs."""
        with self._database.read() as db:
            return bool(db.run("SELECT 1 FROM jobs WHERE account = ? AND gave_up IS NOT NULL LIMIT 1", account))


def add(db: Connection, job: JobRow, due: float) -> None:
    """Queue a job. One with the same kind and subject restarts from the earlier `since`, and loses its lease.

    If that one was set aside, it starts from the new `since`, so that what failed is not sent again with every turn.
    """
    sql = """INSERT INTO jobs (account, space, kind, subject, since, due) VALUES (?, ?, ?, ?, ?, ?)
             ON CONFLICT (account, space, kind, subject) DO UPDATE SET
             since = CASE WHEN excluded.since < jobs.since OR jobs.gave_up IS NOT NULL
                     THEN excluded.since ELSE jobs.since END,
             due = excluded.due, attempts = 0, lease = NULL, gave_up = NULL"""
    db.run(sql, job.account, job.space, job.kind, job.subject, to_micros(job.since), due)


def finish(db: Connection, job: JobRow) -> bool:
    """Remove a job, and return whether its lease still held."""
    return bool(db.run(f"DELETE FROM jobs WHERE {_HELD} RETURNING 1", job.account, job.lease))
