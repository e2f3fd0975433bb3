"""Multiplies a history in PostgreSQL by copying its rows, which takes a small part of the time that filling does.

Each copy was said earlier, in chats of its own. Its words are the same, so a term is as common as it was. Each of its
vectors is moved by the difference between two others, as the corpus does for a name, so no two are the same.
"""

from contextlib import closing

import psycopg

_STEP = 10**8  # Between the numbers of a row's copies.
_SHIFT = 0.35


def grow(url, times):
    """Make the history `times` as long. The database must hold nothing else."""
    with closing(psycopg.connect(url, autocommit=True)) as db:
        db.execute("SET search_path = satchel, public")
        (span,) = db.execute("SELECT max(said_at) - min(said_at) + 1000000 FROM memories").fetchone()
        changes = {name: f"{name} + n * {_STEP}" for name in ("number", "memory", "passage", "highlight")}
        changes |= {name: f"{name} || '-' || n" for name in ("id", "session", "turn", "turn_of")}
        changes |= {name: f"{name} - n * {span}" for name in ("said_at", "due", "since")}
        changes |= {"second": f"(said_at - n * {span}) / 1000000", "thread": "thread # n"}
        (by_term,) = db.execute("SELECT pg_get_indexdef('passages_by_term'::regclass)").fetchone()
        db.execute("DROP INDEX passages_by_term")  # It is far quicker to build than to grow.
        for table in ("memories", "passages", "highlights"):
            _copy(db, table, changes, times)
        db.execute(by_term)
        db.execute("CREATE TEMPORARY TABLE others AS SELECT row_number() OVER () - 1 AS place, vector FROM vectors")
        db.execute("CREATE INDEX ON others (place)")
        for table, key in (("vectors", "passage"), ("highlight_vectors", "highlight")):
            _copy(db, table, changes | {"vector": _moved(key)}, times)


def _copy(db, table, changes, times):
    sql = """SELECT column_name FROM information_schema.columns
             WHERE table_name = %s AND is_generated = 'NEVER' ORDER BY ordinal_position"""
    values = ", ".join(changes.get(column, column) for (column,) in db.execute(sql, [table]))
    source = f"generate_series(1::bigint, {times - 1}) n, {table} ORDER BY n, 1"
    db.execute(f"INSERT INTO {table} OVERRIDING SYSTEM VALUE SELECT {values} FROM {source}")


def _moved(key):
    place = "abs(hashint8({} * 1000 + {}n)) % (SELECT max(place) FROM others)"
    other = f"(SELECT vector::vector FROM others WHERE place = {place})"
    weights = f"(SELECT array_fill({_SHIFT}, ARRAY[vector_dims(vector)])::vector FROM others LIMIT 1)"
    return f"l2_normalize(vector::vector + ({other.format(key, '')} - {other.format(key, '-')}) * {weights})"
