"""The protocol of Maximem's Vity: one vault for each account, written by text and erased by query."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from satchel import errors
from satchel.models import SHARED, WORKSPACE, Account, Match, Memory, MemoryType, Query, Receipt, in_profile
from satchel.services import _mapping as mapping
from satchel.services._matching import by_rank, floor, scored, select
from satchel.services._records import captured
from satchel.services.base import Capability, Flow, Reply, Request, Service, WriteOptions, batches
from satchel.text import keywords

_CHANNEL = "hermes"  # Vity names a conversation by channel and session, and its own plugin uses this one.
_MAX_TEXT = 10_000
_MAX_MESSAGES = 50
_MAX_RESULTS = 20
_MAX_QUESTION = 4_000
_FLOOR = 0.3
_CATEGORIES = {"fact": "fact", "knowledge": "fact", "emotion": "context", "episode": "context"}
_TYPES: dict[str, MemoryType] = {"preference": "preference", "context": "episode"}


class Vity(Service):
    title = "Vity"
    capabilities = frozenset({Capability.PROFILE, Capability.MEETINGS})
    default_url = "https://agenticrouter-prod.maximem.ai"

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.access.api_key}"}

    def check(self) -> Flow[Account]:
        yield from self._search("connection check", 1, 0.0)  # There is no route that only checks a key.
        meetings = False
        with suppress(errors.NotFoundError, errors.AuthenticationError, errors.QuotaError, errors.UnavailableError):
            reply = yield Request("GET", "/v1/memory/meetings/enabled")
            meetings = reply.json() is True or bool((reply.json() or {}).get("enabled"))
        return Account(meetings=meetings)

    def store(self, memories: Sequence[Memory], replace: bool, write: WriteOptions) -> Flow[list[Receipt]]:
        for memory in memories:
            if memory.space != SHARED:  # Only the owner reads the vault, which is narrower than asked.
                self._require_owner([memory.space])
            if replace or memory.supersedes or memory.status != "active":
                raise self.cannot("replace or archive a memory")
        receipts = []
        for group in mapping.writes(memories):
            if mapping.is_turn(group[0]):
                receipts += yield from self._capture(group)
            else:
                receipts.append((yield from self._save(group[0], look=write.resend or group[0].label is not None)))
        return receipts

    def search(self, query: Query) -> Flow[list[Match]]:
        self._require_owner(query.spaces)
        least = floor(query, _FLOOR, 0.0)
        matches = yield from self._search(query.text, _MAX_RESULTS, least)
        if not matches:
            matches = [match for match in (yield from self._recall(query.text)) if match.score >= least]
        if query.purpose == "knowledge":
            matches = by_rank([(yield from self._knowledge(query)), matches])
        return select(query, matches)

    def profile(self, spaces: Sequence[str]) -> Flow[list[Memory]]:
        self._require_owner(spaces)
        return [*(yield from self._search("user profile preferences facts", _MAX_RESULTS, 0.0, category="preference"))]

    def preview_forget(self, query: Query) -> Flow[list[Memory]]:
        self._require_owner(query.spaces)
        if not keywords(query.text) or not (ids := (yield from self._forget(query.text, dry_run=True))):
            return []
        shown: dict[str, Memory] = {m.id: m for m in (yield from self._search(query.text, _MAX_RESULTS, 0.0))}
        unshown = "(Vity would erase a memory whose text it does not show.)"
        return [shown.get(i) or Memory(id=i, text=unshown, space=mapping.owner_space(self.access)) for i in ids]

    def forget(
        self, ids: Sequence[str], spaces: Sequence[str], subject: str | None, write: WriteOptions
    ) -> Flow[list[str]]:
        self._require_owner(spaces)
        if not ids:
            return []
        if subject is None or not keywords(subject):  # An empty query would erase the account.
            raise self.cannot("erase a memory by its id alone. Forget it by its subject")
        reached = yield from self._forget(subject, dry_run=True)
        if not set(reached) <= set(ids):
            raise self.cannot("erase just these: it erases all that match a subject. Preview the subject, and confirm")
        if not reached:
            return []
        if erased := (yield from self._forget(subject, dry_run=False)):
            return erased
        return [] if (yield from self._forget(subject, dry_run=True)) else reached  # It did not say what went.

    def ask_meetings(self, question: str) -> Flow[str]:
        if not question.strip() or len(question) > _MAX_QUESTION:
            raise errors.InvalidRequestError(f"A question about meetings must have 1 to {_MAX_QUESTION} characters.")
        # Each answer is paid for, so it is not asked for twice.
        reply = yield Request(
            "POST", "/v1/memory/meetings/ask", {"text": question, "maxMemories": 12}, repeatable=False
        )
        return json.dumps(reply.json(), ensure_ascii=False)

    def error(self, reply: Reply) -> tuple[type[errors.SatchelError], str, float | None]:
        kind, explanation, retry_after = super().error(reply)
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            body = reply.json()
            retry_after = max(0.0, float(body.get("detail", body)["error"]["retryAfter"]))
        return errors.UnsupportedError if reply.status == 501 else kind, explanation, retry_after

    def _require_owner(self, spaces: Sequence[str]) -> None:
        if mapping.owner_space(self.access) not in spaces and WORKSPACE not in spaces:
            raise self.cannot("keep people or sessions apart: an account has one vault, which is the owner's")

    def _sender(self) -> dict[str, str]:
        return {"channel": _CHANNEL, "agentId": self.access.agent_id or mapping.DEFAULT_AGENT}

    def _capture(self, turn: Sequence[Memory]) -> Flow[list[Receipt]]:
        session = {"sessionKey": turn[0].origin.session} if turn[0].origin.session else {}
        for batch in batches(mapping.parts(turn, _MAX_TEXT), _MAX_MESSAGES, _MAX_MESSAGES * _MAX_TEXT):
            messages = [
                {**message, "timestamp": int(part.said_at.timestamp() * 1000)}
                for message, part in zip(mapping.messages(batch), batch, strict=True)
            ]
            body = {**self._sender(), **session, "messages": messages}
            reply = yield Request("POST", "/v1/memory/capture", body, repeatable=False)
            if reply.content and not isinstance(reply.json(), dict):
                raise ValueError("the reply is no acknowledgement")
        return captured(turn, new=True)

    def _save(self, memory: Memory, *, look: bool) -> Flow[Receipt]:
        # Searches report the category but not the importance, so that is how a pinned memory reaches the profile.
        category = "preference" if in_profile(memory) else _CATEGORIES[memory.type]
        fields = {**self._sender(), "category": category, "importance": "high" if memory.pinned else "medium"}
        ids, new = [], False
        for part in mapping.parts([memory], _MAX_TEXT):
            found = (yield from self._id_of(part.text)) if look else None
            if found is None:
                reply = yield Request("POST", "/v1/memory/store", {**fields, "text": part.text}, repeatable=False)
                found, stored = reply.json().get("id"), reply.json().get("stored")
                if not found and stored is None:  # An empty reply says neither yes nor no.
                    found = yield from self._id_of(part.text)
                if not found and not stored:
                    raise errors.InvalidRequestError("Vity answered that it did not store the memory.")
                new = new or stored is not False
            ids.append(found or None)
        return Receipt(id=memory.id, outcome="stored" if new else "unchanged", stored_as=ids[0])

    def _id_of(self, text: str) -> Flow[str | None]:
        similar = yield from self._search(text[:_MAX_QUESTION], _MAX_RESULTS, 0.0)
        return next((match.id for match in similar if match.text.strip() == text.strip()), None)

    def _search(self, text: str, limit: int, least: float, **more: str) -> Flow[list[Match]]:
        reply = yield Request("POST", "/v1/memory/search", {"query": text, "limit": limit, "minScore": least, **more})
        return self._matches(_field(reply, "results", []))

    def _recall(self, text: str) -> Flow[list[Match]]:
        """Finds memories that a search misses. Its `context` is a summary of the account, whatever was asked."""
        body = {"channel": _CHANNEL, "currentPrompt": text, "recentMessages": [], "maxTokens": 1200}
        reply = yield Request("POST", "/v1/memory/recall", {**body, "strategy": "hybrid"})
        return self._matches(reply.json().get("sources"))

    def _knowledge(self, query: Query) -> Flow[list[Match]]:
        body = {"query": query.text, "scope": "chat", "limit": min(query.limit, 100), "offset": 0}
        body |= {"minScore": floor(query, _FLOOR, _FLOOR), "includeCandidates": False}
        reply = yield Request("POST", "/v1/knowledge/query", body)
        topics: dict[str, dict[str, Any]] = {}
        for item in reply.json().get("items") or []:  # One topic can come back in several wordings.
            if topic := item.get("topic") or item.get("summary"):
                text = ": ".join(filter(None, (item.get("topic"), item.get("summary"))))
                topics.setdefault(topic, {"text": text, "score": item.get("score")})
        return [match.model_copy(update={"type": "knowledge"}) for match in self._matches([*topics.values()])]

    def _matches(self, records: Sequence[Mapping[str, Any]] | None) -> list[Match]:
        matches = []
        for record in records or []:
            text = record.get("text") or record.get("content") or record.get("preview") or ""
            known = {
                "type": _TYPES.get(record.get("category", ""), "fact"),
                "said_at": mapping.moment(record.get("createdAt")),
            }
            memory_id = record.get("id") or f"unnamed-{mapping.digest(text)}"
            if memory := mapping.restore(memory_id, text, mapping.owner_space(self.access), None, **known):
                matches.append(scored(memory, record.get("score")))
        return matches

    def _forget(self, subject: str, *, dry_run: bool) -> Flow[list[str]]:
        body = {"channel": _CHANNEL, "query": subject, "dryRun": dry_run}
        reply = yield Request("POST", "/v1/memory/forget", body, repeatable=dry_run)
        count, ids = _field(reply, "count", 0), reply.json().get("ids") or []
        # Where Vity only counts, stand-in ids make a confirmation hold for this subject and this count alone.
        return [*ids, *(f"unnamed-{mapping.digest(subject)}-{n}-of-{count}" for n in range(len(ids), count))]


def _field(reply: Reply, name: str, if_empty: Any) -> Any:
    """A field of the reply. Vity can answer `{}` for nothing; any other reply without the field is not Vity's."""
    body = reply.json()
    return if_empty if body == {} else body[name]
