"""The rows that are left in a damaged SQLite file, by table and by index. Internal to Satchel.

Each b-tree is walked from its root. A page that no walk reaches, because its parent or the schema is destroyed, is
given to the damaged table whose columns its records fit.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from satchel.sqlite_pages import Pages, Record

Row = dict[str, Any]

_SCHEMA = "sqlite_master"
_SCHEMA_ROOT = 1
_PYTHON_TYPES: dict[str, tuple[type, ...]] = {"TEXT": (str,), "BLOB": (bytes,), "": (str, bytes, int, float)}
_NUMBERS = (int, float)


@dataclass(frozen=True)
class _Column:
    name: str
    types: tuple[type, ...]


@dataclass(frozen=True)
class _Layout:
    """The columns of a table or an index, in the order in which its records hold them."""

    columns: tuple[_Column, ...]
    has_rowid: bool
    rowid_column: str | None = None

    def fits(self, record: Record) -> bool:
        if self.has_rowid != (record.rowid is not None) or len(self.columns) != len(record.values):
            return False
        return all(isinstance(value, column.types) for column, value in zip(self.columns, record.values, strict=True))

    def row(self, record: Record) -> Row:
        row = {column.name: value for column, value in zip(self.columns, record.values, strict=True)}
        if self.rowid_column:
            row[self.rowid_column] = record.rowid
        return row


class Remains:
    """`broken` names the tables and indexes with a destroyed page. In an index's rows, `rowid` names the row."""

    def __init__(self, path: Path, migrations: Sequence[str]) -> None:
        """`migrations` are the SQL scripts that make the schema. The file may have had any number of them."""
        pages = Pages(path)
        self._unclaimed = {number: pages.node(number) for number in pages.numbers()}
        self._rows: defaultdict[str, list[Row]] = defaultdict(list)
        self.broken: set[str] = set()
        self._tables, indexes = _layouts(migrations)
        self._layouts = self._tables | indexes

        self._walk(_SCHEMA, _SCHEMA_ROOT)
        self._claim_strays(self.broken)
        roots = {row["name"]: row["rootpage"] for row in self.rows(_SCHEMA)}
        for name in self._layouts:
            if name in roots:
                self._walk(name, roots[name])
        rootless = self._tables.keys() - roots.keys() if _SCHEMA in self.broken else set()
        self._claim_strays(self.broken | rootless)

    def rows(self, name: str) -> list[Row]:
        return self._rows[name]

    def _walk(self, name: str, root: int) -> None:
        waiting = [root]
        while waiting:
            node = self._unclaimed.pop(waiting.pop(), None)
            if node is None or not node.intact:
                self.broken.add(name)
            if node is not None:
                waiting += node.children
                self._keep(name, node.records)

    def _claim_strays(self, names: set[str]) -> None:
        """Give unclaimed pages to the tables among these that they fit. Indexes get none, since many look alike."""
        candidates = [name for name in self._tables if name in names]
        for number, node in list(self._unclaimed.items()):
            for name in candidates:
                if node.records and all(self._layout(name, record) for record in node.records):
                    self._keep(name, self._unclaimed.pop(number).records)
                    break

    def _keep(self, name: str, records: list[Record]) -> None:
        for record in records:
            if layout := self._layout(name, record):
                self._rows[name].append(layout.row(record))
            else:
                self.broken.add(name)

    def _layout(self, name: str, record: Record) -> _Layout | None:
        return next((layout for layout in self._layouts[name] if layout.fits(record)), None)


def _layouts(migrations: Sequence[str]) -> tuple[dict[str, list[_Layout]], dict[str, list[_Layout]]]:
    """The layouts of the tables and of the indexes, as they stand after each step of the schema, oldest first."""
    tables: dict[str, list[_Layout]] = {}
    indexes: dict[str, list[_Layout]] = {}
    with closing(sqlite3.connect(":memory:")) as db:
        tables[_SCHEMA] = [_table_layout(db, _SCHEMA)]
        for script in migrations:
            db.executescript(script)
            for kind, name, table in db.execute("SELECT type, name, tbl_name FROM sqlite_master"):
                if kind == "table":
                    tables.setdefault(name, []).append(_table_layout(db, name))
                elif kind == "index":
                    indexes.setdefault(name, []).append(_index_layout(db, name, table))
    return tables, indexes


def _table_layout(db: sqlite3.Connection, table: str) -> _Layout:
    if db.execute(
        "SELECT 1 FROM pragma_index_xinfo(?)", [table]
    ).fetchall():  # A table WITHOUT ROWID is stored as an index.
        return _index_layout(db, table, table)
    columns = _columns(db, table)
    key = db.execute("SELECT name, type FROM pragma_table_info(?) WHERE pk", [table]).fetchall()
    rowid_column = key[0][0] if len(key) == 1 and key[0][1] == "INTEGER" else None
    if rowid_column:
        columns[rowid_column] = _Column(rowid_column, (type(None),))  # The record holds NULL in its place.
    return _Layout(tuple(columns.values()), has_rowid=True, rowid_column=rowid_column)


def _index_layout(db: sqlite3.Connection, index: str, table: str) -> _Layout:
    columns = _columns(db, table)
    names = db.execute("SELECT name FROM pragma_index_xinfo(?) ORDER BY seqno", [index]).fetchall()
    rowid = _Column("rowid", (int,))
    return _Layout(tuple(columns.get(name, rowid) for (name,) in names), has_rowid=False)


def _columns(db: sqlite3.Connection, table: str) -> dict[str, _Column]:
    columns = {}
    for name, declared, required in db.execute(
        'SELECT name, type, "notnull" FROM pragma_table_info(?)', [table]
    ).fetchall():
        types = _PYTHON_TYPES.get(declared.upper(), _NUMBERS)
        columns[name] = _Column(name, types if required else (*types, type(None)))
    return columns
