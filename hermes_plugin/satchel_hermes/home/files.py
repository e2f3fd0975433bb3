"""Reading files as people save them, and replacing them without a half-written moment."""

import codecs
import json
import os
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from satchel_hermes.errors import SetupError

MAX_SETTINGS_BYTES = 1024 * 1024


def expanded(path: str | Path) -> Path:
    """With `~` and links resolved. Unlike `Path.expanduser`, it does not raise for an unknown user."""
    return Path(os.path.expanduser(path)).resolve()  # noqa: PTH111


def encoding_of(content: bytes) -> str:
    """The codec that the byte-order mark names, which is UTF-8 when there is none."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"


def read_text(path: Path, *, errors: str = "strict", limit: int = MAX_SETTINGS_BYTES) -> str | None:
    """The text of `path` with its line endings as they are, or None if there is no such file."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
        if len(content) > limit:
            raise SetupError(f"{path} is larger than {limit:,} bytes. Check that it is the right file.")
        text = content.decode(encoding_of(content), errors)
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        text = "\0"
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}. Check the file and its permissions.") from error
    if "\0" in text:
        raise SetupError(f"{path} is not UTF-8 text. Save it again as UTF-8.")
    return text


def read_json_object(path: Path) -> dict[str, Any] | None:
    """With its keys in lower case, or None if there is no such file."""
    text = read_text(path)
    if text is None:
        return None
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise SetupError(f"{path} is not valid JSON (line {error.lineno}: {error.msg}). Correct it there.") from None
    except (RecursionError, ValueError):
        document = None
    if not isinstance(document, dict):
        raise SetupError(f"{path} must hold one JSON object of settings. Correct it there.")
    return {key.strip().lower(): value for key, value in document.items()}


def write_atomically(path: Path, content: bytes, mode: int = 0o600) -> None:
    """Replace `path`, or what it links to. The new file is never more open than `mode`."""
    target = path.resolve()
    descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.chmod(mode)
        put_in_place(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def put_in_place(draft: Path, target: Path) -> None:
    once_closed(lambda: draft.replace(target))


def once_closed(change: Callable[[], object]) -> object:
    """Windows refuses to replace or delete a file for as long as a chat, a service or a virus scanner has it open."""
    for _ in range(20):
        with suppress(PermissionError):
            return change()
        time.sleep(0.05)
    return change()


def stamp(path: Path) -> tuple[int, int, int] | None:
    """A value that changes whenever the file does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
