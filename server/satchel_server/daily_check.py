"""Has a private service's database read in full once a day, if it is too large for `status` to read each time."""

import logging
import os
import subprocess
import sys
import time

from satchel_server.state_folder import StateFolder

logger = logging.getLogger(__name__)

_DAY_SECONDS = 86_400
_FIRST_AFTER_SECONDS = 30  # The first recalls of a chat need the disk more.
_AGAIN_AFTER_SECONDS = 120


class DailyCheck:
    """The check runs in a process of its own, which can be ended at any moment. It leaves its verdict in the folder."""

    def __init__(self, folder: StateFolder, first_after: float = _FIRST_AFTER_SECONDS) -> None:
        self._folder = folder
        self._not_before = time.monotonic() + first_after
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start_if_due(self) -> None:
        if self.is_running or time.monotonic() < self._not_before:
            return
        self._not_before = time.monotonic() + _AGAIN_AFTER_SECONDS
        try:
            if self._is_due():
                self._process = self._start()
                self._not_before = time.monotonic() + _DAY_SECONDS  # Even if its verdict cannot be written.
        except OSError as error:
            logger.warning("The daily check of the database did not start: %s", error)

    def stop(self) -> None:
        """End the check, if it is running, and try again later."""
        if self._process and self.is_running:
            self._process.kill()
            self._process.wait()
            self._not_before = time.monotonic() + _AGAIN_AFTER_SECONDS

    def _is_due(self) -> bool:
        checked_at = self._folder.checked_at()
        is_recent = checked_at is not None and 0 <= time.time() - checked_at < _DAY_SECONDS
        return self._folder.is_large() and not is_recent

    def _start(self) -> subprocess.Popen[bytes]:
        command = [sys.executable, "-P", "-m", "satchel_server.repair", str(self._folder.path), "--check"]
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.IDLE_PRIORITY_CLASS
            return subprocess.Popen(command, stdout=subprocess.DEVNULL, creationflags=flags)
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        os.setpriority(os.PRIO_PROCESS, process.pid, 19)
        return process
