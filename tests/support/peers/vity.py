"""Vity, as its official client describes it."""

import time
from uuid import uuid4

from satchel.text import keywords
from support.peers.double import Double, RefusedError, require, route, similarity


class VityDouble(Double):
    key = "mx_" + "double"
    meetings = False
    search_is_blind = False
    forget_names_ids = True
    refusal = None
    topics = ()
    is_terse = False  # Answers `{}` when it found nothing, and when it has changed something.

    def answer(self, call):
        status, reply = super().answer(call)
        has_changed = call.path.endswith("/store") or (call.body or {}).get("dryRun") is False
        has_nothing = not any(value for name, value in reply.items() if name != "context")
        return status, {} if self.is_terse and (has_changed or has_nothing) else reply

    def admit(self, call):
        if call.headers.get("Authorization") != f"Bearer {self.key}":
            raise RefusedError(401, {"error": {"code": "unauthorized", "message": "Invalid API key"}})
        if self.refusal:
            raise RefusedError(*self.refusal)

    def keep(self, text, category="fact"):
        record = {"id": uuid4().hex, "text": text, "category": category, "createdAt": int(time.time() * 1000)}
        self.records[record["id"]] = record
        return record["id"]

    def texts(self):
        return [record["text"] for record in self.records.values()]

    def ranked(self, text):
        hits = [{**record, "score": similarity(text, record["text"])} for record in self.records.values()]
        return sorted(hits, key=lambda hit: -hit["score"])

    @route("POST", "/v1/memory/search")
    def search(self, call):
        body = call.body
        require(body["query"] and 1 <= body["limit"] <= 20, 422, "bad search")
        hits = [hit for hit in self.ranked(body["query"]) if body.get("category") in (None, hit["category"])]
        hits = [hit for hit in hits if hit["score"] >= body["minScore"] and not self.search_is_blind]
        return {"results": hits[: body["limit"]]}

    @route("POST", "/v1/memory/recall")
    def recall(self, call):
        require(100 <= call.body["maxTokens"] <= 10_000, 422, "bad maxTokens")
        hits = [hit for hit in self.ranked(call.body["currentPrompt"]) if hit["score"]]
        return {"context": "The user has many interests.", "sources": [{"preview": h.pop("text"), **h} for h in hits]}

    @route("POST", "/v1/memory/store")
    def store(self, call):
        body = call.body
        require(len(body["text"]) <= 10_000, 422, "text is too long")
        require(body["category"] in ("preference", "fact", "task", "relationship", "context"), 422, "bad category")
        return {"id": self.keep(body["text"], body["category"]), "stored": True}

    @route("POST", "/v1/memory/capture")
    def capture(self, call):
        require(len(call.body["messages"]) <= 50, 422, "too many messages")
        for message in call.body["messages"]:
            if message["role"] == "user":
                self.keep(message["content"], "context")
        return {"captured": None, "deduplicated": None}

    @route("POST", "/v1/memory/forget")
    def forget(self, call):
        wanted = keywords(call.body.get("query") or "")  # No query reaches everything.
        ids = [key for key, record in self.records.items() if wanted <= keywords(record["text"])]
        for key in [] if call.body.get("dryRun") else ids:
            del self.records[key]
        return {"count": len(ids), "ids": ids if self.forget_names_ids else None}

    @route("POST", "/v1/knowledge/query")
    def knowledge(self, call):
        require(call.body["scope"] == "chat", 501, "not implemented")
        return {"items": list(self.topics), "facets": {}, "profile": {}, "diagnostics": {}}

    @route("GET", "/v1/memory/meetings/enabled")
    def meetings_enabled(self, call):
        return {"enabled": self.meetings}

    @route("POST", "/v1/memory/meetings/ask")
    def ask(self, call):
        require(self.meetings, 403, "Meeting memory is not enabled")
        return {"answer": "The launch moved to May."}
