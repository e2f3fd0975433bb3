"""The vectors of highlights, in the form in which PostgreSQL can compare them."""

from collections.abc import Sequence

import numpy as np
from pgvector import HalfVector

from satchel_server.index.base import Floats, Wanted
from satchel_server.store.highlights import label_bits
from satchel_server.store.postgres.database import Connection

TABLES = (
    """CREATE TABLE highlight_vectors (
        highlight BIGINT PRIMARY KEY REFERENCES highlights ON DELETE CASCADE, account BIGINT NOT NULL,
        space TEXT COLLATE "C" NOT NULL, memory BIGINT NOT NULL, labels INTEGER NOT NULL, confidence REAL NOT NULL,
        model TEXT NOT NULL, vector halfvec NOT NULL
    )""",
    "CREATE INDEX highlight_vectors_by_space ON highlight_vectors (account, space)",
)


def add(db: Connection, account: int, space: str, memory: int) -> None:
    """For the highlights that a memory has just been given."""
    sql = "SELECT number, kind, effect, confidence, model, vector FROM highlights WHERE memory = ? AND model <> ''"
    rows = [
        (number, account, space, memory, label_bits(kind, effect), confidence, model, _halves(vector))
        for number, kind, effect, confidence, model, vector in db.run(sql, memory)
    ]
    db.run_each("INSERT INTO highlight_vectors VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def nearest(db: Connection, account: int, spaces: Sequence[str], vector: Floats, wanted: Wanted) -> list[int]:
    sql = f"""SELECT memory FROM highlight_vectors
              WHERE account = ? AND space IN ? AND labels & ? <> 0
              AND model = (SELECT name FROM vector_model) AND vector_dims(vector) = ?
              ORDER BY (vector <#> ?) - confidence * ? LIMIT {wanted.depth}"""
    labels = label_bits(*wanted.labels)
    found = db.run(sql, account, list(spaces), labels, len(vector), HalfVector(vector), float(wanted.boost))
    return sorted({number for (number,) in found})


def _halves(packed: bytes) -> HalfVector:
    return HalfVector(np.frombuffer(packed, dtype="<f2"))
