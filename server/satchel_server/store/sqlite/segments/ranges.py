"""The table that says which file holds which of a space's passages."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from satchel_server.index.base import Integers
from satchel_server.store.sqlite import rows

TABLE = """CREATE TABLE segments (
    shelf INTEGER NOT NULL, first INTEGER NOT NULL, revision INTEGER NOT NULL, file TEXT, PRIMARY KEY (shelf, first)
)"""


class Range(NamedTuple):
    """The passages from `first` up to the next range. The file has all that were last changed by `revision`.

    The last range has no file, and takes the new passages.
    """

    first: int
    revision: int
    file: str | None

    def without_file(self) -> "Range":
        return Range(self.first, 0, None)


def read(db: sqlite3.Connection, shelf: int) -> list[Range]:
    found = db.execute("SELECT first, revision, file FROM segments WHERE shelf = ? ORDER BY first", (shelf,))
    return [Range(*row) for row in found] or [Range(0, 0, None)]


def write(db: sqlite3.Connection, shelf: int, ranges: Sequence[Range]) -> None:
    db.execute("DELETE FROM segments WHERE shelf = ?", (shelf,))
    db.executemany("INSERT INTO segments VALUES (?, ?, ?, ?)", [(shelf, *each) for each in ranges])


def changed(db: sqlite3.Connection, shelf: int, since: int) -> tuple[Integers, Integers]:
    """The numbers of the passages that changed after a revision, in order, and their revisions."""
    cursor = db.execute("SELECT passage, revision FROM passages WHERE shelf = ? AND revision > ?", (shelf, since))
    found = np.fromiter(cursor, dtype=np.dtype((np.int64, 2))).reshape(-1, 2)
    numbers, revisions = found[found[:, 0].argsort()].T
    return numbers, revisions


def pending(db: sqlite3.Connection, shelf: int, ranges: Sequence[Range], since: int | None = None) -> list[Integers]:
    """The numbers of each range's pending passages, in order. `since` leaves out those of earlier revisions."""
    numbers, revisions = changed(db, shelf, min(each.revision for each in ranges) if since is None else since)
    bounds = numbers.searchsorted([each.first for each in ranges[1:]])
    parts = zip(ranges, np.split(numbers, bounds), np.split(revisions, bounds), strict=True)
    return [own[stamps > each.revision] for each, own, stamps in parts]


def have_changed(db: sqlite3.Connection, numbers: Integers, since: int) -> bool:
    """Whether every one of these passages changed after a revision."""
    sql = f"SELECT count(*) FROM passages WHERE passage {rows.AMONG} AND revision > ?"
    ((count,),) = db.execute(sql, (rows.array(numbers.tolist()), since))
    return bool(count == len(numbers))


def count_pending(db: sqlite3.Connection, shelf: int, most: int) -> int:
    """An estimate that is never too low, and stops at `most`."""
    sql = """SELECT count(*) FROM (
                 SELECT 1 FROM passages WHERE shelf = :shelf
                 AND revision > (SELECT ifnull(min(revision), 0) FROM segments WHERE shelf = :shelf) LIMIT :most
             )"""
    return int(db.execute(sql, {"shelf": shelf, "most": most}).fetchone()[0])
