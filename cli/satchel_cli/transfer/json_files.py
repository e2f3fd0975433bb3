"""The JSON files of a download, whether it is one file, a folder or a zip. A zip is read where it lies."""

import zipfile
import zlib
from collections.abc import Callable, Generator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO, Any

from satchel import SatchelError
from satchel_cli.transfer.json_stream import JsonStream
from satchel_cli.transfer.reading import UnreadableError, modified_at, name_in, walk

MAX_UNPACKED_BYTES = 16 * 1024**3
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)
_ENCRYPTED = 1
# The arrays that may be long, where the top of a file is an object.
_LISTS = """
    conversations results memories working_memory episodic_memory legacy_memories canonical_facts triples
    episodic_embeddings legacy_embeddings scratchpad consolidation_log annotations sync_events
"""


@dataclass
class JsonFile:
    name: str  # Only ever shown: a name from a zip is never used as a path.
    size: int
    modified: datetime
    open: Callable[[], IO[bytes]]
    position: int = 0

    def records(self) -> Generator[tuple[str, Any], None, None]:
        """See `JsonStream.records`."""
        try:
            with self.open() as file:
                for record in JsonStream(file).records(frozenset(_LISTS.split())):
                    self.position = file.tell()
                    yield record
        except _ZIP_ERRORS as error:
            raise UnreadableError("the zip is damaged; download it again") from error
        except OSError as error:
            raise UnreadableError(f"it cannot be read: {error.strerror}") from error


def on_disk(path: Path, name: str) -> JsonFile:
    return JsonFile(name, path.stat().st_size, modified_at(path), lambda: path.open("rb"))


def in_folder(folder: Path, why_not_enter: Callable[[Path], str | None]) -> list[JsonFile]:
    paths = (path for path in walk(folder, why_not_enter) if isinstance(path, Path))
    return [on_disk(path, name_in(folder, path)) for path in paths if path.suffix.lower() == ".json"]


def in_zip(path: Path, *, inner: bool) -> list[JsonFile]:
    """The JSON files in a zip or, with `inner`, those in the zips that it holds. Deeper ones are not opened."""
    try:
        archive = zipfile.ZipFile(path)  # It stays open for as long as one of its files is in use.
        if not inner:
            return _json_members(path, [archive])
        zips = _members(path, archive, ".zip")
        _check_size(path, zips)
        return _json_members(path, [zipfile.ZipFile(archive.open(member)) for member in zips])
    except (*_ZIP_ERRORS, UnicodeError) as error:
        raise SatchelError(f"{path} is a damaged zip, or one that was cut short. Download it again.") from error


def _json_members(path: Path, archives: list[zipfile.ZipFile]) -> list[JsonFile]:
    members = [(archive, member) for archive in archives for member in _members(path, archive, ".json")]
    _check_size(path, [member for _, member in members])
    modified = modified_at(path)
    return [
        JsonFile(member.filename, member.file_size, modified, partial(archive.open, member))
        for archive, member in members
    ]


def _members(path: Path, archive: zipfile.ZipFile, suffix: str) -> list[zipfile.ZipInfo]:
    found = [member for member in archive.infolist() if member.filename.lower().endswith(suffix)]
    for member in found:
        # Python unpacks the other methods in pieces of any size.
        if member.flag_bits & _ENCRYPTED or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise SatchelError(f"{path} has a password, or an unusual compression. Unpack it, and import the folder.")
    return sorted(found, key=lambda member: member.filename)


def _check_size(path: Path, members: list[zipfile.ZipInfo]) -> None:
    if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:  # No more than is declared is ever read.
        raise SatchelError(
            f"{path} unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB. "
            "If you trust it, unpack it and import the folder."
        )
