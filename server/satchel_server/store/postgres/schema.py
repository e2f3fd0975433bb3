"""The tables in PostgreSQL, as named steps. Of replicas that start together, one applies them and the rest wait."""

from psycopg import errors

from satchel.errors import SatchelError
from satchel_server.store import highlights, readings
from satchel_server.store.postgres import counts, highlight_vectors, search, staging, vectors
from satchel_server.store.postgres.database import Connection
from satchel_server.store.sql import schema

_MIGRATION_LOCK = int.from_bytes(b"Stch")
_OLDEST_PGVECTOR = [0, 8]
_SERIAL = "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"
_NAME = 'TEXT COLLATE "C"'

_SHARED = schema.tables(serial=_SERIAL, name=_NAME, binary="BYTEA", body="TEXT")

MIGRATIONS: dict[str, tuple[str, ...]] = {
    "1-memories": (*_SHARED, *search.TABLES, *vectors.TABLES),
    "2-highlights": (
        *highlights.tables(serial=_SERIAL, name=_NAME, binary="BYTEA", erasable="BYTEA"),
        *highlight_vectors.TABLES,
        *counts.TABLES,
        *vectors.SCAN_BITS,
        *staging.TABLES,
        *readings.tables(serial=_SERIAL, name=_NAME, erasable="BYTEA"),
    ),
}


def prepare(db: Connection, *, create: bool) -> None:
    """Bring the schema up to date, or refuse the database untouched."""
    if db.info.parameter_status("server_encoding") != "UTF8":
        raise SatchelError("Its encoding is not UTF-8. Make one with: createdb --encoding UTF8 --template template0")
    with db.transaction():
        db.run("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        db.run("SELECT pg_advisory_xact_lock(?)", _MIGRATION_LOCK)
        is_new = not db.run("SELECT FROM pg_tables WHERE schemaname = 'satchel' AND tablename = 'migrations'")
        if is_new and not create:
            raise SatchelError("Satchel has never used it. Check the URL.")
        _require_pgvector(db)
        if not db.run("SELECT FROM pg_namespace WHERE nspname = 'satchel'"):
            db.run("CREATE SCHEMA satchel")
        db.use_schema()
        if is_new or schema.pending(db, MIGRATIONS):
            schema.migrate(db, MIGRATIONS)


def _require_pgvector(db: Connection) -> None:
    if not db.run("SELECT FROM pg_available_extensions WHERE name = 'vector'"):
        raise SatchelError("The server lacks the pgvector extension. Install pgvector 0.8 or later there.")
    sql = "SELECT string_to_array(extversion, '.')::int[] FROM pg_extension WHERE extname = 'vector'"
    if not db.run(sql):
        try:
            db.run("CREATE EXTENSION vector")
        except errors.InsufficientPrivilege:
            raise SatchelError(
                "This user may not enable pgvector. As a superuser, run: CREATE EXTENSION vector"
            ) from None
    if db.run(sql)[0][0] < _OLDEST_PGVECTOR:
        raise SatchelError(
            "Its pgvector is older than 0.8. Install a newer one, then run: ALTER EXTENSION vector UPDATE"
        )
