"""A folder that Engram (the-long-ride/engram) keeps. As in Engram, a file counts only if its hash is on record.

`type`, `tags` and `role` become tags, such as `engram:rule` and `role:frontend`. `depends_on` and `supersedes` are kept
within the folder. `lifecycle`, `superseded_by` and a past `valid_until` give the status.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from satchel import SatchelError
from satchel_cli.transfer import manifest
from satchel_cli.transfer.items import Coverage, Entry, Notice, Skip, Source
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
from satchel_cli.transfer.sources import dates, pages
from satchel_hermes.home.config import Config

HASHES = "memory.hashes.json"

_LIVE = ("rules", "skills", "knowledge")
_TYPES = {"rule": "fact", "skill": "knowledge", "knowledge": "knowledge"}
_NEWEST_SCHEMA = 3


def root_in(folder: Path) -> Path | None:
    for root in (folder, folder / ".agents" / ".engram", folder / ".engram"):
        if root.resolve() == root and any((root / name).exists() for name in (HASHES, "engram.config.json")):
            return root
    return None


def source(config: Config, root: Path, name: str | None) -> Source:
    try:
        hashes = manifest.read_object(root / HASHES)
    except UnreadableError as error:
        raise SatchelError(f"Cannot use {root / HASHES}: {error}. `engram rehash` writes it anew.") from error
    project = next((part for part in reversed(root.parts) if part not in (".agents", ".engram")), "")
    return Source(f"the Engram folder {root}", _Engram(config, root, name or project, hashes).entries(), can_prune=True)


class _Engram:
    def __init__(self, config: Config, root: Path, name: str, hashes: dict[str, object]) -> None:
        self._config = config
        self._root = root
        self._name = name
        self._hashes = hashes
        self._ids: dict[str, str] = {}  # By each name that a dependency may use.

    def entries(self) -> Iterator[Entry]:
        for path in self._files():
            with suppress(UnreadableError):
                if isinstance(path, Path):
                    own = self._read(path)[0]["id"].lower()
                    self._ids[own] = own
                    for alias in (name_in(self._root, path), path.name):
                        self._ids.setdefault(alias.lower().removesuffix(".md"), own)
        is_complete = True  # A file that cannot be read may hold any id.
        for path in self._files():
            if isinstance(path, Skip):
                is_complete &= path.where.partition("/")[0] not in _LIVE
                yield path
                continue
            try:
                yield from self._entries(path)
            except UnreadableError as error:
                is_complete = False
                yield Skip(name_in(self._root, path), str(error))
        if is_complete:
            yield Coverage(pages.label_of("engram", self._key("")), "gone")

    def _files(self) -> Iterator[Path | Skip]:
        def why_not(folder: Path) -> str | None:
            return None if folder.relative_to(self._root).parts[0] in _LIVE else "Engram does not recall from it"

        for path in walk(self._root, why_not):
            if isinstance(path, Skip) or (path.parent != self._root and path.suffix.lower() == ".md"):
                yield path
            elif path.name != HASHES:
                yield Skip(name_in(self._root, path), "it is not a memory")

    def _read(self, path: Path) -> tuple[dict[str, Any], str]:
        content, expected = read_bytes(path), self._hashes.get(name_in(self._root, path))
        if not manifest.matches(content, expected):
            problem = "does not match its hash" if expected else "has no hash"
            raise UnreadableError(f"it {problem} in {HASHES}; if you trust it, run `engram rehash`")
        header, body = frontmatter(decode(content))
        if str(header.get("schema_version", 1)) not in map(str, range(1, _NEWEST_SCHEMA + 1)):
            raise UnreadableError(f"its `schema_version` is not one that Satchel knows (up to {_NEWEST_SCHEMA})")
        if not isinstance(header.get("id"), str) or _word(header, "type") not in _TYPES:
            raise UnreadableError("it needs an `id`, and a `type` of rule, skill or knowledge")
        return header, body

    def _entries(self, path: Path) -> Iterator[Entry]:
        header, body = self._read(path)
        where, kind, own = name_in(self._root, path), _word(header, "type"), header["id"].lower()
        # A preference is shown in every chat, which is right for a person's own rules but not for one project's.
        everywhere = kind == "rule" and _word(header, "scope") == "global"
        fields: dict[str, Any] = {"type": "preference" if everywhere else _TYPES[kind], "status": _status(header)}
        for link in ("depends_on", "supersedes"):
            targets = {target: self._resolve(target) for target in listed(header.get(link))}
            for target in (target for target, found in targets.items() if not found):
                yield Notice(where, f"`{link}` names {target}, which is not among these memories")
            fields[link] = [
                pages.id_of(self._key(other)) for other in dict.fromkeys(targets.values()) if other and other != own
            ]
        tags = [f"engram:{kind}", *listed(header.get("tags")), *(f"role:{role}" for role in listed(header.get("role")))]
        page = pages.SourcePage(
            where, "engram", self._key(own), _text(trimmed(body)), modified_at(path), header, tags, fields
        )
        yield from pages.entries(self._config, page)

    def _resolve(self, target: str) -> str | None:
        return self._ids.get(re.sub(r"^(?:workspace|global):|\.md$", "", target.lower().replace("\\", "/")))

    def _key(self, engram_id: str) -> str:
        return f"{self._name}:{engram_id}"


def _word(header: dict[str, Any], key: str) -> str:
    return str(header.get(key, "")).lower()


def _status(header: dict[str, Any]) -> str:
    if _word(header, "lifecycle") in ("superseded", "archived"):
        return _word(header, "lifecycle")
    until = dates.moment_of(header.get("valid_until"))
    expired = until is not None and until.date() < datetime.now(UTC).date()
    return "superseded" if listed(header.get("superseded_by")) else "archived" if expired else "active"


def _text(body: str) -> str:
    """Without the title and the rule's variants where, as Engram generates them, they only repeat the content."""
    title, *sections = re.split(r"(?m)^(?=## )", body)
    content = next((section for section in sections if section.partition("\n")[0].strip() == "## Content"), None)
    if content is None:
        return body
    said = content.partition("\n")[2].strip()
    points = tuple(line.removeprefix("- ").strip() for line in said.split("\n") if line.strip())
    kept = [] if " ".join(title.removeprefix("#").split()) in said else [title]
    for section in sections:
        lines = (line.strip() for line in section.split("\n") if line.strip() and not line.startswith("#"))
        if not (section.startswith("## Rule Variants") and all(line.endswith(points) for line in lines)):
            kept.append(said if section is content else section)
    return "\n\n".join(part.strip() for part in kept)
