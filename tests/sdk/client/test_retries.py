import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import httpx
import pytest

import satchel

ACCOUNT = httpx.Response(200, json={"id": "a"})
WRITES = {
    "store": lambda client: client.store("x"),
    "capture": lambda client: client.capture([satchel.Turn(user="x", assistant="y", session="s")]),
    "update": lambda client: client.update("m1", text="x"),
    "delete": lambda client: client.delete("m1"),
}


@pytest.fixture
def pauses(monkeypatch):
    """The waits between attempts, recorded instead of slept."""
    taken = []

    async def pause(seconds):
        taken.append(seconds)

    monkeypatch.setattr("time.sleep", taken.append)
    monkeypatch.setattr("asyncio.sleep", pause)
    return taken


@pytest.mark.parametrize(
    "fault", [httpx.Response(503), httpx.Response(429), httpx.Response(408), httpx.ConnectError, httpx.ReadError]
)
def test_a_passing_fault_is_retried(client, api, pauses, fault):
    api.get("/v1/account").side_effect = [fault, ACCOUNT]

    assert client.check().id == "a"


@pytest.mark.parametrize("status", [400, 401, 402, 404, 405, 507])
def test_a_lasting_refusal_is_not_retried(client, api, status):
    route = api.get("/v1/account").respond(status)

    with pytest.raises(satchel.SatchelError):
        client.check()

    assert route.call_count == 1


def test_pauses_are_random_and_attempts_are_counted(client, api, pauses):
    route = api.get("/v1/account").respond(503)

    for _ in range(2):
        with pytest.raises(satchel.UnavailableError):
            client.check()

    assert (route.call_count, len(set(pauses))) == (8, 6)


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(client, api, pauses, as_date):
    when = format_datetime(datetime.now(UTC) + timedelta(seconds=20), usegmt=True) if as_date else "20"
    api.get("/v1/account").side_effect = [httpx.Response(429, headers={"Retry-After": when}), ACCOUNT]

    client.check()

    assert (15 if as_date else 20) <= sum(pauses) <= 21


@pytest.mark.parametrize("header", ["soon", "-1", "nan", ""])
def test_a_senseless_retry_after_is_ignored(client, api, pauses, header):
    api.get("/v1/account").side_effect = [httpx.Response(429, headers={"Retry-After": header}), ACCOUNT]

    client.check()

    assert 0 <= sum(pauses) < 1


def test_a_wait_past_the_deadline_is_left_to_the_caller(client, api, pauses):
    api.get("/v1/account").respond(429, headers={"Retry-After": "120"})

    with pytest.raises(satchel.RateLimitError) as caught:
        client.check()

    assert (caught.value.retry_after, pauses) == (120, [])


@pytest.mark.parametrize("write", WRITES)
def test_a_write_keeps_its_key_and_body_across_retries_and_the_next_gets_another(client, api, pauses, write):
    route = api.route().mock(side_effect=httpx.ReadError)

    for _ in range(2):
        with pytest.raises(satchel.UnavailableError):
            WRITES[write](client)

    sent = [(call.request.headers["Idempotency-Key"], call.request.content) for call in route.calls]
    assert sent == [sent[0]] * 4 + [sent[4]] * 4
    assert sent[0][0] != sent[4][0]


def test_a_store_repeated_under_its_key_is_the_same_memory(client, api, receipts):
    api.post("/v1/memories").mock(side_effect=receipts)
    keyed = client.with_options(idempotency_key="k1")

    first = keyed.store("Night train")

    assert keyed.with_options(deadline=5).store("Night train").id == first.id
    assert keyed.store("Day train").id != first.id
    assert client.store("Night train").id != first.id


def test_retries_share_one_deadline(client, api):
    api.get("/v1/account").respond(503)
    started = time.monotonic()

    with pytest.raises((satchel.UnavailableError, satchel.DeadlineError)):
        client.with_options(deadline=0.2, retries=1000).check()

    assert time.monotonic() - started < 3
