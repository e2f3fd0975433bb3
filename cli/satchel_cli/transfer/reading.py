"""Walking a folder without leaving it, and reading its files as people save them."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.events import AliasEvent, CollectionEndEvent, CollectionStartEvent

from satchel import SatchelError
from satchel.validation import describe
from satchel_cli.transfer.items import Skip
from satchel_hermes.home import files

MAX_FILE_BYTES = 32 * 1024 * 1024
_MAX_FRONTMATTER = 128 * 1024
_MAX_NESTING = 8
_SURELY_SHALLOW = 600  # Frontmatter this short is quick to load however it nests.
_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)
_CLUTTER = (".DS_Store", "Thumbs.db", "desktop.ini")


class UnreadableError(SatchelError):
    """One file or conversation cannot be used. The message says why, and leaves naming it to the caller."""


@contextmanager
def checked() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise UnreadableError(describe(error)) from error


def walk(root: Path, why_not_enter: Callable[[Path], str | None] = lambda _: None) -> Iterator[Path | Skip]:
    """The regular files under `root` in a fixed order, and all else that is there with the reason to leave it."""
    folders = [root]
    while folders:
        folder = folders.pop()
        try:
            names = sorted(os.listdir(folder))  # noqa: PTH208 - names take less room than paths.
        except OSError as error:
            yield Skip(f"{name_in(root, folder)}/", f"it cannot be read: {error.strerror}")
            continue
        inner = []
        for path in (folder / name for name in names if name not in _CLUTTER):
            if why := _why_not_touch(path) or (path.is_dir() and why_not_enter(path)):
                yield Skip(name_in(root, path), why)
            elif path.is_dir():
                inner.append(path)
            else:
                yield path
        folders += reversed(inner)


def name_in(root: Path, path: Path) -> str:
    return path.relative_to(root).as_posix()


def modified_at(path: Path) -> datetime:
    return datetime.fromtimestamp(int(path.stat().st_mtime), UTC)


def is_link(path: Path) -> bool:
    """True for Windows's junctions as well. The folders above `path` must be resolved already."""
    return path.is_symlink() or (os.name == "nt" and path.resolve() != path)


def read_bytes(path: Path) -> bytes:
    if why := _why_not_touch(path, hidden_too=False):
        raise UnreadableError(why)
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_FILE_BYTES:
                raise UnreadableError(f"it is larger than {MAX_FILE_BYTES >> 20} MB; split it")
            return file.read(size)
    except OSError as error:
        raise UnreadableError(f"it cannot be read: {error.strerror}") from error


def open_database(path: Path) -> sqlite3.Connection:
    """Open another program's database without changing it."""
    connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", timeout=30, uri=True)
    try:
        connection.execute("PRAGMA schema_version")
    except sqlite3.OperationalError:
        connection.close()
        if Path(f"{path}-wal").exists():
            raise
        # SQLite cannot put its index beside a file in a read-only folder. Without a log, it needs none.
        connection = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)
    connection.row_factory = sqlite3.Row
    return connection


def decode(content: bytes) -> str:
    """The text of a file, with plain line breaks whichever it has."""
    text = files.decode(content)
    if text is None or "\0" in text:
        raise UnreadableError("it is not UTF-8 text; save it again as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def trimmed(text: str) -> str:
    return "\n".join(line.rstrip(" \t") for line in text.split("\n")).strip()


def frontmatter(text: str) -> tuple[dict[str, Any], str]:
    """The fields and the body. Keys are in lower case, and every scalar is a string: `no` and `010` stay as typed."""
    if not (opening := _OPENING.match(text)):
        return {}, text
    if not (closing := _CLOSING.search(text, opening.end(), opening.end() + _MAX_FRONTMATTER)):
        raise UnreadableError(f"its frontmatter has no closing --- within {_MAX_FRONTMATTER >> 10} KB")
    header = text[opening.end() : closing.start()]
    fields = _load(header) if header.strip() else {}
    if not isinstance(fields, dict):
        raise UnreadableError("its frontmatter is not lines of `key: value`")
    lowered = {str(key).lower(): value for key, value in fields.items()}
    if len(lowered) < len(fields):
        raise UnreadableError("its frontmatter has a key twice")
    return {key: value for key, value in lowered.items() if value != ""}, text[closing.end() :]


def listed(value: object) -> list[str]:
    """A field that people write either as a list or with commas."""
    values = value if isinstance(value, list) else value.split(",") if isinstance(value, str) else []
    return [each.strip() for each in values if isinstance(each, str) and each.strip()]


def _load(header: str) -> Any:
    try:
        if "*" in header or len(header) > _SURELY_SHALLOW:
            _refuse_bombs(header)
        return YAML(typ="base", pure=True).load(header)
    except (YAMLError, RecursionError, TypeError, ValueError, AssertionError) as error:  # ruamel raises all of these.
        mark = getattr(error, "problem_mark", None)
        raise UnreadableError(
            "its frontmatter is not valid YAML" + (f" at line {mark.line + 2}" if mark else "")
        ) from error


def _refuse_bombs(header: str) -> None:
    depth = 0
    for event in YAML(typ="base", pure=True).parse(header):
        depth += isinstance(event, CollectionStartEvent) - isinstance(event, CollectionEndEvent)
        if isinstance(event, AliasEvent) or depth > _MAX_NESTING:
            raise UnreadableError(f"its frontmatter uses a YAML alias, or nests more than {_MAX_NESTING} deep")


def _why_not_touch(path: Path, *, hidden_too: bool = True) -> str | None:
    if hidden_too and path.name.startswith("."):
        return "it is hidden"
    try:
        if is_link(path):
            return "it is a link, and links are not followed"
        return None if path.is_dir() or path.is_file() else "it is not a regular file"
    except OSError as error:
        return f"it cannot be read: {error.strerror}"
