"""The protocol of a self-hosted Mem0 server, which differs from the hosted platform's."""

from collections.abc import Sequence
from typing import Any

from satchel.models import Account, Match, Memory, Query
from satchel.services._login import LoginService, credential
from satchel.services._matching import by_rank, floor
from satchel.services._mem0 import CAPABILITIES, RECALL_FLOOR, SEARCH_FLOOR, Mem0Base, Record
from satchel.services.base import Capability, Flow, Request

_MAX_LISTED = 1_000


class Mem0Server(LoginService, Mem0Base):
    title = "Self-hosted Mem0"
    capabilities = CAPABILITIES | {Capability.LOGIN}
    default_url = "http://localhost:8888"
    needs_credentials = False
    login_path = "/auth/login"
    token_field = "access_token"

    def key_headers(self, key: str) -> dict[str, str]:
        return {"X-API-Key": key}

    def path(self, memory_id: str) -> str:
        return f"/memories/{memory_id}"

    def check(self) -> Flow[Account]:
        self.check_ids()
        # `/auth/me` rejects a valid admin key until a user exists.
        reply = yield from self.send(Request("GET", "/configure/providers"))
        if "embedder" not in reply.json():
            raise ValueError("the reply names no providers")
        return Account(name=self.access.email)

    def create_key(self, label: str) -> Flow[str]:
        yield from self.log_in()
        reply = yield Request("POST", "/api-keys", {"label": label}, repeatable=False)
        return credential(reply.json()["key"])

    def post(self, body: dict[str, Any], first: Memory) -> Flow[list[Record]]:
        reply = yield from self.send(Request("POST", "/memories", body, repeatable=False))
        return list(reply.json()["results"])

    def candidates(self, query: Query) -> Flow[list[Match]]:
        least = floor(query, RECALL_FLOOR, SEARCH_FLOOR)
        rankings = []
        for space in query.spaces:  # The server takes one user at a time.
            rankings.append((yield from self._search(query.text, space, query.limit * 4, least)))
        return by_rank(rankings)

    def having(self, space: str, key: str, value: str) -> Flow[list[Memory]]:
        records = yield from self._listing(space)
        if len(records) < _MAX_LISTED:
            return self.memories((r for r in records if (r.get("metadata") or {}).get(key) == value), [space])
        # A search can filter by metadata, but its index is approximate.
        return [*(yield from self._search("memory", space, _MAX_LISTED, 0.0, **{key: value}))]

    def everything(self, spaces: Sequence[str]) -> Flow[list[Memory]]:
        memories = []
        for space in spaces:
            records = yield from self._listing(space)
            if len(records) >= _MAX_LISTED:
                raise self.cannot(f"list {_MAX_LISTED} memories or more. Search them instead")
            memories += self.memories(records, [space])
        return memories

    def erase(self, memory: Memory) -> Flow[None]:
        (yield from self.send(Request("DELETE", self.path(memory.id)))).json()

    def _listing(self, space: str) -> Flow[list[Record]]:
        reply = yield from self.send(
            Request("GET", "/memories", params={"user_id": self.user(space), "top_k": _MAX_LISTED})
        )
        return list(reply.json()["results"])

    def _search(self, text: str, space: str, most: int, least: float, **metadata: str) -> Flow[list[Match]]:
        body = {"query": text, "filters": {"user_id": self.user(space), **metadata}, "top_k": most, "threshold": least}
        reply = yield from self.send(Request("POST", "/search", body))
        return self.matches(reply.json()["results"], [space])
