"""The protocol of Satchel's own service, private or hosted."""

from collections.abc import Sequence

from pydantic import BaseModel

from satchel import wire
from satchel.errors import NotFoundError, UnsupportedError
from satchel.models import (
    MAX_BATCH,
    MAX_REQUEST_BYTES,
    Account,
    Changes,
    Highlight,
    Listing,
    Match,
    Memory,
    Model,
    Page,
    Query,
    Receipt,
    Space,
)
from satchel.services.base import Capability, Flow, M, Reply, Request, Service, WriteOptions, batches

# A character takes up to six bytes of JSON; the rest is room for the other fields.
_BATCH_CHARS = MAX_REQUEST_BYTES // 8


class Satchel(Service):
    title = "Satchel"
    capabilities = frozenset(Capability) - {Capability.MEETINGS, Capability.LOGIN}

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.access.api_key}"}

    def check(self) -> Flow[Account]:
        reply = yield Request("GET", "/v1/account")
        account = Account.model_validate_json(reply.content)
        if account.id is None:
            raise ValueError("the reply names no account")
        return account

    def store(self, memories: Sequence[Memory], replace: bool, write: WriteOptions) -> Flow[list[Receipt]]:
        receipts: list[Receipt] = []
        for number, batch in enumerate(batches(memories, MAX_BATCH, _BATCH_CHARS)):
            imported = [memory.id for memory in batch if memory.id in write.imported]
            body = wire.StoreRequest(memories=batch, replace=replace, imported=imported or None)
            reply = yield _post("/v1/memories", body, key=f"{write.key}.{number}")
            receipts += wire.Receipts.model_validate_json(reply.content).receipts
        if [receipt.id for receipt in receipts] != [memory.id for memory in memories]:
            raise ValueError("the receipts are not for the memories sent")
        return receipts

    def search(self, query: Query) -> Flow[list[Match]]:
        reply = yield _post("/v1/search", query)
        return wire.Matches.model_validate_json(reply.content).matches

    def preview_forget(self, query: Query) -> Flow[list[Memory]]:
        reply = yield _post("/v1/forget/preview", query)
        return wire.Memories.model_validate_json(reply.content).memories

    def forget(
        self, ids: Sequence[str], spaces: Sequence[str], subject: str | None, write: WriteOptions
    ) -> Flow[list[str]]:
        gone: list[str] = []
        for start in range(0, len(ids), MAX_BATCH):
            body = wire.ForgetRequest(ids=list(ids[start : start + MAX_BATCH]), spaces=list(spaces))
            reply = yield _post("/v1/forget", body, key=f"{write.key}.{start}")
            gone += wire.Forgotten.model_validate_json(reply.content).ids
        return gone

    def page(self, listing: Listing) -> Flow[Page]:
        reply = yield _post("/v1/list", listing)
        return Page.model_validate_json(reply.content)

    def get(self, memory_id: str, spaces: Sequence[str]) -> Flow[Memory]:
        reply = yield Request("GET", f"/v1/memories/{memory_id}", params={"space": spaces})
        return Memory.model_validate_json(reply.content)

    def update(self, memory_id: str, changes: Changes, spaces: Sequence[str], write: WriteOptions) -> Flow[Memory]:
        body = changes.model_dump(mode="json", exclude_none=True)
        headers = {"Idempotency-Key": write.key}
        if write.made_at:  # In a header, since an older service refuses a field that it does not know.
            headers["Edited-At"] = write.made_at.isoformat()
        reply = yield Request("PATCH", f"/v1/memories/{memory_id}", body, {"space": spaces}, headers)
        return Memory.model_validate_json(reply.content)

    def profile(self, spaces: Sequence[str]) -> Flow[list[Memory]]:
        reply = yield _post("/v1/profile", wire.SpacesRequest(spaces=list(spaces)))
        return wire.Memories.model_validate_json(reply.content).memories

    def recall(self, request: wire.RecallRequest) -> Flow[wire.Recalled]:
        reply = yield from _if_offered(_post("/v1/recall", request))
        return wire.Recalled.model_validate_json(reply.content)

    def highlights(self, request: wire.HighlightsRequest) -> Flow[list[Highlight]]:
        reply = yield from _if_offered(_post("/v1/highlights", request))
        return wire.Highlights.model_validate_json(reply.content).highlights

    def ids(self, request: wire.IdsRequest) -> Flow[dict[str, list[str]]]:
        reply = yield from _if_offered(_post("/v1/ids", request))
        return wire.MatchingIds.model_validate_json(reply.content).ids

    def distill(self, step: str, body: Model, reply: type[M]) -> Flow[M]:
        answered = yield from _if_offered(_post(f"/v1/distill/{step}", body))
        return reply.model_validate_json(answered.content)

    def near_misses(self, request: wire.RecallRequest) -> Flow[list[wire.NearMiss]]:
        reply = yield from _if_offered(_post("/v1/recall/misses", request))
        return wire.NearMisses.model_validate_json(reply.content).misses

    def scan(self, request: wire.ScanRequest) -> Flow[Page]:
        reply = yield from _if_offered(_post("/v1/scan", request))
        return Page.model_validate_json(reply.content)

    def spaces(self) -> Flow[list[Space]]:
        reply = yield Request("GET", "/v1/spaces")
        return wire.SpaceList.model_validate_json(reply.content).spaces

    def reflect(self, spaces: Sequence[str]) -> Flow[list[Memory]]:
        reply = yield _post("/v1/reflect", wire.SpacesRequest(spaces=list(spaces)))
        return wire.Memories.model_validate_json(reply.content).memories


def _if_offered(request: Request) -> Flow[Reply]:
    """Send a request to a route that version 0.1.0 of the service does not have."""
    try:
        return (yield request)
    except NotFoundError as error:
        raise UnsupportedError(
            "This service is too old to tell what is lasting. Upgrade it; for a private one, run `satchel install`."
        ) from error


def _post(path: str, body: BaseModel, key: str | None = None) -> Request:
    headers = {"Idempotency-Key": key} if key else {}
    return Request("POST", path, body.model_dump(mode="json", exclude_none=True), headers=headers)
