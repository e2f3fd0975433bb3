"""Reading files as people save them, and replacing them without a half-written moment."""

import json
import math
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from satchel_hermes.errors import SetupError

MAX_SETTINGS_BYTES = 1024 * 1024


def expanded(path: str | Path) -> Path:
    """`path` with `~` and links resolved. Unlike `Path.expanduser`, it does not raise for an unknown user."""
    return Path(os.path.expanduser(path)).resolve()  # noqa: PTH111


def decode(content: bytes) -> str | None:
    """The text in `content`, or None unless it is UTF-8 or UTF-16. A guess at another encoding could garble it."""
    from charset_normalizer import from_bytes

    # With no threshold, text is never refused for looking odd, as a file of keys does.
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16"], threshold=math.inf).best()
    return None if match is None else str(match)


def read_bytes(path: Path) -> bytes | None:
    """The content of a small file, or None if there is no such file."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_SETTINGS_BYTES + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}. Check the file and its permissions.") from error
    if len(content) > MAX_SETTINGS_BYTES:
        raise SetupError(f"{path} is larger than {MAX_SETTINGS_BYTES:,} bytes. Check that it is the right file.")
    return content


def read_text(path: Path) -> str | None:
    """The text of a small file with its line endings as they are, or None if there is no such file."""
    content = read_bytes(path)
    if content is None:
        return None
    text = decode(content)
    if text is None or "\0" in text:
        raise not_text(path)
    return text


def not_text(path: Path) -> SetupError:
    return SetupError(f"{path} is not UTF-8 text. Save it again as UTF-8.")


def read_json_object(path: Path) -> dict[str, Any] | None:
    """The file's JSON object with its keys in lower case, or None if there is no such file."""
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


def once_closed(change: Callable[[], object]) -> None:
    """Replace or delete a file, trying for a second. Windows refuses while a chat or a virus scanner has it open."""
    from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_fixed

    retrying = Retrying(
        retry=retry_if_exception_type(PermissionError), stop=stop_after_attempt(21), wait=wait_fixed(0.05), reraise=True
    )
    retrying(change)


def stamp(path: Path) -> tuple[int, int, int] | None:
    """A value that changes whenever the file does."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
