"""Makes segments from the rows of the database."""

import sqlite3
import struct
from collections.abc import Sequence

import numpy as np

from satchel import subject
from satchel_server.index.base import Integers, VectorModel
from satchel_server.index.passages import Trait, chat_number, checksum
from satchel_server.store.highlight_set import Column, record
from satchel_server.store.highlights import AMENDING, COLUMNS, HighlightRow, label_bits
from satchel_server.store.sql.connection import Row
from satchel_server.store.sqlite import cells, rows
from satchel_server.store.sqlite.database import Database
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
    UNEMBEDDED,
    HighlightArrays,
    Segment,
    chat_keys,
)
from satchel_server.store.sqlite.segments.vectors import Vectors

ROWS_AT_ONCE = 8192

_PASSAGES = f"""
    SELECT passage, memory, thread, said_at, start, chars,
           {PRESENT} + active * {ACTIVE} + turn * {TURN} + (type << {TYPE_SHIFT}),
           {cells.content("terms")}, {cells.content("vector")}
    FROM passages WHERE passage {rows.AMONG} AND memory IS NOT NULL ORDER BY passage"""
_HIGHLIGHTS = f"""
    SELECT {", ".join(COLUMNS[:-1])}, {cells.content("vector")}, space, number
    FROM highlights WHERE memory {rows.AMONG}"""


def read(
    db: sqlite3.Connection, numbers: Integers, model: VectorModel | None, *, with_words: bool = False
) -> list[Segment]:
    """Those of these passages that are not erased. `model` is the store's."""
    segments = []
    for start in range(0, len(numbers), ROWS_AT_ONCE):
        if found := db.execute(_PASSAGES, (rows.array(numbers[start : start + ROWS_AT_ONCE].tolist()),)).fetchall():
            segments.append(_segment(db, found, model, with_words))
    return segments


def read_in_steps(
    database: Database, numbers: Integers, model: VectorModel | None, *, with_words: bool = False
) -> list[Segment]:
    """`read`, in several short transactions. An erasure in any space waits for every reader, and writers wait for it.

    A passage that changes meanwhile may be read in its new state. It has a later revision, so it will be read again.
    """
    segments = []
    for start in range(0, len(numbers), ROWS_AT_ONCE):
        with database.read() as db:
            segments += read(db, numbers[start : start + ROWS_AT_ONCE], model, with_words=with_words)
    return segments


def _segment(db: sqlite3.Connection, found: list[Row], model: VectorModel | None, with_words: bool) -> Segment:
    """`found` has the rows of `_PASSAGES`. The first 8 bytes of their terms are the traits."""
    *columns, flag_bits, terms, vectors = zip(*found, strict=True)
    traits = np.frombuffer(b"".join(packed[:8] for packed in terms), dtype="<i8")
    fields = np.array([*columns, traits, _chats(db, columns[MEMORY], columns[THREAD])], dtype=np.int64)
    flags = np.array([*flag_bits, 0], dtype=np.uint8)
    flags[np.flatnonzero(traits & Trait.ESSAY)] |= ESSAY
    first_rows = np.flatnonzero(fields[TRAITS] & Trait.CONTINUES == 0)
    holders = dict(zip(fields[MEMORY, first_rows].tolist(), first_rows.tolist(), strict=True))
    highlights = _highlights(db, holders, model)
    return Segment(
        fields,
        flags,
        Vectors.of_packed(list(vectors)),
        Postings.of_packed([packed[8:] for packed in terms]),
        Postings.of(fields[THREAD].astype(np.uint32), np.arange(len(found))),
        Postings.of_packed(_signs(db, holders, len(found)) if with_words else []),
        _related(fields[MEMORY], first_rows, highlights),
        *highlights,
    )


def _chats(db: sqlite3.Connection, memories: Sequence[int], threads: Sequence[int]) -> list[int]:
    """The chat of each passage. That is its thread, unless it is alone in one, as a saved memory is."""
    alone = [memory for memory, thread in zip(memories, threads, strict=True) if thread < 0]
    found = db.execute(f"SELECT number, space, session FROM memories WHERE number {rows.AMONG}", (rows.array(alone),))
    chats = {number: chat_number(space, session) for number, space, session in found}
    return [chats.get(memory, thread) for memory, thread in zip(memories, threads, strict=True)]


def _related(memories: Integers, first_rows: Integers, highlights: HighlightArrays) -> Postings:
    (_, holders), records, *_ = highlights
    replaces = records[:, Column.REPLACES_MEMORY] != 0
    amends = (records[:, Column.LABELS] & label_bits(*AMENDING) != 0) & (records[:, Column.CHAT] != 0)
    keys = [memories[first_rows], records[replaces, Column.REPLACES_MEMORY], chat_keys(records[amends, Column.CHAT])]
    found = [first_rows, holders[replaces], holders[amends]]
    return Postings.of(np.concatenate(keys).astype(np.uint32), np.concatenate(found))


def _signs(db: sqlite3.Connection, holders: dict[int, int], count: int) -> list[bytes]:
    packed = [b""] * count
    sql = f"SELECT number, {rows.TEXT} FROM memories WHERE number {rows.AMONG}"
    for number, text in db.execute(sql, (rows.array(holders),)):
        signs = subject.signs(text)
        packed[holders[number]] = struct.pack(f"<{len(signs)}I", *map(checksum, signs))
    return packed


def _highlights(db: sqlite3.Connection, holders: dict[int, int], model: VectorModel | None) -> HighlightArrays:
    """The highlight arrays of a segment. Only the vectors that the store's model made are kept."""
    places, records, labels, confidences, vectors = [], [], [], [], []
    found = db.execute(_HIGHLIGHTS, (rows.array(holders),))
    for *values, space, number in sorted(found, key=lambda row: holders[row[0]]):
        highlight = HighlightRow(*values)
        is_embedded = model and (highlight.model, len(highlight.vector)) == (model.name, len(model.signature))
        places.append((number, holders[highlight.memory]))
        records.append(record(highlight, space))
        labels.append(label_bits(highlight.kind, highlight.effect) if is_embedded else UNEMBEDDED)
        confidences.append(highlight.confidence)
        vectors.append(highlight.vector if is_embedded else None)
    return (
        np.ascontiguousarray(np.array(places, dtype=np.int64).reshape(-1, 2).T),
        np.array(records, dtype=np.int64).reshape(-1, len(Column)),
        np.array(labels, dtype=np.uint16),
        np.array(confidences, dtype=np.float32),
        Vectors.of_packed(vectors),
    )
