"""Reads records straight from the pages of an SQLite file, which SQLite itself refuses once the file is damaged.

The layout is described at https://www.sqlite.org/fileformat2.html. Only the records that a page lists as live are
read, never its free space, where deleted ones may linger. Internal to Satchel.
"""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

_MAGIC = b"SQLite format 3\0"
_DEFAULT_PAGE_SIZE = 4096
_PAGE_SIZES = [2**power for power in range(9, 17)]
_FILE_HEADER_BYTES = 100
_LOG_HEADER_BYTES = 32
_FRAME_HEADER_BYTES = 24
_INDEX_INTERIOR, _TABLE_INTERIOR, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_FLOAT = 7
_FIRST_STRING = 12
_UNREADABLE = (ValueError, IndexError, struct.error)


class Record(NamedTuple):
    rowid: int | None  # None in an index, and in a table WITHOUT ROWID.
    values: list[Any]


@dataclass
class Node:
    """What could be read of one page of a b-tree."""

    records: list[Record] = field(default_factory=list)
    children: list[int] = field(default_factory=list)
    intact: bool = True


class Pages:
    """The pages of a database as of its last commit, which may still be in the write-ahead log."""

    def __init__(self, path: Path) -> None:
        self._content = _read(path)
        self._size = _page_size(self._content)
        self._logged = _committed_pages(_read(path.with_name(f"{path.name}-wal")), self._size)

    def numbers(self) -> list[int]:
        in_file = (len(self._content) + self._size - 1) // self._size
        return sorted({*range(1, in_file + 1), *self._logged})

    def node(self, number: int) -> Node:
        page = self._page(number)
        start = _FILE_HEADER_BYTES if number == 1 else 0
        kind = page[start]
        if kind not in (_INDEX_INTERIOR, _TABLE_INTERIOR, _INDEX_LEAF, _TABLE_LEAF):
            return Node(intact=False)
        node = Node()
        is_interior = kind in (_INDEX_INTERIOR, _TABLE_INTERIOR)
        if is_interior:
            node.children.append(_integer(page, start + 8, 4))
        pointers = start + (12 if is_interior else 8)
        count = _integer(page, start + 3, 2)
        if pointers + 2 * count > self._size:
            return Node(intact=False)
        for position in range(count):
            offset = _integer(page, pointers + 2 * position, 2)
            if is_interior:
                node.children.append(_integer(page, offset, 4))
                offset += 4
            if kind != _TABLE_INTERIOR:
                try:
                    node.records.append(self._record(page, offset, has_rowid=kind == _TABLE_LEAF))
                except _UNREADABLE:
                    node.intact = False
        return node

    def _page(self, number: int) -> bytes:
        """A page, with zeros for whatever is missing from the file."""
        if number in self._logged:
            return self._logged[number]
        return self._content[(number - 1) * self._size : number * self._size].ljust(self._size, b"\0")

    def _record(self, page: bytes, offset: int, *, has_rowid: bool) -> Record:
        length, offset = _varint(page, offset)
        rowid = None
        if has_rowid:
            rowid, offset = _varint(page, offset)
        local = self._bytes_on_page(length, has_rowid)
        payload = bytearray(page[offset : offset + local])
        following = _integer(page, offset + local, 4)
        visited = {0}
        while len(payload) < length:
            if following in visited:
                raise ValueError("The chain of overflow pages is broken.")
            visited.add(following)
            overflow = self._page(following)
            payload += overflow[4:]
            following = _integer(overflow, 0, 4)
        return Record(rowid, list(_values(bytes(payload[:length]))))

    def _bytes_on_page(self, length: int, has_rowid: bool) -> int:
        """How much of a record of this length SQLite keeps on its page. The rest goes to overflow pages."""
        most = self._size - 35 if has_rowid else (self._size - 12) * 64 // 255 - 23
        if length <= most:
            return length
        least = (self._size - 12) * 32 // 255 - 23
        preferred = least + (length - least) % (self._size - 4)
        return preferred if preferred <= most else least


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _page_size(content: bytes) -> int:
    declared = _integer(content, 16, 2)
    if declared == 1:
        declared = 65536
    return declared if content.startswith(_MAGIC) and declared in _PAGE_SIZES else _DEFAULT_PAGE_SIZE


def _committed_pages(log: bytes, page_size: int) -> dict[int, bytes]:
    """The latest committed version of each page in a write-ahead log."""
    committed: dict[int, bytes] = {}
    uncommitted: dict[int, bytes] = {}
    salt = log[16:24]
    frame_size = _FRAME_HEADER_BYTES + page_size
    for start in range(_LOG_HEADER_BYTES, len(log) - frame_size + 1, frame_size):
        if log[start + 8 : start + 16] != salt:  # Left over from an earlier use of the log.
            break
        uncommitted[_integer(log, start, 4)] = log[start + _FRAME_HEADER_BYTES : start + frame_size]
        is_commit = _integer(log, start + 4, 4) != 0
        if is_commit:
            committed.update(uncommitted)
            uncommitted.clear()
    return committed


def _values(payload: bytes) -> Iterator[Any]:
    header_end, header = _varint(payload, 0)
    start = header_end
    while header < header_end:
        serial_type, header = _varint(payload, header)
        size = 0
        if serial_type in _CONSTANTS:
            yield _CONSTANTS[serial_type]
        elif serial_type in _INTEGER_BYTES:
            size = _INTEGER_BYTES[serial_type]
            yield int.from_bytes(payload[start : start + size], signed=True)
        elif serial_type == _FLOAT:
            size = 8
            yield struct.unpack_from(">d", payload, start)[0]
        elif serial_type >= _FIRST_STRING:
            size, is_text = divmod(serial_type - _FIRST_STRING, 2)
            content = payload[start : start + size]
            yield content.decode("utf-8") if is_text else content
        else:
            raise ValueError("The type of a value is unknown.")
        start += size
    if start != len(payload):
        raise ValueError("The values do not add up to the record.")


def _integer(content: bytes, offset: int, size: int) -> int:
    return int.from_bytes(content[offset : offset + size])


def _varint(content: bytes, offset: int) -> tuple[int, int]:
    """A variable-length integer, and the offset that follows it."""
    value = 0
    for position in range(offset, offset + 8):
        value = value << 7 | content[position] & 0x7F
        if content[position] < 0x80:
            return value, position + 1
    return value << 8 | content[offset + 8], offset + 9
