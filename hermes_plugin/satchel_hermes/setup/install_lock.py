"""Makes installs take turns. Two at once would each write a key of their own, and undo each other's work."""

import math
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from satchel.filelock import FileLock
from satchel_hermes.home.config import digest
from satchel_hermes.home.paths import Home
from satchel_hermes.terminal.output import tell


@contextmanager
def install_lock(home: Home) -> Iterator[None]:
    """Wait for any other install or uninstall in this home, or in a profile that could share its service."""
    # It lies outside the home, which may not exist yet, and which a failed install leaves exactly as it was.
    name = digest(str(Path.home()), str(home.root))
    lock = FileLock(Path(tempfile.gettempdir()) / f"satchel-install-{name}.lock")
    if not lock.acquire():
        tell("Waiting for another install of Satchel to finish.")
        lock.acquire(math.inf)
    try:
        yield
    finally:
        lock.release()
