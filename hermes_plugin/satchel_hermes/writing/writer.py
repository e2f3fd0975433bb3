"""The one road for every write, whoever makes it: screen, then outbox. Delivery follows in the background."""

import json
import sqlite3
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from satchel import Capability, Memory, UnsupportedError
from satchel.models import Changes
from satchel.validation import validated
from satchel_hermes.errors import OutboxError
from satchel_hermes.home.config import Config
from satchel_hermes.screen.defuse import storable
from satchel_hermes.screen.injection import suspicion
from satchel_hermes.state.database import Database, outdate_profiles
from satchel_hermes.state.outbox import Outbox, Write
from satchel_hermes.state.recent import Recent

# Who stands behind a write decides whether it waits for review.
Author = Literal["person", "conversation", "import", "agent", "unknown", "model"]

_ALWAYS_HELD: dict[Author, str] = {
    "unknown": "Nobody was seen writing it, and other people use this profile.",
    "model": "A model proposed it.",
}
_MOST_UNSAVED = 10_000


class Writer:
    def __init__(self, config: Callable[[], Config], database: Database, wake: Callable[[], None]) -> None:
        self._config = config
        self._database = database
        self._wake = wake
        # Turns that the outbox could not take, with the settings that they were made under.
        self.unsaved: deque[tuple[Config, Write]] = deque(maxlen=_MOST_UNSAVED)

    def screened(self, text: str) -> str:
        return self._config().redact(storable(text))

    def compose(self, text: str, **fields: Any) -> Memory:
        """A valid memory from raw text, or an error that names what is wrong."""
        with validated():
            return Memory(text=self.screened(text), **fields)

    def store(self, memories: Iterable[Memory], author: Author, *, replace: bool = False) -> list[Write]:
        """Queue or hold `memories`. They are on disk when this returns."""
        with self._database.transaction() as connection:
            writes = self.stage(connection, memories, author, replace=replace)
        self._wake()
        return writes

    def stage(
        self, connection: sqlite3.Connection, memories: Iterable[Memory], author: Author, *, replace: bool = False
    ) -> list[Write]:
        """`store`, inside the caller's transaction."""
        config = self._config()
        screened = [self.screened_memory(memory) for memory in memories]
        writes = [Write.storing(m, replace=replace, hold=hold_reason(m.text, author, config)) for m in screened]
        Outbox.append(connection, config, writes)
        if author != "import":
            Recent.add(connection, screened)
        if any(memory.type != "episode" for memory in screened):
            outdate_profiles(connection)
        return writes

    def capture(self, memories: Sequence[Memory]) -> None:
        """Queue a turn made of `screened` text. If the disk will not take it, keep it in memory and raise."""
        config = self._config()
        writes = [Write.storing(memory, vetted=False) for memory in memories]
        try:
            with self._database.transaction() as connection:
                Outbox.append(connection, config, writes)
                Recent.add(connection, memories)
        except OutboxError:
            self.unsaved.extend((config, write) for write in writes)
            raise
        finally:
            self._wake()

    def update(self, memory_id: str, space: str, author: Author, **fields: Any) -> Write:
        config = self._config()
        if not config.can(Capability.UPDATE):
            raise UnsupportedError(f"{config.service_title} cannot change a memory. Forget it and store it anew.")
        text = self.screened(fields.pop("text")) if "text" in fields else None
        with validated():
            changes = Changes(text=text, **fields)
        if changes.tags:
            changes = changes.model_copy(update={"tags": [*map(self.screened, changes.tags)]})
        hold = hold_reason(text or "", author, config)
        body = changes.model_dump_json(exclude={"text"}, exclude_none=True)
        write = Write("update", memory_id, space, text or "", body, "held" if hold else "queued", hold)
        with self._database.transaction() as connection:
            Outbox.append(connection, config, [write])
            outdate_profiles(connection)
        self._wake()
        return write

    def retract(self, connection: sqlite3.Connection, memory_id: str, space: str, text: str, *, archive: bool) -> None:
        """Take a memory out of recall, inside the caller's transaction. Some services can only find it by `text`."""
        if archive:
            write = Write("update", memory_id, space, body=json.dumps({"status": "archived"}))
        else:
            write = Write("forget", memory_id, space, text)
        config = self._config()
        # A service that mints ids tells us the one to delete only if an unanswered store is sent again.
        unanswered = not config.can(Capability.BATCH) and any(
            w.attempted for w in Outbox(self._database).about(memory_id)
        )
        if archive or unanswered or not Outbox.withdraw(connection, memory_id, space):
            Outbox.append(connection, config, [write])
        Recent.drop(connection, memory_id, space)
        outdate_profiles(connection)

    def screened_memory(self, memory: Memory) -> Memory:
        fields = {"text": self.screened(memory.text), "tags": [*map(self.screened, memory.tags)]}
        if fields == {"text": memory.text, "tags": memory.tags}:
            return memory
        with validated():
            return Memory(**dict(memory) | fields)


def late_hold_reason(write: Write, config: Config) -> str | None:
    return None if write.vetted else hold_reason(write.text, "conversation", config)


def hold_reason(text: str, author: Author, config: Config) -> str | None:
    review = config.settings.review
    if author == "person" or (review == "off" and author != "model"):
        return None
    if author == "agent" and review == "all":
        return "The agent wrote it, and `review` is `all`."
    if author in _ALWAYS_HELD:
        return _ALWAYS_HELD[author]
    reason = suspicion(text)
    return reason and f"It looks like prompt injection: {reason.rstrip('.')}."
