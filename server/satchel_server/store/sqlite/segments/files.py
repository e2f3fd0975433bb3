"""The files of segments, which lie beside the database and begin with its name.

A file is a header of JSON, which gives the type, shape and place of each array, and then the arrays. A file of any
other version counts as damaged, and is made again.
"""

import glob
import json
import mmap
import os
import re
import secrets
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from satchel.filelock import FileLock
from satchel_server.store.sqlite.segments.postings import Postings
from satchel_server.store.sqlite.segments.segment import Segment
from satchel_server.store.sqlite.segments.vectors import Vectors

# Raise the number with any change to the arrays, or to `subject.signs`.
_VERSION = f"2, Unicode {unicodedata.unidata_version}"
_HEADER_BYTES = 4096
_ALIGNMENT = 64
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
_PARTS: dict[str, Any] = {field.name: field.type for field in fields(Segment) if field.type in (Vectors, Postings)}

Arrays = dict[str, NDArray[Any]]


class DamagedError(Exception):
    """A file is missing or unreadable, or is not what the database expects."""


class Stamp(NamedTuple):
    name: str
    size: int
    changed_at: int


class Files:
    def __init__(self, database: Path) -> None:
        self._prefix = f"{database}-index-"

    def shelves(self) -> set[int]:
        """The shelves that have files."""
        return {int(found[1]) for name in self._names("*") if (found := re.fullmatch(r"(\d+)[-.]\w+", name))}

    def names(self, shelf: int) -> set[str]:
        return self._names(f"{shelf}-*")

    def lock(self, shelf: int) -> FileLock:
        """Held by whoever writes, wipes or deletes the files of a space."""
        return FileLock(self._path(f"{shelf}.lock"))

    def write(self, shelf: int, segment: Segment) -> str:
        """Put a segment on disk, and return its name."""
        name = f"{shelf}-{secrets.token_hex(6)}"
        arrays, layout, place = _arrays(segment), {}, _HEADER_BYTES
        with os.fdopen(os.open(self._path(name), _NEW_FILE, 0o600), "wb") as file:
            for key, array in arrays.items():
                layout[key] = (array.dtype.str, array.shape, place)
                file.seek(place)
                file.write(_bytes(array))
                padding = -array.nbytes % _ALIGNMENT
                place += array.nbytes + padding
            file.truncate(place)
            file.seek(0)
            file.write(_header(layout, arrays))
            file.flush()
            os.fsync(file.fileno())
        return name

    def map(self, name: str) -> Segment:
        mapping, header = self._open(name, mmap.ACCESS_READ)
        if hasattr(mmap, "MADV_RANDOM"):  # Or each vector that is scored would read its neighbours from disk too.
            for key, (kind, shape, place) in header["layout"].items():
                if key.endswith((".values", "records")) and all(shape):
                    size = np.dtype(kind).itemsize * shape[0] * shape[1]
                    mapping.madvise(mmap.MADV_RANDOM, place - place % mmap.PAGESIZE, size)
        return _segment(_mapped(mapping, header))

    def stamp(self, name: str) -> Stamp:
        """A value that changes when the file does."""
        try:
            found = self._path(name).stat()
        except FileNotFoundError:
            return Stamp(name, size=0, changed_at=0)
        return Stamp(name, found.st_size, found.st_mtime_ns)

    def verify(self, name: str) -> None:
        mapping, header = self._open(name, mmap.ACCESS_READ)
        if _checksum(_mapped(mapping, header)) != header["checksum"]:
            raise DamagedError(name)

    @contextmanager
    def editing(self, name: str) -> Iterator[Segment]:
        """The segment, to be changed in place. If that is cut short, its checksum shows it."""
        mapping, header = self._open(name, mmap.ACCESS_WRITE)
        arrays = _mapped(mapping, header)
        if _checksum(arrays) != header["checksum"]:
            raise DamagedError(name)
        yield _segment(arrays)
        mapping.flush()
        mapping[:_HEADER_BYTES] = _header(header["layout"], arrays)
        mapping.flush()

    def delete(self, name: str) -> None:
        self._path(name).unlink(missing_ok=True)

    def _open(self, name: str, access: int) -> tuple[mmap.mmap, Any]:
        try:
            with self._path(name).open("rb" if access == mmap.ACCESS_READ else "r+b") as file:
                mapping = mmap.mmap(file.fileno(), 0, access=access)
            header = json.loads(mapping[:_HEADER_BYTES])
            if header["version"] == _VERSION:
                _mapped(mapping, header)  # Fails if the file is cut short.
                return mapping, header
        except (FileNotFoundError, PermissionError, ValueError, LookupError, TypeError) as error:
            raise DamagedError(name) from error
        raise DamagedError(name)

    def _names(self, pattern: str) -> set[str]:
        paths = glob.iglob(glob.escape(self._prefix) + pattern)  # noqa: PTH207 - the prefix is no folder.
        return {path.rpartition("-index-")[2] for path in paths}

    def _path(self, name: str) -> Path:
        return Path(self._prefix + name)


def _arrays(segment: Segment) -> Arrays:
    arrays: Arrays = {}
    for name, value in vars(segment).items():
        if name in _PARTS:
            arrays |= {f"{name}.{key}": array for key, array in vars(value).items()}
        else:
            arrays[name] = value
    return arrays


def _segment(arrays: Arrays) -> Segment:
    parts: dict[str, Any] = {name: array for name, array in arrays.items() if "." not in name}
    for name, kind in _PARTS.items():
        prefix = f"{name}."
        parts[name] = kind(**{key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)})
    return Segment(**parts)


def _mapped(mapping: mmap.mmap, header: Any) -> Arrays:
    return {key: np.ndarray(shape, kind, mapping, place) for key, (kind, shape, place) in header["layout"].items()}


def _header(layout: object, arrays: Arrays) -> bytes:
    header = {"version": _VERSION, "checksum": _checksum(arrays), "layout": layout}
    return json.dumps(header).encode().ljust(_HEADER_BYTES)


def _checksum(arrays: Arrays) -> int:
    """A checksum of all but the full vectors, which are most of the file, and whose loss only lowers a score."""
    checksum = 0
    for key, array in arrays.items():
        if not key.endswith(".values"):
            checksum = zlib.crc32(_bytes(array), checksum)
    return checksum


def _bytes(array: NDArray[Any]) -> memoryview:
    return array.reshape(-1).view(np.uint8).data
