"""Values that can be erased from the file for certain.

`secure_delete` zeroes a row where it stands, but not the copies that SQLite left in the unused part of a page when
it moved the row to balance a table. Rows here are only appended, and wiped in place, so they never move.
"""

import sqlite3

TABLE = "CREATE TABLE cells (cell INTEGER PRIMARY KEY, content NOT NULL)"


def put(db: sqlite3.Connection, content: str | bytes) -> int:
    cell = db.execute("INSERT INTO cells (content) VALUES (?)", (content,)).lastrowid
    assert cell is not None
    return cell


def wipe(db: sqlite3.Connection, cell: int) -> None:
    with db.blobopen("cells", "content", cell) as content:
        content.write(bytes(len(content)))


def content(column: str) -> str:
    """SQL for the content of the cell that `column` names."""
    return f"(SELECT content FROM cells WHERE cells.cell = {column})"
