"""A folder of notes: a wiki, a vault, a graph or an agent's workspace. None is held to a format, so all is lenient.

A note's label, such as `wiki:garden:concepts/compost.md`, is how a second import finds it. Its date comes from its
frontmatter, else from a day in its path or first heading, else from the file's time. Other keys of the frontmatter
become lines at the end of the text, and frontmatter that is not plain YAML is kept as text.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from satchel_cli.transfer import documents, manifest
from satchel_cli.transfer.items import Absence, Coverage, Entry, Notice, Skip, Source
from satchel_cli.transfer.reading import (
    UnreadableError,
    decode,
    frontmatter,
    listed,
    modified_at,
    name_in,
    read_bytes,
    trimmed,
    walk,
)
from satchel_cli.transfer.sources import dates, engram, layouts, lists, logseq, pages
from satchel_hermes.home.config import Config

SUFFIXES = (".md", ".markdown", ".txt", ".org")
MEMORY_FILES = {"MEMORY.md": "fact", "USER.md": "profile"}  # Hermes's and OpenClaw's, with the type of their entries.

_ARCHIVE = "_archive"
_KINDS = ("wiki", "notes")
_TAKEN_ELSEWHERE = {"title", "tags", "type", "created", "updated", "date", "ingested", "sha256"}
_ENTRY_DELIMITER = re.compile(r"(?m)^§[ \t]*$")


def source(config: Config, path: Path, name: str | None, include_archive: bool) -> Source:
    root = path if path.is_dir() else path.parent
    notes = _Notes(config, root, name or root.name, include_archive)
    if path.is_file():
        return Source(f"the note {path}", notes.page(path), can_prune=True)
    title = f"the {'wiki' if notes.kind == 'wiki' else 'notes in'} {path}"
    return Source(title, notes.entries(), lambda: notes.share_read, can_prune=True)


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


class _Notes:
    def __init__(self, config: Config, root: Path, name: str, include_archive: bool) -> None:
        self._config = config
        self._root = root
        self._name = name
        self._include_archive = include_archive
        self._layout = layouts.FolderLayout(root)
        self._graph = logseq.Graph(root) if logseq.is_graph(root) else None
        self.kind = "wiki" if self._layout.wiki else "notes"
        self.share_read = 0.0

    def entries(self) -> Iterator[Entry]:
        yield from self._coverage("", "gone")
        found = list(walk(self._root, self._why_not_enter))
        if self._graph:
            self._graph.learn_blocks(path for path in found if isinstance(path, Path) and _is_text(path))
        for number, path in enumerate(found):
            self.share_read = number / len(found)
            if isinstance(path, Skip):
                yield path
                yield from self._keep_unless_unwanted(path.where.removesuffix("/"))
            elif why := self._why_no_note(path) if _is_text(path) else "it is not Markdown or text":
                yield Skip(name_in(self._root, path), why)
            else:
                yield from self.page(path)

    def page(self, path: Path) -> Iterator[Entry]:
        where = name_in(self._root, path)
        try:
            yield from self._read(path, where)
        except UnreadableError as error:
            yield Skip(where, str(error))
            yield from self._coverage(f"{where}#", "unknown")

    def _read(self, path: Path, where: str) -> Iterator[Entry]:
        raw = decode(read_bytes(path))
        if documents.is_document(raw):
            raise UnreadableError("it is a file of a Satchel export; import it by its own path")
        problem = None
        try:
            header, body = frontmatter(raw)
        except UnreadableError as error:
            header, body, problem = {}, raw, error
        why_blank = layouts.why_blank(raw, body)
        if self._graph or path.suffix.lower() == ".org":
            header, body = (self._graph or logseq.Graph(self._root)).read(path, header, body)
        is_memory = where in MEMORY_FILES or (path.name in MEMORY_FILES and bool(_ENTRY_DELIMITER.search(body)))
        text = trimmed(body) if is_memory else _text(path, header, body)
        if why_blank or not text:
            yield Skip(where, why_blank or "it has no text of its own")
            yield from self._coverage(f"{where}#", "gone")
            return
        if problem:
            yield Notice(where, f"{problem}, so it is taken as text")

        # A page keeps its memory when it moves to the archive, unless a new page has taken its place.
        was_at = where.removeprefix(f"{_ARCHIVE}/")
        key = f"{self._name}:{where if (self._root / was_at).exists() else was_at}"
        tags = [tag.lstrip("#") or tag for tag in (*listed(header.get("tags")), *listed(header.get("type")))]
        fields = {
            "type": MEMORY_FILES[path.name] if is_memory else "knowledge",
            "status": "active" if was_at == where else "archived",
        }
        title = text.partition("\n")[0]
        day = self._layout.day_of(path) or (dates.day_in(title) if title.startswith("#") else None)
        page = pages.SourcePage(where, self.kind, key, text, modified_at(path), header, tags, fields, day)
        if is_memory:
            yield from pages.facts_only(self._config, page, _memory_entries)
        else:
            yield from pages.entries_with_facts(self._config, page)

    def _why_not_enter(self, folder: Path) -> str | None:
        if folder == self._root / _ARCHIVE and not self._include_archive:
            return "it is the archive; --include-archive takes it"
        return why_foreign(folder) or self._why_no_note(folder)

    def _why_no_note(self, path: Path) -> str | None:
        if self._graph and self._graph.hides(path):
            return "Logseq does not show it"
        return self._layout.why_no_note(path)

    def _keep_unless_unwanted(self, where: str) -> Iterator[Coverage]:
        """What could not be entered or read has not gone. Templates that an older Satchel took may be pruned."""
        if where == ".":
            yield from self._coverage("", "unknown")
        elif not self._why_no_note(self._root / where):
            yield from self._coverage(f"{where}/", "unknown")
            yield from self._coverage(f"{where}#", "unknown")

    def _coverage(self, beginning: str, absent_means: Absence) -> Iterator[Coverage]:
        for kind in _KINDS:  # A folder may have been taken for the other kind before.
            name = beginning.removesuffix("#")
            label = pages.label_of(kind, f"{self._name}:{name}")
            yield Coverage(label + beginning.removeprefix(name), absent_means)


def _is_text(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def _memory_entries(text: str) -> list[str]:
    """Hermes parts its entries with a line that holds §. People and other agents write Markdown."""
    if _ENTRY_DELIMITER.search(text):
        return [entry.strip() for entry in _ENTRY_DELIMITER.split(text) if entry.strip()]
    return lists.every_fact(text)


def _text(path: Path, header: dict[str, Any], body: str) -> str:
    """The body, under its title and above its other properties. In many notes those are half of what is said."""
    body = trimmed(body)
    properties = "\n".join(
        f"{key}: {_plain(value)}" for key, value in header.items() if value and key not in _TAKEN_ELSEWHERE
    )
    if not properties and (not body or layouts.only_embeds(body)):
        return ""
    title = _plain(header.get("title", "" if body.startswith("# ") else path.stem))
    heading = "" if title.casefold() in body.partition("\n")[0].casefold() else f"# {title}"
    return "\n\n".join(filter(None, [heading, body, properties]))


def _plain(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, skipkeys=True)
