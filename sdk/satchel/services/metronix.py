"""The protocol of a Metronix server."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from satchel import errors
from satchel.models import SHARED, WORKSPACE, Account, Match, Memory, Query, Receipt
from satchel.services import _mapping as mapping
from satchel.services import _metronix_records as records
from satchel.services._login import LoginService, credential
from satchel.services._matching import by_rank, floor, scored
from satchel.services._metronix_records import Record
from satchel.services._records import RecordService
from satchel.services.base import Access, Capability, Flow, Reply, Request, WriteOptions
from satchel.subject import Subject
from satchel.text import keywords
from satchel.visibility import Visibility

_API = "/api/v1"
_MAX_QUERY = 2_048
_MAX_RESULTS = 50
_PAGE = 200
_MAX_OFFSET = 10_000
_NO_KEYS = "This Metronix server takes no personal (mtk_) keys on its memory routes. Use an email and a password."
_NO_GRANT = "This Metronix account has no grant for that agent id. Use an admin's account, or have one grant it."


class Metronix(LoginService, RecordService):
    title = "Metronix"
    capabilities = frozenset(
        {Capability.SPACES, Capability.LIST, Capability.GET, Capability.DELETE, Capability.PROFILE, Capability.LOGIN}
    )
    default_url = "http://localhost:8000"
    login_path = f"{_API}/auth/login"
    token_field = "token"
    max_chars = 8_000  # A record may have 32,768, but its embedding would not reach the end.

    def __init__(self, access: Access) -> None:
        super().__init__(access)
        self._reads_across_agents = True  # Until the server turns out to be a later one, which refuses that.

    @classmethod
    def ids_for(cls, profile: str, beside: Mapping[str, str]) -> dict[str, str]:
        return {**beside, "agent_id": profile}  # As Metronix's own plugin names the agent.

    def key_headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"}

    def check(self) -> Flow[Account]:
        # `/auth/me` passes credentials that the memory routes refuse.
        yield from self._page(mapping.owner_space(self.access), limit=1)
        return Account(name=self.access.email)

    def create_key(self, label: str) -> Flow[str]:
        keys = f"{_API}/users/{credential((yield from self.log_in())['user_id'])}/api-keys"
        key = credential((yield Request("POST", keys, {"label": label}, repeatable=False)).json()["raw_key"])
        params = {"workspace_id": self._workspace(), "limit": "1"}
        params["agent_id"] = records.agent(self.access, mapping.owner_space(self.access))
        try:
            yield Request("GET", f"{_API}/memory/records", params=params, headers=self.key_headers(key))
        except errors.AuthenticationError as error:
            yield Request("DELETE", f"{keys}/{key[:12]}")
            if error.status != 401:
                raise
            raise errors.UnsupportedError(f"{_NO_KEYS} The new key has been revoked.") from None
        return key

    def add(self, memory: Memory, write: WriteOptions) -> Flow[str]:
        body = records.to_record(self.access, memory)
        if body["scope"] == "session":  # These alone are not deduplicated.
            earlier = yield from self._list(memory.space)
            found = next((copy.id for copy in earlier if copy.text == memory.text), None)
            return found or str((yield from self._create(body))["id"])
        record = yield from self._create(body)
        if write.resend or record["metadata"].get("satchel_id") != memory.id:
            # This may be an older record with the same text: one of another kind, or one that was never indexed.
            saved = record["source_type"] != "satchel_turn" and body["kind"] in ("fact", record["kind"])
            fits = saved or mapping.is_turn(memory)
            hits = yield from self._search(memory.text, memory.space, _MAX_RESULTS)
            if not fits or all(hit["record"]["id"] != record["id"] for hit in hits):
                yield from self._call("DELETE", f"/memory/records/{record['id']}", agent_id=body["agent_id"])
                record = yield from self._create(body)
        return str(record["id"])

    def capture(self, turn: Sequence[Memory], write: WriteOptions) -> Flow[list[Receipt]]:
        receipts = []
        for message in turn:
            receipts.append((yield from self.save(message, False, write)))
        return receipts

    def save(self, memory: Memory, replace: bool, write: WriteOptions) -> Flow[Receipt]:
        # Documents go to the knowledge base too, for Metronix's own answers; a memory search never looks there.
        receipt = yield from super().save(memory, replace, write)
        if receipt.outcome == "stored" or write.resend:
            yield from self._publish(memory, memory.text)
        return receipt

    def copies(self, memory: Memory) -> Flow[list[Memory]]:
        if memory.label is None:
            return []  # The server recognises a repeated text.
        return (yield from self._list(memory.space, source_type_filter=records.source(memory)))

    def candidates(self, query: Query) -> Flow[list[Match]]:
        rankings, found = [], False
        for space in query.spaces:
            if records.session(self.access, space):  # Session records are not indexed.
                listed = [scored(m, _overlap(query.text, m.text)) for m in (yield from self._list(space))]
                rankings.append(
                    sorted((m for m in listed if m.score and _passes(query, m.text)), key=lambda m: -m.score)
                )
                continue
            hits = yield from self._search(query.text, space, min(_MAX_RESULTS, query.limit * 4))
            found = found or bool(hits)
            rankings.append((yield from self._completed(hits, query)))
        if not found:
            yield from self._confirm_empty(query.spaces)
        return by_rank(rankings)

    def preview_forget(self, query: Query) -> Flow[list[Memory]]:
        subject = Subject(query.text)
        try:  # A search gives 50 results at most.
            return [memory for memory in (yield from self.everything(query.spaces)) if subject.stands_in(memory.text)]
        except errors.UnsupportedError:
            return (yield from super().preview_forget(query))

    def profile(self, spaces: Sequence[str]) -> Flow[list[Memory]]:
        found = yield from self.everything(spaces, kind_filter=["preference", "pinned"])
        return [memory for memory in found if memory.status == "active"]

    def everything(self, spaces: Sequence[str], **filters: Any) -> Flow[list[Memory]]:
        found: dict[str, Memory] = {}
        for space in spaces:  # The owner's global records are in the workspace as well.
            found = {memory.id: memory for memory in (yield from self._list(space, **filters))} | found
        return list(found.values())

    def fetch(self, memory_id: str, spaces: Sequence[str]) -> Flow[Memory | None]:
        for space in spaces:  # A later server finds a record only under its own agent.
            agent = records.agent(self.access, space)
            with suppress(errors.NotFoundError), _unless_ungranted(space):
                reply = yield from self._call("GET", f"/memory/records/{memory_id}", agent_id=agent)
                return records.to_memory(self.access, reply.json(), spaces)
        return None

    def erase(self, memory: Memory) -> Flow[None]:
        agent = records.agent(self.access, memory.space)
        if (yield from self._call("DELETE", f"/memory/records/{memory.id}", agent_id=agent)).status != 204:
            raise ValueError("the reply does not confirm the deletion")

    def forget(
        self, ids: Sequence[str], spaces: Sequence[str], subject: str | None, write: WriteOptions
    ) -> Flow[list[str]]:
        gone = []
        for memory_id in ids:
            with suppress(errors.NotFoundError):
                memory = yield from self.get(memory_id, spaces)
                yield from self._publish(memory, "(forgotten)")  # No route deletes a document.
                yield from self.erase(memory)
                gone.append(memory_id)
        return gone

    def error(self, reply: Reply) -> tuple[type[errors.SatchelError], str, float | None]:
        if reply.status == 401 and not self.token and (self.access.api_key or "").startswith("mtk_"):
            cure = "Check the key. Some Metronix servers take no mtk_ keys here: then use an email and a password."
            return errors.AuthenticationError, cure, None
        if reply.status == 403 and b"memory_access_denied" in reply.content:
            return errors.AuthenticationError, _NO_GRANT, None
        return super().error(reply)

    def _workspace(self) -> str:
        return self.access.workspace_id or "MTRNIX"

    def _call(self, method: str, path: str, body: object = None, once: bool = False, **params: Any) -> Flow[Reply]:
        params["workspace_id"] = self._workspace()
        return self.send(Request(method, _API + path, body, params, repeatable=not once))

    def _create(self, body: Mapping[str, Any]) -> Flow[Record]:
        record: Record = (yield from self._call("POST", "/memory/records", body, once=True)).json()
        return record

    def _publish(self, memory: Memory, text: str) -> Flow[None]:
        if memory.type == "knowledge" and memory.label:
            body = records.to_document(self.access, memory.space, memory.label, text)
            if not (yield from self._call("POST", "/knowledge/store", body)).json()["success"]:
                raise errors.UnavailableError("Metronix could not index the document. Check its log.", status=200)

    def _search(self, text: str, space: str, most: int) -> Flow[list[Record]]:
        body = {"query": text.strip()[:_MAX_QUERY], "top_k": most}
        reply = yield from self._read(space, lambda selector: self._call("POST", "/memory/search", body | selector))
        return list(reply.json()["results"]) if reply else []

    def _read(self, space: str, send: Callable[[dict[str, Any]], Flow[Reply]]) -> Flow[Reply | None]:
        """Send a request with the filter for `space`. None if it is a common space that this account may not read."""
        if space == WORKSPACE and self._reads_across_agents:
            try:  # An agent id would hide the other agents' global records.
                return (yield from send({"scope": "global"}))
            except errors.InvalidRequestError as error:
                if error.status != 422:
                    raise
                self._reads_across_agents = False
        with _unless_ungranted(space):
            return (yield from send({"agent_id": records.agent(self.access, space)}))
        return None

    def _completed(self, hits: Sequence[Record], query: Query) -> Flow[list[Match]]:
        """A hit's kind, metadata and time are false, so one without our notes in its tags is fetched."""
        matches: list[Match] = []
        for hit in hits:
            record, memory = hit["record"], None
            if len(matches) == query.limit or not _passes(query, record["content"]):
                continue
            if records.noted_in_tags(record):
                memory = records.to_memory(self.access, record, query.spaces)
            elif space := records.space_of(self.access, record, query.spaces):
                memory = yield from self.fetch(record["id"], [space])
            if memory and Visibility.of(query).admits(memory):
                matches.append(scored(memory, hit["score"]))
        return matches

    def _confirm_empty(self, spaces: Sequence[str]) -> Flow[None]:
        """A search always returns the nearest records, unless the index has failed, which it does not report."""
        for space in spaces:
            page = yield from self._page(space, limit=1, status_filter="active")
            if any(record["scope"] != "session" for record in page["records"]):
                raise errors.UnavailableError("Metronix has memories but its search finds none. Check its log.")

    def _page(self, space: str, **params: Any) -> Flow[Record]:
        reply = yield from self._read(
            space, lambda selector: self._call("GET", "/memory/records", **params, **selector)
        )
        page: Record = reply.json() if reply else {"records": [], "total": 0, "has_more": False}
        if not isinstance(page["records"], list):
            raise ValueError("the reply holds no records")
        return page

    def _list(self, space: str, **filters: Any) -> Flow[list[Memory]]:
        memories: list[Memory] = []
        for offset in range(0, _MAX_OFFSET + 1, _PAGE):
            page = yield from self._page(space, limit=_PAGE, offset=offset, **filters)
            if page["total"] > _MAX_OFFSET + _PAGE:
                raise self.cannot(f"list more than {_MAX_OFFSET + _PAGE} memories. Search them instead")
            memories += filter(None, (records.to_memory(self.access, record, [space]) for record in page["records"]))
            if not page["has_more"]:
                break
        return memories


@contextmanager
def _unless_ungranted(space: str) -> Iterator[None]:
    """Everyone reads the common spaces, so an account with a grant for its own agent alone finds them empty."""
    try:
        yield
    except errors.AuthenticationError as error:
        if space not in (WORKSPACE, SHARED) or _NO_GRANT not in str(error):
            raise


def _overlap(asked: str, text: str) -> float:
    """The share of the keywords asked for that `text` has; of a long prompt, any six count as all."""
    wanted = keywords(asked)
    return min(1.0, len(wanted & keywords(text)) / min(6, len(wanted) or 1))


def _passes(query: Query, text: str) -> bool:
    # The best hit scores the same however poor it is, so a floor applies to shared keywords instead.
    return _overlap(query.text, text) >= floor(query, 0.3, 0.0)
