"""A Hermes llm-wiki, or any folder of Markdown notes. Neither is held to a format, so both are read leniently."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from satchel_cli.transfer import documents, manifest
from satchel_cli.transfer.items import Entry, Notice, Skip, Source
from satchel_cli.transfer.reading import (
    UnreadableError,
    decode,
    frontmatter,
    listed,
    name_in,
    read_bytes,
    trimmed,
    walk,
)
from satchel_cli.transfer.sources import engram, pages
from satchel_hermes.home.config import Config

SUFFIXES = (".md", ".markdown", ".txt")

_ARCHIVE = "_archive"
_WIKI_FOLDERS = {"entities", "concepts", "comparisons", "queries", "raw"}
_NAVIGATION = re.compile(r"(?i)(?:schema|index|log(?:[-_.\d][^/]*)?)\.md|_meta")
_TAKEN_ELSEWHERE = {"title", "tags", "type", "created", "updated", "date", "ingested", "sha256"}


def source(config: Config, path: Path, name: str | None, include_archive: bool) -> Source:
    root = path if path.is_dir() else path.parent
    notes = _Notes(config, root, name or root.name, _is_wiki(root), include_archive)
    if path.is_file():
        return Source(f"the note {path}", notes.page(path))
    return Source(f"the {'wiki' if notes.is_wiki else 'notes in'} {path}", notes.entries())


def is_hermes_home(folder: Path) -> bool:
    in_use = (folder / "state.db").is_file() or (folder / "satchel.json").is_file()
    return in_use or ((folder / "config.yaml").is_file() and (folder / "memories").is_dir())


def why_foreign(folder: Path) -> str | None:
    """Read as notes, such a folder would put other people's words in the owner's memory, or skip its checks."""
    try:
        if is_hermes_home(folder):
            return "it is a Hermes home"
        if (folder / manifest.NAME).exists() or (folder / engram.HASHES).exists():
            return "it is an export or an Engram folder; import it by its own path"
    except OSError as error:
        return f"it cannot be read: {error.strerror}"
    return "it holds installed packages" if folder.name in ("node_modules", "site-packages") else None


@dataclass(frozen=True)
class _Notes:
    config: Config
    root: Path
    name: str
    is_wiki: bool
    include_archive: bool

    def entries(self) -> Iterator[Entry]:
        for path in walk(self.root, self._why_not_enter):
            if isinstance(path, Skip):
                yield path
            elif why := "it is not Markdown or text" if path.suffix.lower() not in SUFFIXES else self._navigates(path):
                yield Skip(name_in(self.root, path), why)
            else:
                yield from self.page(path)

    def page(self, path: Path) -> Iterator[Entry]:
        where = name_in(self.root, path)
        try:
            yield from self._read(path, where)
        except UnreadableError as error:
            yield Skip(where, str(error))

    def _read(self, path: Path, where: str) -> Iterator[Entry]:
        text = decode(read_bytes(path))
        if documents.is_document(text):
            raise UnreadableError("it is a file of a Satchel export; import it by its own path")
        try:
            header, body = frontmatter(text)
        except UnreadableError as error:
            yield Notice(where, f"{error}, so it is taken as text")
            header, body = {}, text
        # A page keeps its memory when it moves to the archive, unless a new page has taken its place.
        was_at = where.removeprefix(f"{_ARCHIVE}/")
        key = f"{self.name}:{where if (self.root / was_at).exists() else was_at}"
        tags = [tag.lstrip("#") or tag for tag in (*listed(header.get("tags")), *listed(header.get("type")))]
        fields = {"type": "knowledge", "status": "active" if was_at == where else "archived"}
        kind = "wiki" if self.is_wiki else "notes"
        yield from pages.entries(
            self.config, pages.Page(path, where, kind, key, _text(path, header, body), header, tags, fields)
        )

    def _why_not_enter(self, folder: Path) -> str | None:
        if folder == self.root / _ARCHIVE and not self.include_archive:
            return "it is the archive; --include-archive takes it"
        return self._navigates(folder) or why_foreign(folder)

    def _navigates(self, path: Path) -> str | None:
        return (
            "it is the wiki's navigation" if self.is_wiki and _NAVIGATION.fullmatch(name_in(self.root, path)) else None
        )


def _is_wiki(root: Path) -> bool:
    names = {path.name.lower() for path in root.iterdir()}
    return bool(names & _WIKI_FOLDERS) and ("schema.md" in names or {"index.md", "log.md"} <= names)


def _text(path: Path, header: dict[str, Any], body: str) -> str:
    """The body, under its title and above its other properties. In many notes those are half of what is said."""
    body = trimmed(body)
    properties = "\n".join(
        f"{key}: {_plain(value)}" for key, value in header.items() if value and key not in _TAKEN_ELSEWHERE
    )
    if not (body or properties):
        return ""
    title = _plain(header.get("title", "" if body.startswith("# ") else path.stem))
    heading = "" if title.casefold() in body.partition("\n")[0].casefold() else f"# {title}"
    return "\n\n".join(filter(None, [heading, body, properties]))


def _plain(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, skipkeys=True)
