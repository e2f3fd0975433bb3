"""What the service holds now."""

import sqlite3
from collections import Counter
from collections.abc import Iterator

from satchel import Capability, Client, Memory, NotFoundError
from satchel.models import MAX_BATCH
from satchel_cli.transfer.items import revision_of
from satchel_hermes.home.config import Config
from satchel_hermes.service.connection import Connection, Deadline

_CALL_SECONDS = 120
_RETRIES = 5
_SINGLE_LOOKUPS = 50


def client_of(connection: Connection) -> Client:
    return connection.client(Deadline(_CALL_SECONDS), retries=_RETRIES)


def everything_in(connection: Connection, space: str, session: str | None = None) -> Iterator[Memory]:
    return client_of(connection).list(spaces=[space], session=session, oldest_first=True, page_size=MAX_BATCH)


def scratch_database() -> sqlite3.Connection:
    """A table too big for memory spills to a private file, which goes when this is closed or the process dies."""
    return sqlite3.connect("")


class Revisions:
    """Looks up the revisions of stored memories: a few one by one, and after that in one pass over their space."""

    def __init__(self, config: Config, connection: Connection, scratch: sqlite3.Connection) -> None:
        self._config = config
        self._connection = connection
        self._scratch = scratch
        self._lookups: Counter[str] = Counter()
        self._listed: set[str] = set()
        scratch.execute("CREATE TABLE stored (space, id, revision, PRIMARY KEY (space, id)) WITHOUT ROWID")

    def of(self, memory_id: str, space: str) -> str | None:
        config = self._config
        self._lookups[space] += 1
        if config.can(Capability.BATCH) and self._lookups[space] <= _SINGLE_LOOKUPS:
            try:
                return revision_of(client_of(self._connection).get(memory_id, spaces=[space]))
            except NotFoundError:
                return None
        if space not in self._listed and config.can(Capability.LIST):
            self._listed.add(space)
            rows = ((space, memory.id, revision_of(memory)) for memory in everything_in(self._connection, space))
            self._scratch.executemany("INSERT OR REPLACE INTO stored VALUES (?, ?, ?)", rows)
        query = "SELECT revision FROM stored WHERE space = ? AND id = ?"
        return next((str(revision) for (revision,) in self._scratch.execute(query, (space, memory_id))), None)
