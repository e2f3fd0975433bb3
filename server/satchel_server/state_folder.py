"""The database of a private service, and the files beside it that say what became of it."""

import json
import os
import shutil
import sqlite3
import time
from contextlib import suppress
from pathlib import Path

from satchel.errors import SatchelError

ACCOUNT_NAME = "private"
SERVING = "is serving on port"  # Logged at every start, by every release.

_LEAST_FREE_BYTES = 1024 * 1024
_LARGE_BYTES = 64 * 1024 * 1024  # Reading this much takes about half a second.


class StateFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / "memory.db"
        self._account = path / "account.json"
        self._checked = path / "checked.json"
        self._log = path / "service.log"

    def account(self) -> dict[str, str]:
        """The `id` and `name` of the account that was last served here, or nothing if they are not on record."""
        try:
            recorded = json.loads(self._account.read_bytes())
            return {"id": str(recorded["id"]), "name": str(recorded["name"])}
        except (OSError, ValueError, LookupError, TypeError):
            return {}

    def record_account(self, account_id: str, name: str) -> None:
        """Note the account outside the database, so that the loss of the database is noticed and can be made good."""
        account = {"id": account_id, "name": name}
        if account != self.account():
            with suppress(OSError):  # On a full disk, the next start does it.
                self._account.write_text(json.dumps(account), encoding="utf-8")

    def loss(self) -> str | None:
        """Whether a database that once was here is "missing" or "empty". This does not read the database."""
        if not self.database.exists():
            return "missing" if self._had_database() else None
        if self.database.stat().st_size == 0:
            return "empty" if self._had_database() else None
        return None

    def fault(self, *, quick: bool = False) -> str | None:
        """Check the database. It is "missing", "empty" or "damaged", or else None.

        With `quick`, only a sample of a large one is read, unless it was found damaged before.
        The verdict is left in a file, and the service takes no writes while that says the database is damaged.
        """
        from satchel_server.store.sqlite.database import damage_marker
        from satchel_server.store.sqlite.integrity import is_whole

        if not self.database.exists() or self.database.stat().st_size == 0:
            return self.loss()
        in_full = not (quick and self.is_large()) or damage_marker(self.database).exists()
        try:
            whole = is_whole(self.database, immutable=self.must_read_in_place(), in_full=in_full)
        except (SatchelError, sqlite3.Error) as error:
            raise SatchelError(f"Cannot check the database {self.database}. {error}") from error
        with suppress(OSError):
            if not whole:
                damage_marker(self.database).touch(mode=0o600)
            elif in_full:
                damage_marker(self.database).unlink(missing_ok=True)
            if in_full and self.is_large():
                record = {"at": time.time(), "file": self.database.stat().st_ino}
                self._checked.write_text(json.dumps(record), encoding="utf-8")
        return None if whole else "damaged"

    def is_large(self) -> bool:
        """Whether reading all of the database takes too long for a person who asks for its status."""
        return self.database.exists() and self.database.stat().st_size > _LARGE_BYTES

    def checked_at(self) -> float | None:
        """When this very file was last read in full, which is recorded only for a large one."""
        try:
            record = json.loads(self._checked.read_bytes())
            return float(record["at"]) if record["file"] == self.database.stat().st_ino else None
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def is_full(self) -> bool:
        return shutil.disk_usage(self.path).free < _LEAST_FREE_BYTES

    def must_read_in_place(self) -> bool:
        """Whether SQLite cannot make the files that it keeps beside an open database, and can do without them."""
        log = self.path / "memory.db-wal"
        if log.exists() and log.stat().st_size:
            return False
        return self.is_full() or not os.access(self.path, os.W_OK)

    def _had_database(self) -> bool:
        # Version 0.1.0 kept no record of the account, but its log shows that it served.
        return self._account.exists() or (self._log.exists() and SERVING.encode() in self._log.read_bytes())
