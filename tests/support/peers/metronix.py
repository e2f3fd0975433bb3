"""A Metronix server with one admin and the stock workspace."""

from uuid import uuid4

from support.peers.double import Double, now, require, route, similarity

API = "/api/v1"


class MetronixDouble(Double):
    key = "first.jwt"
    email, password = "owner@example.com", "open-sesame"
    personal_key = "mtk_" + "0123456789abcdef"
    takes_personal_keys = False
    index_is_down = False
    needs_agent = False
    granted = None  # The agent ids that an account other than the admin's may use.

    def __init__(self):
        super().__init__()
        self.indexed = set()
        self.documents = {}
        self.revoked = []

    def admit(self, call):
        if call.path == f"{API}/auth/login":
            return
        scoped = call.path.startswith((f"{API}/memory", f"{API}/knowledge"))
        good = [self.key] if scoped and not self.takes_personal_keys else [self.key, self.personal_key]
        require(call.headers.get("Authorization", "").removeprefix("Bearer ") in good, 401, "Invalid token")
        require(not scoped or call.param("workspace_id") == "MTRNIX", 403, "No access to the workspace")
        if self.needs_agent and call.path.startswith(f"{API}/memory"):
            agent = (call.body or {}).get("agent_id") or call.param("agent_id")
            require(agent, 422, [{"type": "missing", "loc": ["query", "agent_id"], "msg": "Field required"}])
            require(self.granted is None or agent in self.granted, 403, {"code": "memory_access_denied"})

    def keep(self, content, **fields):
        record = {"id": uuid4().hex, "content": content, "agent_id": "hermes", "scope": "per_agent", "kind": "fact"}
        record |= {"source_type": "", "tags": [], "metadata": {}, "created_at": now(), "status": "active", **fields}
        self.records[record["id"]] = record
        if record["scope"] != "session" and not self.index_is_down:
            self.indexed.add(record["id"])
        return record["id"]

    def texts(self):
        return [record["content"] for record in self.records.values()]

    def filtered(self, **allowed):
        return [r for r in self.records.values() if all(not any(v) or r[k] in v for k, v in allowed.items())]

    @route("POST", f"{API}/auth/login")
    def login(self, call):
        require(call.body == {"email": self.email, "password": self.password}, 401, "Invalid email or password")
        return {"token": self.key, "user_id": "u1", "email": self.email, "display_name": "Owner", "role": "admin"}

    @route("GET", f"{API}/auth/me")
    def me(self, call):
        return {"user_id": "u1"}

    @route("POST", f"{API}/users/u1/api-keys", 201)
    def create_key(self, call):
        return {"raw_key": self.personal_key, "user_id": "u1", "label": call.body["label"]}

    @route("DELETE", f"{API}/users/u1/api-keys/(.+)", 204)
    def revoke_key(self, call, prefix):
        require(prefix == self.personal_key[:12], 404, "Key not found")
        self.revoked.append(self.personal_key)

    @route("POST", f"{API}/memory/records", 201)
    def create(self, call):
        body = call.body
        fits = len(body["content"]) <= 32_768 and len(body["agent_id"]) <= 128 and len(body["source_type"]) <= 64
        require(fits and len(body["tags"]) <= 32 and all(len(tag) <= 64 for tag in body["tags"]), 422, "too long")
        same = self.filtered(content=[body["content"]], agent_id=[body["agent_id"]])
        if same and body["scope"] != "session":
            return same[0]
        key = self.keep(**body)
        require(not self.index_is_down, 500, "Internal Server Error")
        return self.records[key]

    @route("POST", f"{API}/memory/search")
    def search(self, call):
        body = call.body
        require(len(body["query"]) <= 2048 and 1 <= body["top_k"] <= 50, 422, "bad search")
        found = self.filtered(agent_id=[body.get("agent_id")], scope=[body.get("scope")], status=["active"])
        found = [record for record in found if record["id"] in self.indexed and not self.index_is_down]
        found.sort(key=lambda record: -similarity(body["query"], record["content"]))
        results = [
            {"record": {**record, "kind": "fact", "metadata": {}, "created_at": now()}, "score": 0.6 / rank}
            for rank, record in enumerate(found[: body["top_k"]], 1)
        ]
        return {"results": results, "count": len(results)}

    @route("GET", f"{API}/memory/records")
    def listing(self, call):
        names = {"agent_id": "agent_id", "scope": "scope"} | {
            n: f"{n}_filter" for n in ("kind", "source_type", "status")
        }
        found = self.filtered(**{field: call.query.get(name, []) for field, name in names.items()})[::-1]
        start, size = int(call.param("offset", 0)), int(call.param("limit", 50))
        require(size <= 200 and start <= 10_000, 422, "bad page")
        return {"records": found[start : start + size], "total": len(found), "has_more": start + size < len(found)}

    @route("GET", f"{API}/memory/records/(.+)")
    def get(self, call, key):
        require(key in self.records, 404, "Memory record not found")
        is_theirs = self.records[key]["agent_id"] == call.param("agent_id")
        require(is_theirs or not self.needs_agent, 404, "Memory record not found")
        return self.records[key]

    @route("DELETE", f"{API}/memory/records/(.+)", 204)
    def delete(self, call, key):
        del self.records[self.get(call, key)["id"]]

    @route("POST", f"{API}/knowledge/store")
    def store_document(self, call):
        self.documents[call.body["doc_label"]] = call.body["content"]
        return {"success": not self.index_is_down, "doc_label": call.body["doc_label"], "chunks_stored": 1}


class LaterMetronixDouble(MetronixDouble):
    """From commit 08ae57d4 on, every memory route needs an agent id."""

    needs_agent = True
