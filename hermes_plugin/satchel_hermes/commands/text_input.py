"""The text of a memory, from the command line, standard input or the user's editor."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from satchel import Memory, SatchelError
from satchel.models import MAX_TEXT
from satchel_hermes.errors import UsageError
from satchel_hermes.home import drafts
from satchel_hermes.home.files import decode
from satchel_hermes.home.paths import Home
from satchel_hermes.terminal.output import is_interactive

_MOST_BYTES = 4 * (MAX_TEXT + 1)  # Enough to tell that a text is too long, at four bytes to a character.
_USUAL_EDITORS = ("notepad",) if sys.platform == "win32" else ("editor", "nano", "vi")


def given(words: Sequence[str]) -> str:
    """The words as one text, or what is on standard input if they are `-`."""
    if list(words) == ["-"]:
        content = sys.stdin.buffer.read(_MOST_BYTES) if sys.stdin else b""
        return _checked(_decoded(content))
    return _checked(" ".join(words))


def edited(memory: Memory, home: Home) -> str:
    """The memory's text as the user leaves it in an editor. The draft is deleted unless it is refused."""
    editor = _editor()
    folder = drafts.new_folder(home, memory.id, memory.space)
    draft = folder / "memory.txt"
    is_refused = False
    try:
        draft.write_text(f"{memory.text}\n", encoding="utf-8")
        _run(editor, draft)
        if not draft.exists():
            raise UsageError("The draft was deleted, or its memory forgotten, so nothing was changed.")
        content = draft.read_bytes()
        if not content.strip():
            raise UsageError("The text is empty, so nothing was changed. `satchel forget --id` erases a memory.")
        try:
            return _checked(_decoded(content))
        except UsageError as error:
            is_refused = True
            raise UsageError(f"{error} Your text is in {draft}.") from None
    finally:
        if not is_refused and folder.exists():
            shutil.rmtree(folder)


def _editor() -> str:
    editor = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    if not editor and is_interactive():
        editor = next(filter(shutil.which, _USUAL_EDITORS), "")
    if not editor:
        raise UsageError("Give the new text, or - to read it from standard input, or set EDITOR.")
    return editor


def _run(editor: str, draft: Path) -> None:
    # As in git, the setting is a shell command, such as `code --wait`.
    path = f'"{draft}"' if sys.platform == "win32" else shlex.quote(str(draft))
    if status := subprocess.call(f"{editor} {path}", shell=True):
        raise SatchelError(f"The editor `{editor}` ended with status {status}, so nothing was changed. Check EDITOR.")


def _decoded(content: bytes) -> str:
    text = decode(content)
    if text is None:
        raise UsageError(f"Give UTF-8 text of at most {MAX_TEXT:,} characters. Nothing was stored.")
    return text.replace("\r\n", "\n")


def _checked(text: str) -> str:
    text = text.strip()
    if not text:
        raise UsageError("The text is empty, so nothing was saved. Give a word or more.")
    if len(text) > MAX_TEXT:
        raise UsageError(f"Give at most {MAX_TEXT:,} characters. `satchel import` takes longer files.")
    return text
