"""Changing a memory, without overwriting a change that the page has not seen."""

import threading
from collections.abc import Sequence

from satchel import Capability, InvalidRequestError, Memory, NotFoundError, Origin
from satchel.models import Changes, Model
from satchel_cli.viewer.showing import SAVE_SECONDS, Json, shown
from satchel_cli.viewer.spaces import Spaces
from satchel_cli.viewer.wording import fate
from satchel_hermes.home.config import Config
from satchel_hermes.memory import Deadline, HomeMemory
from satchel_hermes.screen.labels import plain_tags
from satchel_hermes.screen.screening import screened, screened_changes


class MemoryEdit(Model):
    """`seen` is the memory as the page had it when the edit began. The tags in `changes` are only the labels."""

    seen: Memory
    changes: Changes


class Editing:
    def __init__(self, memory: HomeMemory, spaces: Spaces) -> None:
        self._memory = memory
        self._spaces = spaces
        self._saving = threading.Lock()  # Two tabs must not both find a memory unchanged.
        self._queued: dict[tuple[str, str], Memory] = {}  # The outbox has only the changes, and not the rest.

    def change(self, change: MemoryEdit) -> Json:
        """Correct a memory in place, or replace its text where the service cannot do that."""
        config = self._memory.config()
        check_text_remains(change.changes.text, config)
        changes = screened_changes(change.changes, config)
        with self._saving:
            current = self._current(change.seen)
            if _is_conflict(change.seen, current, changes):
                return {"conflict": shown(current)}
            if changes.tags is not None:
                # Dismissals and cues are tags too, which the page neither shows nor sends back.
                hidden_tags = [tag for tag in current.tags if tag not in plain_tags(current.tags)]
                changes = Changes(**dict(changes) | {"tags": [*changes.tags, *hidden_tags]})
            fields = changes.model_dump(exclude_none=True)
            if config.can(Capability.UPDATE) or fields.keys() != {"text"}:
                saved = self._memory.correct(current.id, current.space, changes, SAVE_SECONDS)
            else:
                saved = self._memory.update(current, fields["text"], Origin(kind="cli"), "person", SAVE_SECONDS)
            if saved.state == "queued":
                self._queued[current.id, current.space] = current
        changed = current.model_copy(update=fields | {"id": saved.id})
        return fate(saved) | {
            "memory": shown(changed) | {"queued": saved.state == "queued"},
            "redacted": changes.text != change.changes.text,
            "elsewhere": still_in_file(self._memory, current.id) if changes.text else None,
        }

    def queued(self, spaces: Sequence[str]) -> list[Memory]:
        """The stored memories whose changes wait in the outbox, for when the service cannot be asked."""
        queued = self._memory.reader.queued(spaces)
        with self._saving:
            for key in [key for key in self._queued if key[1] in spaces and key[0] not in queued.changes]:
                del self._queued[key]
            known = [memory for memory in self._queued.values() if memory.space in spaces]
        changed = [*self._memory.reader.queued_edits(spaces), *queued.amend(known)]
        listed_anyway = {*queued.memories, *(old for new in queued.memories.values() for old in new.supersedes)}
        return list({memory.id: memory for memory in changed if memory.id not in listed_anyway}.values())

    def _current(self, seen: Memory) -> Memory:
        """The memory as it is now. While the service is down, that is the page's, with what has been queued since."""
        spaces = self._spaces.only(seen.space)
        found = self._memory.forget.preview_ids([seen.id], spaces, Deadline(SAVE_SECONDS)).memories
        amended = self._memory.reader.queued(spaces).amend(found or [seen])
        if not amended:
            raise NotFoundError("That memory has been forgotten.")
        return amended[0]


def check_text_remains(text: str | None, config: Config) -> None:
    """Raise InvalidRequestError if screening would leave nothing of a new text."""
    if text is not None and not screened(text, config).strip():
        raise InvalidRequestError(
            "Nothing would be left of that text, since what is in `<private>` tags is never kept. "
            "Write something else, or cancel."
        )


def still_in_file(memory: HomeMemory, memory_id: str) -> str | None:
    """A sentence for the copy of a built-in entry, if Hermes's file still has the original."""
    path = memory.mirror.file_with_original(memory_id)
    if path is None:
        return None
    return f"Hermes’s own file still has the original text, and shows it in every chat. Change it in `{path}`."


def _is_conflict(seen: Memory, current: Memory, changes: Changes) -> bool:
    """Whether a field that is being changed has meanwhile been changed to something else."""
    versions = [
        (seen.text, current.text, changes.text),
        (seen.type, current.type, changes.type),
        (plain_tags(seen.tags), plain_tags(current.tags), changes.tags),
    ]
    return any(new is not None and now not in (before, new) for before, now, new in versions)
