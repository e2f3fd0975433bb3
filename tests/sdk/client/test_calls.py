import inspect
import json
from importlib.resources import files

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import satchel
from satchel import AsyncClient, Client, Memory, Turn
from satchel.models import MAX_BATCH, MAX_REQUEST_BYTES, MAX_TEXT
from satchel.text import split

TRAIN = {"id": "m1", "text": "Ines takes the night train"}


def bodies(route):
    return [json.loads(call.request.content) for call in route.calls]


def test_both_clients_have_the_same_typed_methods():
    def methods(client):
        found = inspect.getmembers(client, inspect.isfunction)
        return {name: inspect.signature(method).parameters for name, method in found if not name.startswith("_")}

    assert methods(Client) == methods(AsyncClient)
    assert files(satchel).joinpath("py.typed").is_file()


def test_check_sends_the_key_and_describes_the_account(client, api, key):
    route = api.get("/v1/account").respond(json={"id": "a", "name": "Ines", "added_later": 1})

    assert client.check().name == "Ines"
    assert route.calls.last.request.headers["Authorization"] == f"Bearer {key}"


def test_store_returns_the_memory_under_the_id_that_the_service_kept(client, api):
    route = api.post("/v1/memories").respond(
        json={"receipts": [{"id": "m1", "outcome": "unchanged", "stored_as": "m0"}]}
    )

    assert client.store("Night train", id="m1", tags=("travel",)).id == "m0"
    assert bodies(route)[0]["memories"][0]["tags"] == ["travel"]


def test_storing_under_a_forgotten_id_is_an_error(client, api):
    api.post("/v1/memories").respond(json={"receipts": [{"id": "m1", "outcome": "forgotten"}]})

    with pytest.raises(satchel.InvalidRequestError, match="new id"):
        client.store("Night train", id="m1")


def test_a_large_capture_goes_in_order_in_batches_with_their_own_keys(client, api, receipts):
    route = api.post("/v1/memories").mock(side_effect=receipts)

    stored = client.capture(Turn(user=f"{n}", assistant=f"{n}!", session="s") for n in range(MAX_BATCH))

    assert len(stored) == 2 * MAX_BATCH
    sent = [memory["text"] for body in bodies(route) for memory in body["memories"]]
    assert sent == [text for n in range(MAX_BATCH) for text in (f"{n}", f"{n}!")]
    assert len({call.request.headers["Idempotency-Key"] for call in route.calls}) == 2


def test_no_request_outgrows_the_limit_of_the_service(client, api, receipts):
    route = api.post("/v1/memories").mock(side_effect=receipts)

    client.store_many(Memory(text="\x01" * MAX_TEXT) for _ in range(8))

    assert max(len(call.request.content) for call in route.calls) <= MAX_REQUEST_BYTES


def test_search_and_profile_ask_only_for_the_spaces_named(client, api):
    search = api.post("/v1/search").respond(json={"matches": [TRAIN | {"score": 0.5}]})
    profile = api.post("/v1/profile").respond(json={"memories": [TRAIN]})

    assert [match.score for match in client.search("train", spaces=["ines"])] == [0.5]
    assert [memory.id for memory in client.profile(spaces=["ines"])] == ["m1"]
    assert bodies(search)[0]["spaces"] == bodies(profile)[0]["spaces"] == ["ines"]


def test_get_keeps_odd_space_names_whole(client, api):
    route = api.get("/v1/memories/m1").respond(json=TRAIN)

    assert client.get("m1", spaces=["a&space=b", "é #"]).text == TRAIN["text"]
    assert route.calls.last.request.url.params.get_list("space") == ["a&space=b", "é #"]


def test_update_sends_only_what_changes(client, api):
    route = api.patch("/v1/memories/m1").respond(json=TRAIN)

    client.update("m1", pinned=False, tags=[])

    assert bodies(route) == [{"pinned": False, "tags": []}]


def test_deleting_what_is_not_there_is_an_error(client, api):
    api.post("/v1/forget").respond(json={"ids": []})

    with pytest.raises(satchel.NotFoundError):
        client.delete("m1")


def test_list_fetches_each_page_when_it_is_reached(client, api):
    pages = [([TRAIN], "b"), ([], "c"), ([TRAIN | {"id": "m2"}], None)]
    route = api.post("/v1/list")
    route.side_effect = [httpx.Response(200, json={"memories": page, "next_cursor": cursor}) for page, cursor in pages]

    listing = client.list(spaces=["ines"])

    assert (next(listing).id, route.call_count) == ("m1", 1)
    assert [memory.id for memory in listing] == ["m2"]
    assert [(body.get("cursor"), body["spaces"]) for body in bodies(route)] == [(c, ["ines"]) for c in (None, "b", "c")]


def test_a_listing_that_does_not_advance_ends_in_an_error(client, api):
    api.post("/v1/list").side_effect = [httpx.Response(200, json={"memories": [TRAIN], "next_cursor": "b"})] * 3

    with pytest.raises(satchel.UnavailableError):
        list(client.list())


@settings(derandomize=True, deadline=None)
@given(st.text("ab \n😀", max_size=200), st.integers(1, 30))
def test_splitting_loses_nothing_but_blank_parts(text, limit):
    parts = split(text, limit)

    assert all(part.strip() and len(part) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.text("ab \n😀", max_size=5), st.integers(MAX_TEXT - 2, 3 * MAX_TEXT))
def test_a_long_turn_is_split_in_order_and_never_cut(filling, length):
    said = (f"x{filling}" * length)[:length] + "."
    turn = Turn(user=said, assistant="Noted", session="s")

    *parts, answer = memories = turn.memories()

    assert ("".join(part.text for part in parts), answer.text) == (said, "Noted")
    assert len({memory.id for memory in memories}) == len({memory.said_at for memory in memories}) == len(memories)
    assert sorted(memories, key=lambda memory: memory.said_at) == turn.memories()
