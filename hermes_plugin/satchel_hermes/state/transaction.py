"""The one way to read and change a home's local state: `with state.transaction() as tx: tx.outbox.append(…)`."""

import logging
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from satchel_hermes.errors import OutboxError
from satchel_hermes.state.callers import Callers
from satchel_hermes.state.contexts import Contexts
from satchel_hermes.state.database import Database
from satchel_hermes.state.health import Health
from satchel_hermes.state.imports import Imports
from satchel_hermes.state.marks import Marks
from satchel_hermes.state.mirrored import MirroredEntries
from satchel_hermes.state.outbox import Outbox
from satchel_hermes.state.recent import Recent
from satchel_hermes.state.routes import Routes
from satchel_hermes.state.sessions import Sessions
from satchel_hermes.state.sources import Sources
from satchel_hermes.state.turns import Turns

if TYPE_CHECKING:
    from satchel_hermes.state.distilling import Undistilled

logger = logging.getLogger(__name__)


class Transaction:
    """Every kind of record in `outbox.db`, over one connection."""

    def __init__(self, begin: Callable[[], sqlite3.Connection]) -> None:
        self.dropped = False  # Set when a best-effort transaction could not be written.
        self._begin = begin
        self._begun: sqlite3.Connection | None = None

    @property
    def callers(self) -> Callers:
        return Callers(self._connection())

    @property
    def contexts(self) -> Contexts:
        return Contexts(self._connection())

    @property
    def health(self) -> Health:
        return Health(self._connection())

    @property
    def imports(self) -> Imports:
        return Imports(self._connection())

    @property
    def marks(self) -> Marks:
        return Marks(self._connection())

    @property
    def mirrored(self) -> MirroredEntries:
        return MirroredEntries(self._connection())

    @property
    def outbox(self) -> Outbox:
        return Outbox(self._connection())

    @property
    def recent(self) -> Recent:
        return Recent(self._connection())

    @property
    def routes(self) -> Routes:
        return Routes(self._connection())

    @property
    def sessions(self) -> Sessions:
        return Sessions(self._connection())

    @property
    def sources(self) -> Sources:
        return Sources(self._connection())

    @property
    def turns(self) -> Turns:
        return Turns(self._connection())

    @property
    def undistilled(self) -> "Undistilled":
        from satchel_hermes.state.distilling import Undistilled  # Most homes never need it.

        return Undistilled(self._connection())

    def _connection(self) -> sqlite3.Connection:
        if self._begun is None:
            self._begun = self._begin()
        return self._begun


class State:
    """Opens transactions on a home's `outbox.db`. A failure of the file or the disk is an OutboxError."""

    def __init__(self, folder: Path) -> None:
        self.database = Database(folder)

    @contextmanager
    def transaction(self, *, patient: bool = True) -> Iterator[Transaction]:
        """Write changes that are on disk when the block ends. Unless `patient`, hardly wait for another writer."""
        with self.database.writing(patient=patient) as connection:
            yield Transaction(lambda: connection)

    @contextmanager
    def read_only(self) -> Iterator[Transaction]:
        """Read one snapshot of the state. This waits for no writer, and keeps no change."""
        with self.database.reading() as connection:
            yield Transaction(lambda: connection)

    @contextmanager
    def best_effort(self) -> Iterator[Transaction]:
        """Write bookkeeping that no turn should wait for. It is not flushed, and a failure just ends the block."""
        stack = ExitStack()
        # It begins at its first use, so that a failure to begin is also raised inside the block.
        transaction = Transaction(lambda: stack.enter_context(self.database.writing_unflushed()))
        try:
            with stack:
                yield transaction
        except OutboxError as error:
            logger.debug("Bookkeeping was dropped: %s", error)
            transaction.dropped = True
