"""The list of an export's files, each with its SHA-256."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

from satchel import SatchelError
from satchel_cli.transfer import documents
from satchel_cli.transfer.reading import UnreadableError, decode, read_bytes

NAME = "satchel-export.json"

Hashes = dict[str, str]


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def matches(content: bytes, expected: object) -> bool:
    """A checkout or an editor that changed only the line breaks or the encoding has changed nothing."""
    expected = str(expected).lower()
    with suppress(UnreadableError):
        return sha256(content) == expected or sha256(decode(content).encode("utf-8")) == expected
    return False


def read_object(path: Path) -> dict[str, object]:
    try:
        value = json.loads(decode(read_bytes(path)))
    except (ValueError, RecursionError) as error:
        raise UnreadableError("it is not valid JSON") from error
    if not isinstance(value, dict):
        raise UnreadableError("it is not a JSON object")
    return value


def read(folder: Path) -> Hashes | None:
    path = folder / NAME
    if not path.exists():
        return None
    try:
        manifest = read_object(path)
        documents.check_version(manifest.get("version"), str(folder))
        files = manifest.get("files")
        # An export removes the files named here, so no name may lead out of the folder.
        if not isinstance(files, dict) or not all(map(documents.PATH.fullmatch, files)):
            raise UnreadableError("its `files` are not those of an export")
    except UnreadableError as error:
        raise SatchelError(f"Cannot use {path}: {error}. Restore it, or delete it to go on without it.") from error
    return {name: str(value) for name, value in files.items()}


def render(files: Hashes) -> bytes:
    return (json.dumps({"version": documents.VERSION, "files": dict(sorted(files.items()))}, indent=2) + "\n").encode()
