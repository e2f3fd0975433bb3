"""The one road for every write, whoever makes it: screen, then outbox. Delivery follows in the background."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from satchel import Capability, Memory, UnsupportedError
from satchel.models import Changes
from satchel.validation import validated
from satchel_hermes.engine.holding import Author, hold_reason
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.errors import OutboxError
from satchel_hermes.home.config import Config
from satchel_hermes.screen.screening import screened, screened_changes, screened_memory
from satchel_hermes.state.outbox import Write
from satchel_hermes.state.transaction import State, Transaction

# Turns that the outbox could not take, each with the configuration that it was made under.
Unsaved = deque[tuple[Config, Write]]

_MOST_UNSAVED = 10_000


class Writer:
    def __init__(self, config: LiveConfig, state: State, wake: Callable[[], None]) -> None:
        self._config = config
        self._state = state
        self._wake = wake
        self.unsaved: Unsaved = deque(maxlen=_MOST_UNSAVED)

    def compose(self, text: str, **fields: Any) -> Memory:
        """A valid memory from raw text, or an error that names what is wrong."""
        config = self._config()
        fields.setdefault("said_at", config.now())
        with validated():
            return Memory(text=screened(text, config), **fields)

    def store(self, memories: Iterable[Memory], author: Author, *, replace: bool = False) -> list[Write]:
        """Queue or hold `memories`. They are on disk when this returns."""
        with self._state.transaction() as tx:
            writes = self.stage(tx, memories, author, replace=replace)
        self._wake()
        return writes

    def stage(
        self, tx: Transaction, memories: Iterable[Memory], author: Author, *, replace: bool = False
    ) -> list[Write]:
        """`store`, inside the caller's transaction."""
        config = self._config()
        clean = [screened_memory(memory, config) for memory in memories]
        writes = [
            Write.storing(memory, replace=replace, hold=hold_reason(memory.text, author, config)) for memory in clean
        ]
        tx.outbox.append(config, writes)
        if author != "import":
            tx.recent.add(clean)
        if any(memory.type != "episode" for memory in clean):
            tx.marks.outdate_briefs()
        return writes

    def capture(self, memories: Sequence[Memory], record: Callable[[Transaction], object]) -> None:
        """Queue a turn whose text is screened already. If the disk will not take it, keep it in `unsaved` and raise.

        `record` writes in the same transaction, so that a turn waits for the disk only once.
        """
        config = self._config()
        writes = [Write.storing(memory, vetted=False) for memory in memories]
        try:
            with self._state.transaction() as tx:
                tx.outbox.append(config, writes)
                tx.recent.add(memories)
                record(tx)
        except OutboxError:
            self.unsaved.extend((config, write) for write in writes)
            raise
        finally:
            self._wake()

    def update(self, memory_id: str, space: str, changes: Changes, author: Author) -> Write:
        """Queue or hold a change to a memory."""
        config = self._config()
        if not config.can(Capability.UPDATE):
            raise UnsupportedError(f"{config.service_title} cannot change a memory. Forget it and store it anew.")
        changes = screened_changes(changes, config)
        text = changes.text or ""
        body = changes.model_dump_json(exclude={"text"}, exclude_none=True)
        hold = hold_reason(text, author, config)
        write = Write("update", memory_id, space, text, body, state="held" if hold else "queued", reason=hold)
        with self._state.transaction() as tx:
            tx.outbox.append(config, [write])
            if text:  # Saying the old words again is now news, not a repeat.
                tx.recent.drop(memory_id, space)
            tx.marks.outdate_briefs()
        self._wake()
        return write

    def retract(self, tx: Transaction, memory_id: str, space: str, text: str, *, archive: bool) -> None:
        """Take a memory out of recall, inside the caller's transaction. Some services can only find it by `text`."""
        config = self._config()
        # A service that mints ids tells us the one to delete only if an unanswered store is sent again.
        unanswered = not config.can(Capability.BATCH) and any(write.attempted for write in tx.outbox.about(memory_id))
        if archive:
            tx.outbox.append(config, [Write("update", memory_id, space, body=json.dumps({"status": "archived"}))])
        elif unanswered or not tx.outbox.withdraw(memory_id, space):
            tx.outbox.append(config, [Write("forget", memory_id, space, text)])
        tx.recent.drop(memory_id, space)
        tx.marks.outdate_briefs()
