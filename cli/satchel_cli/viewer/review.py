"""The writes that wait for a person, all that approving one would do, and that person's verdicts."""

from satchel import NotFoundError, SatchelError
from satchel.models import CUE_TAG, SHARED, WORKSPACE, Model
from satchel_cli.viewer.editing import check_text_remains, still_in_file
from satchel_cli.viewer.showing import SAVE_SECONDS, Json
from satchel_cli.viewer.wording import fate, plain
from satchel_hermes.memory import Deadline, HomeMemory, Write
from satchel_hermes.screen.labels import plain_tags

_MOST_SHOWN = 50
_READERS = {SHARED: "everyone who talks to this Hermes", WORKSPACE: "all of your profiles"}


class ShownWrites(Model):
    """The keys of the writes that the page already shows."""

    keys: frozenset[str] = frozenset()


class Verdict(Model):
    """`key` names one write; several may be about the same memory."""

    key: str
    text: str | None = None


class ReviewView:
    def __init__(self, memory: HomeMemory) -> None:
        self._memory = memory

    def waiting(self, known: ShownWrites) -> Json:
        writes, deadline = self._memory.review.waiting(), Deadline(SAVE_SECONDS)
        new = [self._describe(write, deadline) for write in writes[:_MOST_SHOWN] if write.key not in known.keys]
        return {"new": new, "keys": [write.key for write in writes], "total": len(writes)}

    def undelivered(self, _: Model) -> Json:
        """The ids of the memories whose writes left the queue for Review, and not for the service."""
        writes = self._memory.review.waiting()
        return {"ids": [write.memory_id for write in writes if write.state == "refused" or write.stores]}

    def approve(self, verdict: Verdict) -> Json:
        write = self._write_of(verdict)
        check_text_remains(verdict.text, self._memory.config())
        (saved,) = self._memory.review.approve([write], verdict.text, SAVE_SECONDS)
        return fate(saved) | {"elsewhere": still_in_file(self._memory, write.memory_id) if verdict.text else None}

    def reject(self, verdict: Verdict) -> Json:
        write = self._write_of(verdict)
        self._memory.review.reject([write])
        return {"elsewhere": still_in_file(self._memory, write.memory_id)}

    def _describe(self, write: Write, deadline: Deadline) -> Json:
        fields = write.fields()
        replaced = fields.get("supersedes", []) if write.action == "store" else [write.memory_id]
        return self._memory.review.describe(write) | {
            "key": write.key,
            "reason": write.reason and plain(write.reason),
            "replaces": [self._text_of(each, write.space, deadline) for each in replaced],
            "pinned": fields.get("pinned", False),
            "effects": self._effects(write, replaces=bool(replaced)),
            "tags": plain_tags(fields.get("tags", [])),
            "cues": [tag.removeprefix(CUE_TAG) for tag in fields.get("tags", []) if tag.startswith(CUE_TAG)],
            "elsewhere": still_in_file(self._memory, write.memory_id),
        }

    def _text_of(self, memory_id: str, space: str, deadline: Deadline) -> Json:
        try:
            return {"text": self._memory.get(memory_id, [space], deadline).text}
        except NotFoundError:
            return {"missing": "A memory that is no longer there."}
        except SatchelError:
            return {"missing": "A memory that the service cannot show just now.", "retry": True}

    def _effects(self, write: Write, *, replaces: bool) -> list[str]:
        """Everything that approving does, in sentences of our own. None quotes the write."""
        fields, service = write.fields(), self._memory.config().service_title
        effects = [_main_effect(write, replaces=replaces)]
        if fields.get("pinned"):
            effects.append("Pins it, so that Hermes is shown it at the start of every chat.")
        elif "pinned" in fields and write.action == "update":
            effects.append("Unpins it.")
        if fields.get("type") in ("preference", "profile"):
            effects.append(f"Files it as a {fields['type']}, which can open every chat and be followed as your wish.")
        elif "type" in fields and write.action == "update":
            effects.append(f"Files it as {fields['type']}.")
        if "tags" in fields and write.action == "update":
            effects.append("Replaces its tags.")
        if fields.get("status", "active") != "active":
            effects.append(f"Marks it as {fields['status']}, so that it is not recalled.")
        if fields.get("depends_on"):
            effects.append("Brings the memories that it depends on along whenever it is recalled.")
        if write.space in _READERS:
            effects.append(f"Shares it with {_READERS[write.space]}.")
        if write.state == "stranded":
            effects.append(f"Sends it to the account that you use now, at {service}.")
        return effects

    def _write_of(self, verdict: Verdict) -> Write:
        for write in self._memory.review.waiting():
            if write.key == verdict.key:
                return write
        raise NotFoundError("That write is no longer waiting. It has been decided elsewhere.")


def _main_effect(write: Write, *, replaces: bool) -> str:
    if write.action == "forget":
        return "Erases the memory for good."
    if write.action == "store":
        return "Saves it, and stops the old one from being recalled." if replaces else "Saves it as a new memory."
    return "Overwrites the old text." if write.text else "Changes the memory, and keeps its text."
