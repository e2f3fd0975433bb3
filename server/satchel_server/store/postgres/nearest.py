"""Finds the nearest vectors in two steps: scan their signs, which an index holds, then score the best few exactly.

The stored signs are not centred, so they never need making again. The query makes up for that: it steps away from
the mean of the vectors, and only its stronger dimensions are compared.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pgvector import Bit, HalfVector

from satchel_server.index.base import Flags, Floats
from satchel_server.store.postgres.conditions import Condition
from satchel_server.store.postgres.database import Connection

# For ALTER TABLE, where there is a column `vector`. Plain storage spares a copy at each comparison.
ADD_BITS = "ADD bits VARBIT NOT NULL GENERATED ALWAYS AS (binary_quantize(vector)) STORED, ALTER bits SET STORAGE PLAIN"
# A scan of an index still visits the table for each row that was written since the last VACUUM.
VACUUM_OFTEN = "SET (autovacuum_vacuum_insert_scale_factor = 0.01)"

_RESCORED = 8  # How many vectors are scored exactly for each one that is wanted.
_LARGE = 30_000  # Among more, that grows with the square root of their number.
_SAMPLED = 256  # How many rows show where the mean is, and how far most rows are from the query.
_SHARE_OF_MEAN = 0.6
_SHARE_IGNORED = 0.45
_SHARE_SORTED = 0.1


@dataclass(frozen=True)
class Table:
    """A table of vectors. One of its indexes must hold `key`, `bits` and all that a scan's conditions read."""

    name: str
    key: str
    result: str  # The column that a scan returns.


@dataclass(frozen=True)
class Part:
    """The `depth` rows that meet `condition` and score best: the cosine, plus `boost` times their `confidence`."""

    condition: Condition
    depth: int
    boost: float = 0


def nearest(
    db: Connection, table: Table, among: Condition, parts: Sequence[Part], vector: Floats, *, size: int = 0
) -> list[list[int]]:
    """The rows of each part of those that meet `among`. If their number is known, `size` widens a large search."""
    query = _Query.of(vector, _sample(db, table, among, len(vector)))
    selects, parameters = [], list[object]()
    for part in parts:
        condition = among & part.condition
        rescored = round(part.depth * _RESCORED * max(1, size / _LARGE) ** 0.5)
        # Sorting a row costs as much as scanning it. So the far ones are read only if there are too few near ones.
        near, far = (
            f"""(SELECT {table.key} FROM {table.name} WHERE {condition.sql} AND bits <~> ? {comparison} ?
                 ORDER BY (bits <~> ?) + (bits <~> ?) LIMIT ?)"""
            for comparison in ("<=", ">")
        )
        either = [*condition.parameters, query.signs, query.near, *query.strong_signs, rescored]
        bonus, boosts = ("confidence * ?", [part.boost]) if part.boost else ("0", [])
        selects.append(
            f"""ARRAY(SELECT {table.result} FROM {table.name}
                      WHERE {table.key} = ANY(ARRAY({near} UNION ALL {far} LIMIT ?))
                      ORDER BY (vector <#> ?) - {bonus} LIMIT {part.depth})"""
        )
        parameters += [*either, *either, rescored, query.vector, *boosts]
    return list(db.run(f"SELECT {', '.join(selects)}", *parameters)[0])


@dataclass(frozen=True)
class _Query:
    vector: HalfVector
    signs: Bit
    near: float  # Few rows differ from `signs` in only so many dimensions.
    strong_signs: tuple[Bit, Bit]  # They differ in each weak dimension, which so adds the same to every row's distance.

    @classmethod
    def of(cls, vector: Floats, sample: Flags) -> "_Query":
        mean = (2 * sample.sum(axis=0) - len(sample)) / max(1, len(sample)) / np.sqrt(len(vector))
        direction = vector - _SHARE_OF_MEAN * mean
        weak = _quantile(np.abs(direction), _SHARE_IGNORED)
        distances = (sample != (direction > 0)).sum(axis=1)
        near = _quantile(distances, _SHARE_SORTED) if len(sample) == _SAMPLED else math.inf
        return cls(HalfVector(vector), Bit(direction > 0), near, (Bit(direction > -weak), Bit(direction >= weak)))


def _sample(db: Connection, table: Table, among: Condition, dimension: int) -> Flags:
    """The signs of the first few rows. PostgreSQL sends each as its length in four bytes, and then its bits."""
    first = f"SELECT bits FROM {table.name} WHERE {among.sql} LIMIT {_SAMPLED}"
    sql = f"SELECT string_agg(varbit_send(bits), '') FROM ({first}) sample WHERE length(bits) = ?"
    ((packed,),) = db.run(sql, *among.parameters, dimension)
    rows = np.frombuffer(packed or b"", dtype=np.uint8).reshape(-1, 4 + math.ceil(dimension / 8))
    return np.unpackbits(rows[:, 4:], axis=1, count=dimension).view(bool)


def _quantile(values: Floats, share: float) -> float:
    """A quantile without interpolation, which is several times quicker than NumPy's."""
    return float(np.sort(values)[int(share * len(values))])
