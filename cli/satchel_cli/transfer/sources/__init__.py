"""Recognises what `satchel import` was given."""

from contextlib import suppress
from itertools import islice
from pathlib import Path

from satchel import SatchelError
from satchel_cli.transfer import documents, manifest
from satchel_cli.transfer.items import Source
from satchel_cli.transfer.reading import UnreadableError, decode, read_bytes, walk
from satchel_cli.transfer.sources import engram, exported, notes
from satchel_cli.transfer.sources.history import History
from satchel_hermes.home.config import Config

_SQLITE = b"SQLite format 3\0"
_FILES_TO_TRY = 5


def recognise(config: Config, history: History, path: Path, *, name: str | None, include_archive: bool) -> Source:
    if path.is_dir() and notes.is_hermes_home(path):
        path /= "state.db"
    if path.name == "state.db" and not path.exists():
        raise SatchelError(f"There is no {path}: Hermes has no history there.")
    if not (path.is_dir() or path.is_file()):
        raise SatchelError(f"There is no file or folder {path}. Check the path.")
    if path.is_file() and path.name in (manifest.NAME, engram.HASHES):
        path = path.parent
    if path.is_file():
        return _file(config, history, path, name)
    return _folder(config, path, name, include_archive)


def _file(config: Config, history: History, path: Path, name: str | None) -> Source:
    if path.suffix.lower() in notes.SUFFIXES:
        return exported.source(config, path) if _is_document(path) else notes.source(config, path, name, False)
    with path.open("rb") as file:
        start = file.read(len(_SQLITE))
    if start != _SQLITE:
        raise SatchelError(f"{path} is not Markdown, text or a Hermes state.db. See `satchel import --help`.")
    return history.source(path)


def _folder(config: Config, path: Path, name: str | None, include_archive: bool) -> Source:
    if (path / manifest.NAME).exists():
        return exported.source(config, path)
    if root := engram.root_in(path):
        return engram.source(config, root, name)
    pages = (
        file
        for file in walk(path, notes.why_foreign)
        if isinstance(file, Path) and file.suffix.lower() in notes.SUFFIXES
    )
    if not (first := [*islice(pages, _FILES_TO_TRY)]):
        raise SatchelError(f"{path} holds no Markdown files, and is not an export, an Engram folder or a Hermes home.")
    if sum(map(_is_document, first)) * 2 > len(first):  # Part of an export, or one that has lost its manifest.
        return exported.source(config, path)
    return notes.source(config, path, name, include_archive)


def _is_document(path: Path) -> bool:
    with suppress(UnreadableError):
        return documents.is_document(decode(read_bytes(path)))
    return False
