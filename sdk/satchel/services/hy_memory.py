"""The protocol of Hy-Memory's local server."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, get_args

from satchel.errors import InvalidRequestError, NotFoundError, UnavailableError
from satchel.models import Account, Changes, Match, Memory, MemoryType, Origin, Query, Receipt, new_id
from satchel.services import _mapping as mapping
from satchel.services._matching import floor, scored
from satchel.services._records import RecordService, captured
from satchel.services.base import Capability, Flow, Reply, Request, WriteOptions, batches
from satchel.visibility import Visibility

Record = Mapping[str, Any]

_RECALL_FLOOR = 0.4
_SEARCH_FLOOR = 0.1
_ANY_SCORE = -1.0
_MAX_FOUND = 200
# A session id is the one field that every mode keeps and can filter by, so a saved memory's says what it is.
_SAVED = "satchel"
_TYPES = get_args(MemoryType)
_PROFILE = [f"{_SAVED}/preference", f"{_SAVED}/profile", *(f"{_SAVED}/{name}/pinned" for name in _TYPES)]


class HyMemory(RecordService):
    title = "Hy-Memory"
    capabilities = frozenset(
        {Capability.SPACES, Capability.GET, Capability.UPDATE, Capability.DELETE, Capability.PROFILE}
    )
    default_url = "http://127.0.0.1:19527"
    needs_credentials = False
    max_chars = 4_000  # A request is embedded whole, by a model that may take no more than 8,000 tokens.

    _lite: bool | None = None

    @classmethod
    def ids_for(cls, profile: str, beside: Mapping[str, str]) -> dict[str, str]:
        return mapping.user_ids(profile, beside)

    def headers(self) -> dict[str, str]:
        """The server checks none; a key is for a proxy in front of it."""
        return {"Authorization": f"Bearer {self.access.api_key}"} if self.access.api_key else {}

    def check(self) -> Flow[Account]:
        self._user(mapping.owner_space(self.access))
        if (yield Request("GET", "/health")).json()["status"] != "alive":
            raise ValueError("the reply is not a sign of life")
        return Account(version=(yield Request("GET", "/info")).json()["version"])

    def add(self, memory: Memory, write: WriteOptions) -> Flow[str]:
        # Each route's records are searchable in one mode only.
        lite = yield from self._is_lite()
        route, content = ("add", {"text": memory.text}) if lite else ("add_extracted", {"contents": [memory.text]})
        return (yield from self._write(route, content, memory))

    def capture(self, turn: Sequence[Memory], write: WriteOptions) -> Flow[list[Receipt]]:
        new = False
        for batch in batches(mapping.parts(turn, self.max_chars), 50, self.max_chars):
            if not (write.resend and (yield from self._has_turn(batch))):
                yield from self._write("add", {"messages": mapping.messages(batch)}, batch[0])
                new = True
        return captured(turn, new=new)

    def copies(self, memory: Memory) -> Flow[list[Memory]]:
        hits = yield from self._search(memory.text[: self.max_chars], [memory.space], _ANY_SCORE, [_session(memory)])
        # Without a label, the session holds other memories too, and only the text tells this one.
        texts = [part.text.strip() for part in mapping.parts([memory], self.max_chars)]
        hits = [hit for hit in hits if _is_labelled(memory) or any(text in hit["content"] for text in texts)]
        found = yield from self._completed(hits, Query(text="copies", spaces=[memory.space], limit=_MAX_FOUND))
        return [copy for copy in found if _is_labelled(memory) or copy.text.strip() in texts]

    def candidates(self, query: Query) -> Flow[list[Match]]:
        least = floor(query, _RECALL_FLOOR, _SEARCH_FLOOR)
        hits = yield from self._search(query.text, query.spaces, least, most=min(_MAX_FOUND, query.limit * 4))
        return (yield from self._completed(hits, query))

    def profile(self, spaces: Sequence[str]) -> Flow[list[Memory]]:
        query = Query(text="user profile and preferences", spaces=list(spaces), limit=50)
        return [
            *(yield from self._completed((yield from self._search(query.text, spaces, _ANY_SCORE, _PROFILE)), query))
        ]

    def fetch(self, memory_id: str, spaces: Sequence[str]) -> Flow[Memory | None]:
        return self._memory((yield Request("GET", f"/api/v1/memories/{memory_id}")).json(), spaces)

    def update(self, memory_id: str, changes: Changes, spaces: Sequence[str], write: WriteOptions) -> Flow[Memory]:
        memory = yield from self.get(memory_id, spaces)
        changed = memory.model_copy(update=changes.model_dump(exclude_none=True))
        if changed != memory.model_copy(update={"text": changed.text}):
            raise self.cannot("change anything of a memory but its text")
        _succeeded((yield Request("PUT", f"/api/v1/memories/{memory_id}", {"content": changed.text})))
        return changed

    def erase(self, memory: Memory) -> Flow[None]:
        _succeeded((yield Request("DELETE", f"/api/v1/memories/{memory.id}")))

    def _user(self, space: str) -> str:
        return mapping.scoped_id(self.access, space, self.access.user_id or mapping.DEFAULT_USER)

    def _agent(self) -> str:
        return self.access.agent_id or mapping.DEFAULT_AGENT

    def _is_lite(self) -> Flow[bool]:
        """No route tells the mode, so find out once, with a record that says nothing, in a space of its own."""
        if self._lite is None:
            probe = Memory(
                text="Satchel is checking how to store.", space=f"{mapping.owner_space(self.access)}/probe/{new_id()}"
            )
            probe_id = yield from self._write("add_extracted", {"contents": [probe.text]}, probe)
            hits = yield from self._search(probe.text, [probe.space], _ANY_SCORE)
            yield from self.erase(probe.model_copy(update={"id": probe_id}))
            self._lite = not hits
        return self._lite

    def _write(self, route: str, content: Record, memory: Memory) -> Flow[str]:
        scope = {"user_id": self._user(memory.space), "agent_id": self._agent(), "session_id": _session(memory)}
        body = {**content, **scope, "memory_at": memory.said_at.isoformat()}
        return str(_succeeded((yield Request("POST", f"/api/v1/{route}", body, repeatable=False)))["memory_id"])

    def _has_turn(self, batch: Sequence[Memory]) -> Flow[bool]:
        text = "\n".join(f"[{message['role']}]: {message['content']}" for message in mapping.messages(batch))
        hits = yield from self._search(text, [batch[0].space], _ANY_SCORE, [_session(batch[0])])
        return any(hit["content"].split() == text.split() for hit in hits)

    def _search(
        self, text: str, spaces: Sequence[str], least: float, sessions: Sequence[str] = (), most: int = _MAX_FOUND
    ) -> Flow[list[Record]]:
        # The singular `agent_id` would be ignored.
        body = {"query": text, "user_ids": [*map(self._user, spaces)], "agent_ids": [self._agent()]}
        limits = {"limit": most, "min_score": least, **({"session_ids": sessions} if sessions else {})}
        layers = (yield Request("POST", "/api/v1/search", {**body, **limits})).json()["memories"]
        hits = [hit for layer in layers.values() for hit in layer]
        return sorted(hits, key=lambda hit: hit.get("score") or 0, reverse=True)

    def _completed(self, hits: Sequence[Record], query: Query) -> Flow[list[Match]]:
        """Outside lite mode a hit has no session and its text is dressed up, so the record itself is fetched."""
        matches: list[Match] = []
        for hit in hits:
            memory = None
            if "session_id" in hit:
                memory = self._memory(hit, query.spaces)
            elif len(matches) < query.limit:
                with suppress(NotFoundError):
                    memory = yield from self.fetch(hit["memory_id"], query.spaces)
            if memory and Visibility.of(query).admits(memory):
                matches.append(scored(memory, hit.get("score")))
        return matches

    def _memory(self, record: Record, spaces: Sequence[str]) -> Memory | None:
        space = next((space for space in spaces if self._user(space) == record["user_id"]), None)
        if space is None or record["agent_id"] != self._agent():
            return None
        known: dict[str, Any] = {"said_at": mapping.moment(record.get("memory_at") or record.get("gmt_created"))}
        match (record.get("session_id") or "").split("/"):
            case [prefix, name, *rest] if prefix == _SAVED and name in _TYPES:
                known |= {"type": name, "pinned": "pinned" in rest}
            case _ if record.get("layer") == "l1_raw":
                known |= {"type": "episode", "origin": Origin(kind="turn", session=record.get("session_id") or None)}
        return mapping.restore(record["memory_id"], record["content"], space, None, **known)


def _is_labelled(memory: Memory) -> bool:
    """A mirrored entry's label only repeats its text, and a session of its own would keep it out of the profile."""
    return memory.label is not None and memory.origin.kind != "mirror"


def _session(memory: Memory) -> str:
    if mapping.is_turn(memory):
        return memory.origin.session or "default_session"
    pinned = "/pinned" if memory.pinned else ""
    return f"{_SAVED}/{memory.type}{pinned}{f'/{mapping.mark(memory)}' if _is_labelled(memory) else ''}"


def _succeeded(reply: Reply) -> Record:
    """Hy-Memory answers 200 to a write that failed."""
    result: Record = reply.json()
    if result["success"]:
        return result
    if result.get("deleted_count") == 0 and not result.get("error_code"):
        raise NotFoundError("Hy-Memory has no such memory.")
    kind = InvalidRequestError if result.get("error_code") in (400, 413, 422) else UnavailableError
    cause = str(result.get("error_message") or result.get("error_code"))[:200].rstrip(".")
    raise kind(f"Hy-Memory could not write ({cause}). Check its log and the models that it calls.", status=200)
