"""Recognises what `satchel import` was given, by its content."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from satchel import SatchelError
from satchel_cli.transfer import documents, json_files, manifest
from satchel_cli.transfer.items import Entry, Notice, Source
from satchel_cli.transfer.reading import UnreadableError, decode, modified_at, read_bytes, walk
from satchel_cli.transfer.sources import downloads, engram, exported, holographic, mnemosyne, notes, providers
from satchel_cli.transfer.sources.history import History
from satchel_hermes.home.config import Config

_SQLITE = b"SQLite format 3\0"
_ZIP = b"PK"
_FILES_TO_TRY = 5
_UNDERSTOOD = (
    "Satchel reads the exports of ChatGPT and Claude (the zip, its folder or its JSON), Mem0, Mnemosyne and Satchel; "
    "the databases of Holographic and Mnemosyne; a Hermes home, its state.db, MEMORY.md or USER.md; and folders of "
    "Markdown: Obsidian, Logseq, OpenClaw, llm-wiki, Engram or plain notes."
)


@dataclass(frozen=True)
class Choices:
    """What the command's flags say about reading a source."""

    name: str | None
    include_archive: bool
    users: list[str]
    prune: bool  # Then a folder may have lost its last note.


def recognise(config: Config, history: History, path: Path, choices: Choices) -> Source:
    if path.name == "state.db" and not path.exists():
        raise SatchelError(f"There is no {path}: Hermes has no history there.")
    if not (path.is_dir() or path.is_file()):
        raise SatchelError(f"There is no file or folder {path}. Check the path.")
    if path.is_file() and path.name in (manifest.NAME, engram.HASHES):
        path = path.parent
    if path.is_file():
        return _file(config, history, path, choices)
    if notes.is_hermes_home(path):
        return _hermes_home(config, history, path, choices)
    return _folder(config, path, choices)


def _file(config: Config, history: History, path: Path, choices: Choices) -> Source:
    with path.open("rb") as file:
        start = file.read(len(_SQLITE))
    if start == _SQLITE:
        return _database(config, history, path, choices)
    is_note = path.suffix.lower() in notes.SUFFIXES
    if start.startswith(_ZIP) and not is_note:
        for inner in (False, True):
            if source := downloads.source(config, path, json_files.in_zip(path, inner=inner), choices.users):
                return source
        raise SatchelError(f"{path} is a zip with no export in it. If it holds notes, unpack it. {_UNDERSTOOD}")
    try:
        if source := downloads.source(config, path, [json_files.on_disk(path, path.name)], choices.users):
            return source
    except UnreadableError:
        if path.suffix.lower() == ".json":
            raise
    if not is_note:
        raise SatchelError(f"{path} is not Markdown, text or a known export. {_UNDERSTOOD}")
    return exported.source(config, path) if _is_document(path) else notes.source(config, path, choices.name, False)


def _database(config: Config, history: History, path: Path, choices: Choices) -> Source:
    tables = set() if path.name == "state.db" else providers.tables(path)
    if "working_memory" in tables:
        program, rows = "Mnemosyne", lambda: mnemosyne.rows(mnemosyne.database_records(path))
    elif holographic.is_store(path, tables):
        program, rows = "Holographic", lambda: holographic.rows(path)
    elif "sessions" in tables or path.name == "state.db":
        return history.source(path)
    else:
        raise SatchelError(f"{path} is a database, but not Hermes's state.db or a known store. {_UNDERSTOOD}")
    entries = providers.entries(config, program.lower(), rows, modified_at(path), choices.users)
    return Source(f"{program}'s database {path}", entries)


def _hermes_home(config: Config, history: History, path: Path, choices: Choices) -> Source:
    """Its chats, and its built-in memory unless that is mirrored already."""
    files = [file for name in notes.MEMORY_FILES if (file := path / "memories" / name).is_file()]
    sources = [history.source(path / "state.db")] if (path / "state.db").exists() else []
    if not (files or sources):
        raise SatchelError(f"{path} has no state.db, MEMORY.md or USER.md: Hermes has no history there.")
    is_mirrored = path == config.home.path and config.settings.mirror
    if not is_mirrored:
        sources += [notes.source(config, file, choices.name, False) for file in files]

    def entries() -> Iterator[Entry]:
        if is_mirrored and files:
            yield Notice("memories", "this home's built-in memory is mirrored already")
        for source in sources:
            yield from source.entries

    return Source(f"the Hermes home {path}", entries(), can_prune=True)


def _folder(config: Config, path: Path, choices: Choices) -> Source:
    if (path / manifest.NAME).exists():
        return exported.source(config, path)
    if root := engram.root_in(path):
        return engram.source(config, root, choices.name)
    pages = (
        file
        for file in walk(path, notes.why_foreign)
        if isinstance(file, Path) and file.suffix.lower() in notes.SUFFIXES
    )
    first = [*islice(pages, _FILES_TO_TRY)]
    # The Markdown files in an unpacked export are uploads.
    if not first or any(downloads.is_named_as_chats(file.name) for file in path.glob("*.json")):
        source = downloads.source(config, path, json_files.in_folder(path, notes.why_foreign), choices.users)
        if source:
            return source
    if not first and not choices.prune:
        raise SatchelError(f"{path} holds no Markdown files and no known export. {_UNDERSTOOD}")
    if sum(map(_is_document, first)) * 2 > len(first):  # Part of an export, or one that has lost its manifest.
        return exported.source(config, path)
    return notes.source(config, path, choices.name, choices.include_archive)


def _is_document(path: Path) -> bool:
    with suppress(UnreadableError):
        return documents.is_document(decode(read_bytes(path)))
    return False
