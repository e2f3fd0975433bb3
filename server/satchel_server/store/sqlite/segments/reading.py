"""Makes segments from the rows of the database."""

import sqlite3
import struct

import numpy as np
from numpy.typing import NDArray

from satchel import subject
from satchel_server.index.base import Floats, Integers, VectorModel
from satchel_server.index.passages import Trait, checksum
from satchel_server.store.highlights import label_bits
from satchel_server.store.sql.connection import Row
from satchel_server.store.sqlite import cells, rows
from satchel_server.store.sqlite.segments.postings import Postings
from satchel_server.store.sqlite.segments.segment import (
    ACTIVE,
    ESSAY,
    MEMORY,
    PRESENT,
    THREAD,
    TRAITS,
    TURN,
    TYPE_SHIFT,
    Segment,
)
from satchel_server.store.sqlite.segments.vectors import Vectors

ROWS_AT_ONCE = 8192

_PASSAGES = f"""
    SELECT passage, memory, thread, said_at, start, chars,
           {PRESENT} + active * {ACTIVE} + turn * {TURN} + (type << {TYPE_SHIFT}),
           {cells.content("terms")}, {cells.content("vector")}
    FROM passages WHERE passage {rows.AMONG} AND memory IS NOT NULL ORDER BY passage"""
_HIGHLIGHTS = f"""
    SELECT number, memory, kind, effect, confidence, model, {cells.content("vector")}
    FROM highlights WHERE memory {rows.AMONG} AND model <> '' ORDER BY number"""


def read(
    db: sqlite3.Connection, numbers: Integers, model: VectorModel | None, *, with_words: bool = False
) -> list[Segment]:
    """Those of these passages that are not erased. `model` is the store's."""
    segments = []
    for start in range(0, len(numbers), ROWS_AT_ONCE):
        if found := db.execute(_PASSAGES, (rows.array(numbers[start : start + ROWS_AT_ONCE].tolist()),)).fetchall():
            segments.append(_segment(db, found, model, with_words))
    return segments


def _segment(db: sqlite3.Connection, found: list[Row], model: VectorModel | None, with_words: bool) -> Segment:
    *columns, flag_bits, terms, vectors = zip(*found, strict=True)
    traits = np.frombuffer(b"".join(packed[:8] for packed in terms), dtype="<i8")
    fields = np.array([*columns, traits], dtype=np.int64)
    flags = np.array([*flag_bits, 0], dtype=np.uint8)
    flags[np.flatnonzero(traits & Trait.ESSAY)] |= ESSAY
    first_rows = np.flatnonzero(fields[TRAITS] & Trait.CONTINUES == 0)
    holders = dict(zip(fields[MEMORY, first_rows].tolist(), first_rows.tolist(), strict=True))
    return Segment(
        fields,
        flags,
        Vectors.of_packed(list(vectors)),
        Postings.of_packed([packed[8:] for packed in terms]),
        Postings.of(fields[THREAD].astype(np.uint32), np.arange(len(found))),
        Postings.of_packed(_signs(db, holders, len(found)) if with_words else []),
        *_highlights(db, holders, model),
    )


def _signs(db: sqlite3.Connection, holders: dict[int, int], count: int) -> list[bytes]:
    packed = [b""] * count
    sql = f"SELECT number, {rows.TEXT} FROM memories WHERE number {rows.AMONG}"
    for number, text in db.execute(sql, (rows.array(holders),)):
        signs = subject.signs(text)
        packed[holders[number]] = struct.pack(f"<{len(signs)}I", *map(checksum, signs))
    return packed


def _highlights(
    db: sqlite3.Connection, holders: dict[int, int], model: VectorModel | None
) -> tuple[Integers, NDArray[np.uint16], Floats, Vectors]:
    """The highlight arrays of a segment, for the highlights that have a vector from the store's model."""
    table, labels, confidences, vectors = [], [], [], []
    for number, memory, kind, effect, confidence, made_by, vector in db.execute(_HIGHLIGHTS, (rows.array(holders),)):
        if model and (made_by, len(vector)) == (model.name, len(model.signature)):
            table.append((number, holders[memory]))
            labels.append(label_bits(kind, effect))
            confidences.append(confidence)
            vectors.append(vector)
    by_line = np.ascontiguousarray(np.array(table, dtype=np.int64).reshape(-1, 2).T)
    return (
        by_line,
        np.array(labels, dtype=np.uint16),
        np.array(confidences, dtype=np.float32),
        Vectors.of_packed(vectors),
    )
