"""The folders in which `satchel edit` hands a memory to an editor.

One stays behind if its text is refused or the terminal is closed, so it is named after its memory and goes with it.
"""

import shutil
import tempfile
from collections.abc import Collection
from pathlib import Path

from satchel_hermes.home.config import digest
from satchel_hermes.home.paths import Home


def new_folder(home: Home, memory_id: str, space: str) -> Path:
    """An empty folder for a draft, and for the backups that editors make beside it."""
    home.state.mkdir(mode=0o700, exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=_prefix(memory_id, space), dir=home.state))


def discard(home: Home, ids: Collection[str], space: str) -> None:
    """Delete any drafts of these memories."""
    for folder in home.state.glob("editing-*"):
        if any(folder.name.startswith(_prefix(memory_id, space)) for memory_id in ids):
            shutil.rmtree(folder, ignore_errors=True)  # An editor that holds it open must not stop an erasure.


def _prefix(memory_id: str, space: str) -> str:
    return f"editing-{digest(memory_id, space)}-"
