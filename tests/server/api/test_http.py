import json

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from satchel import Memory
from satchel.models import MAX_BATCH, MAX_REQUEST_BYTES, MAX_TEXT

SECRET = "quince6031"


def detail(reply, status):
    """The sentence of an error, which always has this shape and never quotes the request."""
    assert reply.status_code == status
    assert reply.headers["x-request-id"]
    assert SECRET not in reply.text
    (sentence,) = reply.json().values()
    assert reply.json() == {"detail": sentence}
    assert sentence.endswith(".")
    return sentence


def test_only_health_and_the_schema_need_no_key(service, http):
    del http.headers["Authorization"]

    assert http.get("/health").json()["status"] == "ok"
    paths = http.get("/openapi.json").json()["paths"]
    guarded = [(method, path) for path in paths.keys() - {"/health", "/ready"} for method in paths[path]]
    assert len(guarded) >= 10
    for method, path in guarded:
        assert "key" in detail(http.request(method, path), 401)


def test_the_schema_says_which_routes_are_internal(http):
    paths = http.get("/openapi.json").json()["paths"]

    assert paths["/v1/distill/claim"]["post"]["tags"] == ["internal"]
    assert "tags" not in paths["/v1/recall"]["post"]


@pytest.mark.parametrize("header", [f"Bearer satchel_{SECRET}", "Bearer", "Basic {key}", "{key}", "Bearer é"])
def test_a_wrong_key_is_refused_before_the_body_is_looked_at(http, key, header):
    headers = {"Authorization": header.format(key=key).encode()}

    detail(http.post("/v1/memories", content="[" * 100, headers=headers), 401)


def test_there_is_no_cors_and_no_page_of_docs(http):
    origin = {"Origin": "http://127.0.0.1:1", "Access-Control-Request-Method": "POST"}

    for reply in (http.options("/v1/search", headers=origin), http.get("/v1/account", headers=origin)):
        assert not [name for name in reply.headers if name.startswith("access-control")]
    for path in ("/docs", "/redoc", "/v1/account/"):
        detail(http.get(path), 404)
    detail(http.delete("/v1/account"), 405)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 422),
        (b'{"memories": quince6031}', 422),
        (b'{"memories": [{"text": "quince6031', 400),
        (b'{"memories": [{"text": "quince6031 \xff"}]}', 400),
        (rb'{"memories": [{"text": "quince6031 \ud800"}]}', 422),
        (rb'{"memories": [{"text": "quince6031 \u0000"}]}', 422),
        (b'{"memories": [{"text": "x", "type": "quince6031", "said_at": "quince6031"}]}', 422),
        (b'{"memories": [{"text": "x", "said_at": "0001-01-01T00:00:00+23:00"}]}', 422),
        (b'{"memories": ' + b"9" * 5000 + b"}", 400),
        (json.dumps({"memories": [{"text": SECRET.ljust(MAX_TEXT + 1)}]}).encode(), 422),
        (json.dumps({"memories": [{"text": SECRET}] * (MAX_BATCH + 1)}).encode(), 422),
    ],
    ids=range(11),
)
def test_a_bad_body_is_refused_without_being_quoted(service, http, body, status):
    detail(http.post("/v1/memories", content=body), status)

    assert SECRET not in service.log.read_text(encoding="utf-8")


@pytest.mark.parametrize("chunked", [False, True])
def test_a_request_may_reach_the_size_limit_but_not_pass_it(http, chunked):
    def post(size):
        body = b'{"spaces": ["a"]}'.ljust(size)
        return http.post("/v1/profile", content=iter([body[:1000], body[1000:]]) if chunked else body)

    assert post(MAX_REQUEST_BYTES).status_code == 200
    assert f"{MAX_REQUEST_BYTES:,} bytes" in detail(post(MAX_REQUEST_BYTES + 1), 413)


def test_nesting_is_limited_and_brackets_in_text_do_not_count(client, http):
    def post(depth):
        return http.post("/v1/profile", content='{"spaces": ["a"], "x": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}")

    assert post(16).status_code == 200
    assert "16 deep" in detail(post(17), 400)
    assert "16 deep" in detail(post(1_000_000), 400)
    texts = ["[{" * 100, '\\"[' * 100, "ends in \\", "[" * MAX_TEXT]
    client.store_many(Memory(text=text) for text in texts)
    assert {memory.text for memory in client.list()} == set(texts)


def test_generated_requests_get_the_documented_replies_and_no_server_error(service, key, http):
    schema = schemathesis.openapi.from_dict(http.get("/openapi.json").json())
    wanted = [checks.not_a_server_error, checks.response_schema_conformance, checks.status_code_conformance]
    statuses = set()

    for result in schema.get_all_operations():
        cases = st.one_of(result.ok().as_strategy(generation_mode=mode) for mode in GenerationMode)

        @seed(1)
        @settings(
            max_examples=8,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(cases)
        def check(case):
            headers = {"Authorization": f"Bearer {key}"}
            statuses.add(case.call_and_validate(base_url=service.url, headers=headers, checks=wanted).status_code)

        check()

    assert {200, 404, 422} <= statuses


def test_a_misspelt_filter_is_refused_rather_than_ignored(http):
    assert "space" in detail(http.post("/v1/search", json={"text": "kiln", "space": "work"}), 422)
