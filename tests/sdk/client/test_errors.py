import traceback

import httpx
import pytest

import satchel


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        (401, satchel.AuthenticationError),
        (403, satchel.AuthenticationError),
        (404, satchel.NotFoundError),
        (422, satchel.InvalidRequestError),
        (429, satchel.RateLimitError),
        (402, satchel.QuotaError),
        (503, satchel.UnavailableError),
    ],
)
def test_a_refusal_has_its_type_and_reason_but_never_the_key(client, api, key, status, kind):
    api.get("/v1/account").respond(status, json={"detail": f"Not with {key}"}, headers={"X-Request-Id": "r1"})

    with pytest.raises(kind, match="Not with") as caught:
        client.with_options(retries=0).check()

    assert isinstance(caught.value, satchel.SatchelError)
    assert (caught.value.status, caught.value.request_id) == (status, "r1")
    assert key not in "".join(traceback.format_exception(caught.value)) + repr(caught.value) + repr(client)


def test_a_key_echoed_in_a_broken_reply_stays_out_of_the_traceback(connect, server, key):
    server.reply = f"Bearer {key}\r\n\r\n".encode()

    with pytest.raises(satchel.UnavailableError) as caught:
        connect(server.url, retries=0).check()

    assert key not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("body", [b"", b"<html>Sign in</html>", b"{}", b"[]", b"\xff", b"[" * 5000], ids=range(6))
def test_a_foreign_reply_is_never_taken_for_success(client, api, body):
    api.route().respond(content=body)

    for call in (client.check, lambda: client.store("x"), lambda: client.search("x"), lambda: client.delete("m1")):
        with pytest.raises(satchel.UnavailableError, match="not Satchel's"):
            call()


def test_a_reply_past_the_limit_is_refused(client, api, monkeypatch):
    monkeypatch.setattr("satchel._endpoint.MAX_REPLY_BYTES", 10)
    api.get("/v1/account").mock(httpx.Response(200, json={"id": "a" * 20}))

    with pytest.raises(satchel.UnavailableError):
        client.with_options(retries=0).check()


def test_what_a_service_cannot_do_is_unsupported(client):
    with pytest.raises(satchel.UnsupportedError, match="meetings"):
        client.ask_meetings("Who came?")


MISTAKES = {
    "blank text": lambda client: client.store(" "),
    "half a surrogate": lambda client: client.store("private \ud83d"),
    "NUL in a turn": lambda client: client.capture([satchel.Turn(user="private\0", assistant="", session="s")]),
    "long query": lambda client: client.search("private" * 1000),
    "id with a path": lambda client: client.get("../private"),
    "one string as spaces": lambda client: client.profile(spaces="private"),
    "one string as ids": lambda client: client.forget("private"),
    "unfit idempotency key": lambda client: client.with_options(idempotency_key="privaté\n").store("x"),
}


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_wrong_argument_is_refused_unsent_and_unquoted(client, api, mistake):
    with pytest.raises(satchel.InvalidRequestError) as caught:
        MISTAKES[mistake](client)

    assert "privat" not in str(caught.value)
    assert not api.calls


@pytest.mark.parametrize(
    "url",
    [
        None,
        "localhost:1",
        "ftp://localhost",
        "http://a:private@localhost",
        "http://[",
        "http://a..b",
        "http://localhost:99999",
    ],
)
def test_an_unfit_url_is_refused_unquoted(flavour, key, url):
    with pytest.raises(satchel.InvalidRequestError, match="URL") as caught:
        flavour(key, url)

    assert "private" not in str(caught.value)


@pytest.mark.parametrize("api_key", [None, "", "two words", "line\n", "clé"])
def test_an_unfit_key_is_refused(flavour, api_key):
    with pytest.raises(satchel.AuthenticationError):
        flavour(api_key, "http://localhost")


def test_a_key_of_no_known_kind_goes_nowhere(flavour):
    with pytest.raises(satchel.InvalidRequestError, match="sent nowhere"):
        flavour("unknown")
