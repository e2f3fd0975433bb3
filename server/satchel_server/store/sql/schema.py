"""The tables that both databases have, and the ledger of migrations. A step and its entry commit together."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from satchel.errors import SatchelError
from satchel_server.store.sql.connection import Connection

Migrations = Mapping[str, Sequence[str]]
LEDGER = "CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, applied_at TEXT NOT NULL)"

IN_PROFILE = "status = 'active' AND (pinned OR type IN ('preference', 'profile'))"
# What is left of an account once its memories are erased.
ACCOUNT_TABLES = ("keys", "scopes", "tombstones", "merges", "replies", "jobs")


def tables(*, serial: str, name: str, binary: str, body: str, by_key: str = "") -> tuple[str, ...]:
    """The first schema, in a database's own types.

    A `serial` is never used twice, so it can stand for its row in a cache. A `name` sorts by code point.
    Times are microseconds since 1970.
    """
    return (
        f"CREATE TABLE accounts (number {serial}, id {name} NOT NULL, name {name} NOT NULL UNIQUE)",
        f"""CREATE TABLE keys (
            id {name} PRIMARY KEY, account BIGINT NOT NULL REFERENCES accounts, digest {binary} NOT NULL UNIQUE,
            created_at BIGINT NOT NULL, read_only BOOLEAN NOT NULL
        )""",
        f"""CREATE TABLE memories (
            number {serial}, account BIGINT NOT NULL, space {name} NOT NULL, id {name} NOT NULL,
            type {name} NOT NULL, status {name} NOT NULL, pinned BOOLEAN NOT NULL, label {name},
            said_at BIGINT NOT NULL, utc_offset INTEGER NOT NULL,
            kind {name} NOT NULL, role {name}, session {name}, turn {name},
            checksum BIGINT, lists TEXT, body {body} NOT NULL
        )""",
        "CREATE UNIQUE INDEX memories_by_id ON memories (account, id, space)",
        "CREATE INDEX memories_by_time ON memories (account, space, said_at, id)",
        "CREATE UNIQUE INDEX memories_by_label ON memories (account, space, label) WHERE label IS NOT NULL",
        "CREATE INDEX memories_by_turn ON memories (account, turn) WHERE turn IS NOT NULL",
        "CREATE INDEX memories_by_checksum ON memories (account, space, checksum) WHERE checksum IS NOT NULL",
        f"CREATE INDEX memories_in_profile ON memories (account, space, pinned, said_at) WHERE {IN_PROFILE}",
        f"CREATE TABLE citations (source {name}, memory BIGINT, PRIMARY KEY (source, memory)) {by_key}",
        "CREATE INDEX citations_by_memory ON citations (memory)",
        # A scope is a set of spaces, stored once, so that forgetting costs ids plus spaces, not ids times spaces.
        f"""CREATE TABLE scopes (
            account BIGINT, scope {binary}, space {name}, PRIMARY KEY (account, scope, space)
        ) {by_key}""",
        f"""CREATE TABLE tombstones (
            account BIGINT, id {name}, scope {binary}, PRIMARY KEY (account, id, scope)
        ) {by_key}""",
        f"""CREATE TABLE merges (
            account BIGINT, space {name}, id {name}, stored_as {name} NOT NULL, PRIMARY KEY (account, space, id)
        ) {by_key}""",
        f"""CREATE TABLE replies (
            account BIGINT NOT NULL, serial BIGINT NOT NULL, request {binary} NOT NULL, reply TEXT NOT NULL,
            UNIQUE (account, serial)
        )""",
        "CREATE INDEX replies_by_request ON replies (request)",
        f"CREATE TABLE vector_model (name TEXT NOT NULL, signature {binary} NOT NULL)",
        # `due` is in seconds. `gave_up` names a model that made nothing of the job.
        f"""CREATE TABLE jobs (
            number {serial}, account BIGINT NOT NULL, space {name} NOT NULL, kind {name} NOT NULL,
            subject {name} NOT NULL, since BIGINT NOT NULL, due DOUBLE PRECISION NOT NULL,
            attempts INTEGER NOT NULL DEFAULT 0, lease {name}, gave_up {name}, UNIQUE (account, space, kind, subject)
        )""",
        "CREATE INDEX jobs_by_due ON jobs (account, due, number)",
        "CREATE INDEX jobs_leased ON jobs (account, lease) WHERE lease IS NOT NULL",
    )


def pending(db: Connection, migrations: Migrations) -> list[str]:
    """The steps that the ledger lacks. Refuses a database that has steps unknown to this version."""
    applied = {name for (name,) in db.run("SELECT name FROM migrations")}
    if applied - migrations.keys():
        raise SatchelError("It was written by a newer Satchel. Upgrade Satchel to use it.")
    return [name for name in migrations if name not in applied]


def migrate(db: Connection, migrations: Migrations) -> None:
    """Apply the pending steps inside the caller's transaction, which must keep other migrators out."""
    db.run(LEDGER)
    for name in pending(db, migrations):
        for statement in migrations[name]:
            db.run(statement)
        db.run("INSERT INTO migrations VALUES (?, ?)", name, datetime.now(UTC).isoformat(timespec="seconds"))
