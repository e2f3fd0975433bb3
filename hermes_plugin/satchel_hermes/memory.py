"""The one door to a home's memory. Hooks, tools, commands, the viewer, MCP and import all come in here."""

from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

from satchel import Capability, Memory, Origin, SatchelError
from satchel.models import Changes
from satchel_hermes.engine import many_spaces
from satchel_hermes.engine.access import SpaceAccess
from satchel_hermes.engine.availability import Availability
from satchel_hermes.engine.background import Round, Tasks
from satchel_hermes.engine.brief import BriefCache
from satchel_hermes.engine.capture import Capture
from satchel_hermes.engine.contexts import ChatContexts
from satchel_hermes.engine.delivery import Delivery
from satchel_hermes.engine.guard import Guard
from satchel_hermes.engine.holding import Author
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.mirror import Mirror
from satchel_hermes.engine.reader import Found, Listed, Reader
from satchel_hermes.engine.recall import Conversation, Recall, RecallResult
from satchel_hermes.engine.review import Review
from satchel_hermes.engine.saving import Saved, Saving
from satchel_hermes.engine.undo import Undo
from satchel_hermes.engine.worker import Worker, plain_thread
from satchel_hermes.engine.writer import Writer
from satchel_hermes.home.paths import Home
from satchel_hermes.screen.screening import screened_query
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.state.imports import Imported
from satchel_hermes.state.outbox import Write
from satchel_hermes.state.pause import INDEFINITELY, Pause
from satchel_hermes.state.transaction import State

if TYPE_CHECKING:
    from satchel_hermes.engine.about import About
    from satchel_hermes.engine.browsing import Browsing, InChat
    from satchel_hermes.engine.chats import Chats
    from satchel_hermes.engine.distilling.background import Background
    from satchel_hermes.engine.distilling.earlier import DistillingPlan, Earlier
    from satchel_hermes.engine.distilling.jobs import JobRunner
    from satchel_hermes.engine.distilling.model import Ask, LentModelError, ModelReply
    from satchel_hermes.engine.forgetting.criteria import Selection
    from satchel_hermes.engine.forgetting.forget import Forgetting
    from satchel_hermes.engine.forgetting.previewing import Preview
    from satchel_hermes.engine.ids import Ids, leaves_no_doubt, only_match, shortened_among
    from satchel_hermes.engine.near_misses import NearMissFinder
    from satchel_hermes.engine.repair import Repair
    from satchel_hermes.engine.scanning import Scanning
    from satchel_hermes.engine.status import PluginCheck, Report, Status
    from satchel_hermes.engine.transfer import Incoming, Transfer

# The ways in import nothing from `engine/` or `state/`. What they have to name, they take from here.
__all__ = [
    "INDEFINITELY",
    "Ask",
    "Author",
    "ChatContexts",
    "Conversation",
    "Deadline",
    "Delivery",
    "DistillingPlan",
    "Guard",
    "HomeMemory",
    "Imported",
    "InChat",
    "Incoming",
    "JobRunner",
    "LentModelError",
    "Listed",
    "LiveConfig",
    "Mirror",
    "ModelReply",
    "Pause",
    "PluginCheck",
    "Preview",
    "RecallResult",
    "Report",
    "Review",
    "Saved",
    "Selection",
    "SpaceAccess",
    "Transfer",
    "Undo",
    "Write",
    "close_databases",
    "leaves_no_doubt",
    "memory_for",
    "only_match",
    "plain_thread",
    "shortened_among",
]
# The names that no turn needs, with their modules in `engine/`. Importing them later keeps the plugin quick to load.
_IMPORTED_ON_USE = {
    "InChat": "browsing",
    "Ask": "distilling.model",
    "Incoming": "transfer",
    "JobRunner": "distilling.jobs",
    "LentModelError": "distilling.model",
    "ModelReply": "distilling.model",
    "DistillingPlan": "distilling.earlier",
    "PluginCheck": "status",
    "Preview": "forgetting.previewing",
    "Report": "status",
    "Selection": "forgetting.criteria",
    "Transfer": "transfer",
    "leaves_no_doubt": "ids",
    "only_match": "ids",
    "shortened_among": "ids",
}


class HomeMemory:
    """Wires the parts of one home together. Its chats and commands share one of these within a process.

    A job of one step is a method. A job of several is a part: `recall`, `capture`, `forget`, `review` and `status`.
    """

    def __init__(self, home: Home) -> None:
        self.home = home
        self.state = state = State(home.state)
        self.config = config = LiveConfig(home, state)
        self.pause = Pause(home.state)
        self.connection = connection = Connection(config, state)
        self.guard = Guard(home, state, connection.explain)
        self.worker = Worker(lambda: self._round.run(), self.release)
        tasks = Tasks(self.worker, self.guard)

        self.writer = Writer(config, state, self.worker.wake)
        self.delivery = Delivery(config, state, connection, self.writer.unsaved)
        self.mirror = Mirror(config, state, self.writer, self.pause)
        self._saving = Saving(config, state, self.writer, self.worker)
        self._round: Round = Round(state, self.mirror, self.delivery, self.guard, self.worker)

        self.access = SpaceAccess(config, state, connection)
        self.reader = Reader(config, state, connection)
        self.contexts = ChatContexts(config, state)
        self.briefs = BriefCache(config, state, self.reader, tasks)
        self._availability = Availability(config, connection, self.worker, tasks)

        self.recall = Recall(config, self.reader, self.briefs, self.contexts, self._availability, tasks)
        self.capture = Capture(config, state, self.writer)
        self.undo = Undo(config, state, self.writer, self.worker)
        self.review = Review(config, state, self.writer, self._saving)

    # No turn needs these parts, so each is imported and built at its first use.

    @cached_property
    def about(self) -> "About":
        from satchel_hermes.engine.about import About

        return About(self.config, self.connection, self.reader, self._saving)

    @cached_property
    def browse(self) -> "Browsing":
        from satchel_hermes.engine.browsing import Browsing

        return Browsing(self.reader)

    @cached_property
    def ids(self) -> "Ids":
        from satchel_hermes.engine.ids import Ids

        return Ids(self.config, self.state, self.connection, self.reader)

    @cached_property
    def distilling(self) -> "JobRunner":
        from satchel_hermes.engine.distilling.jobs import JobRunner

        return JobRunner(self.config, self.state, self.connection, self.delivery)

    @cached_property
    def distilling_thread(self) -> "Background":
        from satchel_hermes.engine.distilling.background import Background

        return Background(self.config, self.distilling, self.pause, self.guard, self.worker, self.explain)

    @cached_property
    def earlier_chats(self) -> "Earlier":
        from satchel_hermes.engine.distilling.earlier import Earlier

        return Earlier(self.config, self.state, self.connection)

    @cached_property
    def forget(self) -> "Forgetting":
        from satchel_hermes.engine.forgetting.erasing import Erasing
        from satchel_hermes.engine.forgetting.forget import Forgetting
        from satchel_hermes.engine.forgetting.previewing import Previewing

        previewing = Previewing(self.config, self.state, self.connection, self.reader)
        erasing = Erasing(self.config, self.state, self.connection, self.delivery)
        return Forgetting(self.config, self.state, self.mirror, previewing, erasing)

    @cached_property
    def chats(self) -> "Chats":
        from satchel_hermes.engine.chats import Chats

        return Chats(self.config, self.reader)

    @cached_property
    def scan(self) -> "Scanning":
        from satchel_hermes.engine.scanning import Scanning

        return Scanning(self.config, self.connection, self.reader)

    @cached_property
    def near_misses(self) -> "NearMissFinder":
        from satchel_hermes.engine.near_misses import NearMissFinder

        return NearMissFinder(self.connection, self.reader)

    @cached_property
    def status(self) -> "Status":
        from satchel_hermes.engine.status import Status

        return Status(self.config, self.state, self.connection, self._availability, self.pause, self.recall)

    @cached_property
    def repair(self) -> "Repair":
        from satchel_hermes.engine.repair import Repair

        return Repair(self.home, self.state)

    @cached_property
    def transfer(self) -> "Transfer":
        from satchel_hermes.engine.transfer import Transfer

        return Transfer(self.config, self.state, self.writer)

    def search(self, text: str, deadline: Deadline, *, spaces: Sequence[str], **fields: Any) -> Found:
        """The best matches for `text`, in one chat if `fields` has a `session`. The others are those of a `Query`."""
        fields = {"now": self.config().now(), **fields, "text": screened_query(text, self.config())}
        if session := fields.pop("session", None):
            from satchel_hermes.engine import chat_search

            return chat_search.search(self.reader, self.config(), session, spaces, deadline, **fields)
        return many_spaces.search(self.reader, spaces, deadline, **fields)

    def brief(self, spaces: Sequence[str], deadline: Deadline) -> list[Memory]:
        """The pinned memories and preferences, as the service has them now."""
        return many_spaces.brief(self.reader, spaces, deadline)

    def list(self, deadline: Deadline, *, spaces: Sequence[str], cursor: str | None = None, **fields: Any) -> Listed:
        """One page of memories, newest first. `fields` are those of a `Listing`."""
        return many_spaces.page(self.reader, spaces, cursor, deadline, **fields)

    def get(self, memory_id: str, spaces: Sequence[str], deadline: Deadline) -> Memory:
        return many_spaces.get(self.reader, memory_id, spaces, deadline)

    def in_chat(self, memory_id: str, spaces: Sequence[str], each_side: int, deadline: Deadline) -> "InChat":
        """A message among its neighbours in its chat. It is alone if it has no chat, or the service cannot list."""
        from satchel_hermes.engine.browsing import InChat

        memory = self.get(memory_id, spaces, deadline)
        return self.browse.around(memory, each_side, deadline) if self.config().can(Capability.LIST) else InChat(memory)

    def store(self, text: str, author: Author, seconds: float, **fields: Any) -> Saved:
        """Save a new memory, and wait up to `seconds` for its delivery. `fields` are those of a `Memory`."""
        return self._saving.store(text, author, seconds, **fields)

    def update(self, old: Memory, text: str, origin: Origin, author: Author, seconds: float) -> Saved:
        """Replace a memory that has changed. A service that keeps history keeps the old one as superseded."""
        return self._saving.supersede(old, text, origin, author, seconds)

    def correct(self, memory_id: str, space: str, changes: Changes, seconds: float) -> Saved:
        """Make a person's change in place, so that what was wrong does not stay as history."""
        return self._saving.correct(memory_id, space, changes, seconds)

    def explain(self, error: SatchelError) -> str:
        """The error as it may be shown to the owner."""
        return self.connection.explain(error)

    def release(self) -> None:
        """Close the sockets and files that are not in use. They open again when they are needed."""
        self.connection.release()
        self.state.database.close_idle()


_memories: dict[Home, HomeMemory] = {}


def memory_for(home: Home) -> HomeMemory:
    return _memories.get(home) or _memories.setdefault(home, HomeMemory(home))


def close_databases() -> None:
    """Close every idle database.

    Python's exit may not, and a log left behind would be played onto a file that `hermes import` restores.
    """
    for memory in list(_memories.values()):
        memory.state.database.close_idle()


def __getattr__(name: str) -> object:
    if name not in _IMPORTED_ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"satchel_hermes.engine.{_IMPORTED_ON_USE[name]}"), name)
