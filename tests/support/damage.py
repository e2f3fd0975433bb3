"""Ways in which a database file is damaged."""

import sqlite3
from contextlib import closing

PAGE = 4096


def zero_page(path, number):
    with path.open("r+b") as file:
        file.seek((number - 1) * PAGE)
        file.write(bytes(PAGE))


def cut_tail(path, size=PAGE):
    path.write_bytes(path.read_bytes()[:-size])


def root_page(path, table):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (table,)).fetchone()[0]


def pages_holding(path, text):
    content = path.read_bytes()
    return [
        start // PAGE + 1 for start in range(0, len(content), PAGE) if text.encode() in content[start : start + PAGE]
    ]


def enlarge(path):
    """Make a database too large to be read in full by `status`, with what look like wiped texts."""
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA synchronous = OFF")
        db.executemany("INSERT INTO cells (content) VALUES (zeroblob(?))", [[100_000]] * 700)
