"""The protocol of the hosted Mem0 platform."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from satchel import errors
from satchel.models import MAX_QUERY, Account, Match, Memory, Query
from satchel.services._matching import floor
from satchel.services._mem0 import CAPABILITIES, RECALL_FLOOR, SEARCH_FLOOR, Mem0Base, Record
from satchel.services.base import Flow, Reply, Request


class Mem0(Mem0Base):
    title = "Mem0"
    capabilities = CAPABILITIES
    default_url = "https://api.mem0.ai"

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Token {self.access.api_key}"}

    def path(self, memory_id: str) -> str:
        return f"/v1/memories/{memory_id}/"

    def check(self) -> Flow[Account]:
        self.check_ids()
        account = (yield Request("GET", "/v1/ping/")).json()
        return Account(id=account["project_id"], name=account.get("user_email"))

    def post(self, body: dict[str, Any], first: Memory) -> Flow[list[Record]]:
        body = {**body, "timestamp": int(first.said_at.timestamp())}
        event = (yield Request("POST", "/v3/memories/add/", body, repeatable=False)).json()
        if event["status"] == "FAILED":
            raise errors.UnavailableError("Mem0 failed to store the memory. Check the project's dashboard.", status=200)
        return event.get("results") or []

    def repeated(self, memory: Memory) -> Flow[str]:
        for match in (yield from self.candidates(Query(text=memory.text[:MAX_QUERY], spaces=[memory.space]))):
            if match.text.strip() == memory.text.strip():
                return match.id
        return (yield from super().repeated(memory))

    def candidates(self, query: Query) -> Flow[list[Match]]:
        body = {"query": query.text.strip(), "filters": self._anyone_in(query.spaces), "top_k": query.limit * 4}
        reply = yield Request(
            "POST", "/v3/memories/search/", {**body, "threshold": floor(query, RECALL_FLOOR, SEARCH_FLOOR)}
        )
        return self.matches(reply.json()["results"], query.spaces)

    def having(self, space: str, key: str, value: str) -> Flow[list[Memory]]:
        return self._list({"AND": [{"user_id": self.user(space)}, {"metadata": {key: value}}]}, [space])

    def everything(self, spaces: Sequence[str]) -> Flow[list[Memory]]:
        return self._list(self._anyone_in(spaces), spaces)

    def erase(self, memory: Memory) -> Flow[None]:
        # Without `delete_linked`, the facts that this one superseded would come back.
        (yield Request("DELETE", self.path(memory.id), params={"delete_linked": "true"})).json()

    def error(self, reply: Reply) -> tuple[type[errors.SatchelError], str, float | None]:
        if reply.status == 413:
            return errors.QuotaError, "The project is over its quota. Raise it, or forget some memories.", None
        return super().error(reply)

    def _anyone_in(self, spaces: Sequence[str]) -> dict[str, Any]:
        # An extracted fact carries the user or the agent, never both.
        return {
            "OR": [ids for space in spaces for ids in ({"user_id": self.user(space)}, {"agent_id": self.agent(space)})]
        }

    def _list(self, filters: dict[str, Any], spaces: Sequence[str]) -> Flow[list[Memory]]:
        records: list[Record] = []
        for number in count(1):
            reply = yield Request("POST", "/v3/memories/", {"filters": filters}, {"page": number, "page_size": 200})
            page = reply.json()
            records += page["results"]
            if not (page["next"] and page["results"]):
                break
        return self.memories(records, spaces)
