"""The vectors of highlights, in the form in which PostgreSQL can compare them."""

from collections.abc import Sequence
from typing import get_args

import numpy as np
from pgvector import HalfVector

from satchel.models import HighlightKind
from satchel_server.index.base import Floats, Wanted
from satchel_server.store.highlights import Effect, label_bits
from satchel_server.store.postgres.conditions import Condition
from satchel_server.store.postgres.database import Connection
from satchel_server.store.postgres.nearest import ADD_BITS, VACUUM_OFTEN, Part, Table, nearest

TABLES = (
    """CREATE TABLE highlight_vectors (
        highlight BIGINT PRIMARY KEY REFERENCES highlights ON DELETE CASCADE, account BIGINT NOT NULL,
        space TEXT COLLATE "C" NOT NULL, memory BIGINT NOT NULL, labels INTEGER NOT NULL, confidence REAL NOT NULL,
        model TEXT NOT NULL, vector halfvec NOT NULL
    )""",
    f"ALTER TABLE highlight_vectors {ADD_BITS}, {VACUUM_OFTEN}",
    """CREATE INDEX highlight_vectors_by_space ON highlight_vectors (account, space, model, labels)
       INCLUDE (highlight, bits)""",
)
_TABLE = Table("highlight_vectors", key="highlight", result="memory")
# Every value that the column `labels` can have.
_LABELLINGS = [
    label_bits(kind, effect) for kind in (None, *get_args(HighlightKind)) for effect in (None, *get_args(Effect))
]


def add(db: Connection, account: int, space: str, memory: int) -> None:
    """For the highlights that a memory has just been given."""
    sql = "SELECT number, kind, effect, confidence, model, vector FROM highlights WHERE memory = ? AND model <> ''"
    rows = [
        (number, account, space, memory, label_bits(kind, effect), confidence, model, _halves(vector))
        for number, kind, effect, confidence, model, vector in db.run(sql, memory)
    ]
    db.run_each("INSERT INTO highlight_vectors VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)


def nearest_memories(
    db: Connection, account: int, spaces: Sequence[str], vector: Floats, wanted: Sequence[Wanted]
) -> list[list[int]]:
    """As `SearchIndex.nearest_highlights` describes."""
    sql = "account = ? AND space IN ? AND model = (SELECT name FROM vector_model) AND length(bits) = ?"
    among = Condition(sql, (account, list(spaces), len(vector)))
    parts = [Part(_having(each.labels), each.depth, float(each.boost)) for each in wanted]
    return [sorted(set(memories)) for memories in nearest(db, _TABLE, among, parts, vector)]


def _having(labels: Sequence[str]) -> Condition:
    """The values are listed, so that the index can go straight to those of a rare label."""
    bits = label_bits(*labels)
    return Condition("labels IN ?", ([labelling for labelling in _LABELLINGS if labelling & bits],))


def _halves(packed: bytes) -> HalfVector:
    return HalfVector(np.frombuffer(packed, dtype="<f2"))
