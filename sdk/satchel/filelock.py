"""A lock between processes that the system gives up when its holder dies."""

import os
import sys
import time
from pathlib import Path

if sys.platform == "win32":
    import msvcrt
    import secrets
    from contextlib import suppress

    _RANGE = 2**29  # Its start and its length. Far past the end of the file, it keeps no backup from reading that.

    def _lock(descriptor: int, shared: bool) -> None:
        """These locks are never shared. So a holder takes the whole range, and each sharer a byte of its own."""
        os.lseek(descriptor, _RANGE + (secrets.randbelow(_RANGE) if shared else 0), os.SEEK_SET)
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1 if shared else _RANGE)

    def _unlock(descriptor: int) -> None:
        """Closing the file releases its locks too, but only when Windows gets round to it."""
        holds_all = os.lseek(descriptor, 0, os.SEEK_CUR) == _RANGE
        with suppress(OSError):
            msvcrt.locking(descriptor, msvcrt.LK_UNLCK, _RANGE if holds_all else 1)

else:
    import fcntl

    def _lock(descriptor: int, shared: bool) -> None:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)

    def _unlock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)


class FileLock:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._descriptor: int | None = None

    def acquire(self, timeout: float = 0, *, shared: bool = False) -> bool:
        ends = time.monotonic() + timeout
        access = os.O_RDONLY if shared else os.O_RDWR  # So that `is_held` works in a read-only folder.
        descriptor = os.open(self._path, access | os.O_CREAT, 0o600)
        while True:
            try:
                _lock(descriptor, shared)
            except (BlockingIOError, PermissionError):
                if time.monotonic() >= ends:
                    os.close(descriptor)
                    return False
                time.sleep(0.01)
            else:
                self._descriptor = descriptor
                return True

    def release(self) -> None:
        if self._descriptor is not None:
            _unlock(self._descriptor)
            os.close(self._descriptor)
            self._descriptor = None

    def is_held(self) -> bool:
        """Whether anyone holds the lock. Looking takes it for an instant, so a would-be holder needs a timeout."""
        probe = FileLock(self._path)
        free = not self._path.exists() or probe.acquire(shared=True)
        probe.release()
        return not free
