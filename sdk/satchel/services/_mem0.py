"""What the hosted and self-hosted Mem0 protocols share: scoping, metadata and the shape of a record."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote
from uuid import UUID

from satchel.errors import UnavailableError
from satchel.models import Changes, Match, Memory, Receipt, in_profile
from satchel.services import _mapping as mapping
from satchel.services._matching import scored
from satchel.services._records import RecordService, captured
from satchel.services.base import Capability, Flow, Reply, Request, WriteOptions, batches

Record = Mapping[str, Any]

CAPABILITIES = frozenset(
    {
        Capability.SPACES,
        Capability.LIST,
        Capability.GET,
        Capability.UPDATE,
        Capability.PIN,
        Capability.DELETE,
        Capability.PROFILE,
    }
)
RECALL_FLOOR = 0.3
SEARCH_FLOOR = 0.1


class Mem0Base(RecordService):
    max_chars = 4_000  # A request is embedded whole, and the stock model takes 8,191 tokens in any script.

    @abstractmethod
    def path(self, memory_id: str) -> str: ...

    @abstractmethod
    def post(self, body: dict[str, Any], first: Memory) -> Flow[list[Record]]:
        """Add messages, and return the records made at once."""

    @abstractmethod
    def having(self, space: str, key: str, value: str) -> Flow[list[Memory]]:
        """The memories of `space` with this entry in their metadata."""

    @classmethod
    def ids_for(cls, profile: str, beside: Mapping[str, str]) -> dict[str, str]:
        return mapping.user_ids(profile, beside)

    def send(self, request: Request) -> Flow[Reply]:
        return (yield request)

    def user(self, space: str) -> str:
        return mapping.scoped_id(self.access, space, self.access.user_id or mapping.DEFAULT_USER)

    def agent(self, space: str) -> str:
        return mapping.scoped_id(self.access, space, self.access.agent_id or mapping.DEFAULT_AGENT)

    def check_ids(self) -> None:
        self.user(mapping.owner_space(self.access))
        self.agent(mapping.owner_space(self.access))

    def add(self, memory: Memory, write: WriteOptions) -> Flow[str]:
        records = yield from self.post(self._body([memory], mapping.mark(memory), infer=False), memory)
        if records:
            return str(records[0]["id"])
        return (yield from self.repeated(memory))

    def repeated(self, memory: Memory) -> Flow[str]:
        """The id of the record that made Mem0 drop this one as a repeat."""
        raise UnavailableError("Mem0 accepted the memory but stored nothing. Check its log.", status=200)

    def capture(self, turn: Sequence[Memory], write: WriteOptions) -> Flow[list[Receipt]]:
        new = False
        for number, batch in enumerate(batches(mapping.parts(turn, self.max_chars), 50, self.max_chars)):
            mark = f"{mapping.mark(turn[0])}-{number}"
            if not (write.resend and (yield from self.having(turn[0].space, "satchel_mark", mark))):
                yield from self.post(self._body(batch, mark, infer=True), batch[0])
                new = True
        return captured(turn, new=new)

    def copies(self, memory: Memory) -> Flow[list[Memory]]:
        return self.having(memory.space, "satchel_mark", mapping.mark(memory))

    def fetch(self, memory_id: str, spaces: Sequence[str]) -> Flow[Memory | None]:
        try:
            UUID(memory_id)
        except ValueError:  # Mem0 would answer as if it had failed.
            return None
        reply = yield from self.send(Request("GET", self.path(memory_id)))
        record = reply.json()  # Null, where a self-hosted server has no such id.
        return next(iter(self.memories([record] if record else [], spaces)), None)

    def update(self, memory_id: str, changes: Changes, spaces: Sequence[str], write: WriteOptions) -> Flow[Memory]:
        if changes.status not in (None, "active"):
            raise self.cannot("archive a memory")
        if changes.text and len(changes.text) > self.max_chars:
            raise self.cannot(f"change a memory to more than {self.max_chars} characters. Store it anew")
        memory = yield from self.get(memory_id, spaces)
        record = (yield from self.send(Request("GET", self.path(memory_id)))).json()
        changed = memory.model_copy(update=changes.model_dump(exclude_none=True))
        cleared = dict.fromkeys(self._metadata(memory), "")  # A server may merge metadata rather than replace it.
        metadata = {**(record.get("metadata") or {}), **cleared, **self._metadata(changed)}
        reply = yield from self.send(Request("PUT", self.path(memory_id), {"text": changed.text, "metadata": metadata}))
        reply.json()
        return changed

    def profile(self, spaces: Sequence[str]) -> Flow[list[Memory]]:
        memories = []
        for space in spaces:
            memories += yield from self.having(space, "satchel_profile", "yes")
        return memories

    def memories(self, records: Iterable[Record], spaces: Sequence[str]) -> list[Memory]:
        """Those of `records` that belong to `spaces`."""
        users = {self.user(space): space for space in spaces}
        return [memory for record in records if (memory := _memory(record, users))]

    def matches(self, records: Iterable[Record], spaces: Sequence[str]) -> list[Match]:
        users = {self.user(space): space for space in spaces}
        return [scored(memory, record.get("score")) for record in records if (memory := _memory(record, users))]

    def _body(self, batch: Sequence[Memory], mark: str, *, infer: bool) -> dict[str, Any]:
        first = batch[0]
        if infer:  # What Mem0 extracts is a fact, from either speaker.
            first = first.model_copy(update={"type": "fact", "origin": first.origin.model_copy(update={"role": None})})
        return {
            "messages": mapping.messages(batch),
            "user_id": self.user(first.space),
            "agent_id": self.agent(first.space),
            **({"run_id": quote(first.origin.session, safe=":")} if infer and first.origin.session else {}),
            "metadata": {**self._metadata(first), "satchel_mark": mark},
            "infer": infer,
        }

    def _metadata(self, memory: Memory) -> dict[str, str]:
        profile = {"satchel_profile": "yes"} if in_profile(memory) else {}
        return {**mapping.notes(memory), **profile, "satchel_user": self.user(memory.space)}


def _memory(record: Record, users: Mapping[str, str]) -> Memory | None:
    metadata = record.get("metadata") or {}
    # A fact drawn from the assistant's words can carry only the agent's id, which many users share.
    space = users.get(record.get("user_id") or metadata.get("satchel_user", ""))
    if space is None:
        return None
    status = "superseded" if record.get("replaced_by") else "active"
    said_at = mapping.moment(record.get("created_at"))
    return mapping.restore(record["id"], record["memory"] or "", space, metadata, said_at=said_at, status=status)
