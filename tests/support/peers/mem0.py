"""Hosted Mem0, as its OpenAPI document and client describe it, and the self-hosted server."""

import re
from uuid import uuid4

from support.peers.double import Double, now, require, route, similarity

IDS = ("user_id", "agent_id", "run_id")
EMBEDDABLE_CHARS = 8_191


class _Mem0(Double):
    def keep(self, text, **fields):
        record = {"id": str(uuid4()), "memory": text, "metadata": {}, "created_at": now(), **fields}
        self.records[record["id"]] = record
        return record["id"]

    def texts(self):
        return [record["memory"] for record in self.records.values()]

    def scope(self, body):
        require(any(body.get(name) for name in IDS), 400, "An identifier is required.")
        require(not any(re.search(r"\s", body.get(name) or "") for name in IDS), 400, "No whitespace in ids.")
        require(sum(len(m["content"]) for m in body["messages"]) <= EMBEDDABLE_CHARS, 502, "Input is too long.")
        return {name: body.get(name) for name in IDS} | {"metadata": body.get("metadata") or {}}

    def holds(self, record, name, value):
        if name in ("AND", "OR"):
            return (all if name == "AND" else any)(self.passes(record, part) for part in value)
        if name == "metadata":
            return value.items() <= record["metadata"].items()
        found = {**record["metadata"], **record}.get(name)
        return found is not None if value == "*" else found == value

    def passes(self, record, filters):
        return all(self.holds(record, name, value) for name, value in filters.items())

    def filtered(self, filters):
        return [record for record in self.records.values() if self.passes(record, filters)]

    def ranked(self, body):
        hits = [{**r, "score": similarity(body["query"], r["memory"])} for r in self.filtered(body["filters"])]
        hits = [hit for hit in hits if hit["score"] >= body.get("threshold", 0.1)]
        return {"results": sorted(hits, key=lambda hit: -hit["score"])[: body.get("top_k", 10)]}

    def record(self, key):
        require(key in self.records, 404, "Memory not found!")
        return self.records[key]


class Mem0Double(_Mem0):
    key = "m0-" + "double"

    def admit(self, call):
        require(call.headers.get("Authorization") == f"Token {self.key}", 401, "Invalid API key.")

    @route("GET", "/v1/ping/")
    def ping(self, call):
        return {"status": "ok", "org_id": "org_1", "project_id": "proj_1", "user_email": "owner@example.com"}

    @route("POST", "/v3/memories/add/")
    def add(self, call):
        scope, results = self.scope(call.body), []
        for message in call.body["messages"]:
            text = message["content"]
            if call.body.get("infer", True):  # A fact goes to its speaker alone.
                self.keep(text, **{**scope, "agent_id" if message["role"] == "user" else "user_id": None})
            elif not self.filtered({"memory": text, "user_id": scope["user_id"]}):
                results.append({"id": self.keep(text, **scope), "data": {"memory": text}, "event": "ADD"})
        if call.body.get("infer", True):
            return {"status": "PENDING", "event_id": str(uuid4())}
        return {"status": "SUCCEEDED", "event_id": str(uuid4()), "results": results}

    @route("POST", "/v3/memories/search/")
    def search(self, call):
        require(1 <= call.body.get("top_k", 10) <= 1000 and not set(IDS) & set(call.body), 400, "Bad search.")
        return self.ranked(call.body)

    @route("POST", "/v3/memories/")
    def listing(self, call):
        found, page, size = (
            self.filtered(call.body["filters"]),
            int(call.param("page", 1)),
            int(call.param("page_size", 100)),
        )
        require(size <= 200, 400, "Bad page size.")
        following = f"{self.url}/v3/memories/?page={page + 1}" if page * size < len(found) else None
        return {
            "count": len(found),
            "next": following,
            "previous": None,
            "results": found[(page - 1) * size : page * size],
        }

    @route("GET", "/v1/memories/([^/]+)/")
    def get(self, call, key):
        return self.record(key)

    @route("PUT", "/v1/memories/([^/]+)/")
    def put(self, call, key):
        self.record(key).update(memory=call.body["text"], metadata=call.body.get("metadata", {}))
        return self.record(key)

    @route("DELETE", "/v1/memories/([^/]+)/")
    def delete(self, call, key):
        del self.records[self.record(key)["id"]]
        for older in self.filtered({"replaced_by": key}):
            older["replaced_by"] = None
            if call.param("delete_linked") == "true":
                del self.records[older["id"]]
        return {"message": "Memory deleted successfully!"}


class Mem0ServerDouble(_Mem0):
    key = "m0sk_" + "double"
    email, password = "owner@example.com", "open-sesame"
    token = "first.jwt"

    def admit(self, call):
        if call.path == "/auth/login":
            return
        if bearer := call.headers.get("Authorization"):  # It wins over a key.
            require(bearer == f"Bearer {self.token}", 401, "Invalid or expired token.")
        else:
            require(call.headers.get("X-API-Key") == self.key, 401, "Invalid API key.")

    @route("POST", "/auth/login")
    def login(self, call):
        require(call.body == {"email": self.email, "password": self.password}, 401, "Invalid email or password.")
        return {"access_token": self.token, "refresh_token": "unused"}

    @route("POST", "/api-keys", 201)
    def create_key(self, call):
        return {"id": str(uuid4()), "key": self.key, "label": call.body["label"]}

    @route("GET", "/configure/providers")
    def providers(self, call):
        return {"llm": ["openai"], "embedder": ["openai"]}

    @route("POST", "/memories")
    def add(self, call):
        scope = self.scope(call.body)
        texts = [message["content"] for message in call.body["messages"] if message["role"] == "user"]
        return {"results": [{"id": self.keep(text, **scope), "memory": text, "event": "ADD"} for text in texts]}

    @route("POST", "/search")
    def search(self, call):
        require(set(IDS) & set(call.body["filters"]), 400, "An identifier is required.")
        return self.ranked(call.body)

    @route("GET", "/memories")
    def listing(self, call):
        found = self.filtered({name: call.param(name) for name in IDS if call.param(name)})
        return {"results": found[: int(call.param("top_k", 20))]}

    @route("GET", "/memories/([^/]+)")
    def get(self, call, key):
        require(re.fullmatch("[0-9a-f-]{32,36}", key), 502, "Upstream provider error.")
        return self.records.get(key)

    @route("PUT", "/memories/([^/]+)")
    def put(self, call, key):
        self.record(key)["memory"] = call.body["text"]
        self.record(key)["metadata"] |= call.body.get("metadata", {})
        return {"message": "Memory updated successfully!"}

    @route("DELETE", "/memories/([^/]+)")
    def delete(self, call, key):
        del self.records[self.record(key)["id"]]
        return {"message": "Memory deleted successfully"}
