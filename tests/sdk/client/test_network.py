import math
import socket
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest

import satchel
from satchel.validation import is_loopback
from support import faults
from support.canned import CannedServer


def assert_gives_up(client):
    """Each fault here lasts ten seconds or more, so the bound is loose enough for a busy machine."""
    started = time.monotonic()
    with pytest.raises(satchel.DeadlineError):
        client.with_options(deadline=0.3).check()
    assert 0.25 < time.monotonic() - started < 3


@pytest.mark.parametrize("fault", [faults.HANG, faults.Mode("drip", seconds=0.05)], ids=["hang", "drip"])
def test_the_deadline_holds_and_the_client_recovers(connect, server, fault):
    server.reply = b"HTTP/1.1 200 OK\r\nContent-Length: 200\r\n\r\n" + b'{"id": "a"}'.ljust(200)
    with faults.FaultProxy(server.url, fault) as proxy:
        client = connect(proxy.url)
        assert_gives_up(client)

        proxy.mode = faults.PASS
        assert client.check().id == "a"


def test_the_deadline_holds_against_dripping_headers(connect, server):
    server.reply, server.pause = b"HTTP/1.1 200 OK\r\nX-Slow: " + b"x" * 1000, 0.05

    assert_gives_up(connect(server.url))


def test_a_call_may_have_no_deadline(connect, server):
    assert connect(server.url, deadline=math.inf).check().id == "a"


def test_a_dead_address_is_named(connect):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"

        with pytest.raises(satchel.UnavailableError, match=address):
            connect(f"http://{address}", retries=0).check()


def test_a_lost_reply_is_asked_for_again_unchanged(connect, server, no_jitter):
    with faults.FaultProxy(server.url, faults.LOSE_REPLY) as proxy, pytest.raises(satchel.UnavailableError):
        connect(proxy.url, retries=1).store("Night train")

    first, second = [(request.headers["Idempotency-Key"], request.body) for request in proxy.requests]
    assert first == second


def test_calls_and_views_share_one_connection_across_a_pause_in_the_chat(connect, server, monkeypatch):
    client = connect(server.url)
    client.check()
    clock = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 30)

    client.with_options(retries=0).check()

    assert server.seen == [server.seen[0]] * 2


def test_threads_may_share_a_client(server, key):
    with satchel.Client(key, server.url) as client, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda _: client.check().id, range(40))) == ["a"] * 40


def test_a_path_in_the_url_is_kept(connect, server):
    connect(f"{server.url}/memory/").check()

    assert server.seen[0][1] == "/memory/v1/account"


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(connect, server, status):
    redirect = faults.status(status, {"Location": f"{server.url}/v1/account"})
    with faults.FaultProxy(server.url, redirect) as proxy, pytest.raises(satchel.UnavailableError, match="Redirect"):
        connect(proxy.url).check()

    assert (len(proxy.requests), server.seen) == (1, [])


@pytest.mark.filterwarnings("ignore::satchel.InsecureTransportWarning")
def test_a_proxy_is_used_for_other_hosts_but_never_for_loopback(connect, server, monkeypatch):
    with CannedServer() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        monkeypatch.setenv("ALL_PROXY", proxy.url)

        connect(server.url).check()
        connect("http://memory.invalid").check()

    assert [path for _, path in proxy.seen] == ["http://memory.invalid/v1/account"]


@pytest.mark.parametrize("host", ["localhost", "localhost.", "127.0.0.2", "::1", "::ffff:127.0.0.1"])
def test_loopback_is_known_by_its_other_names(host):
    assert is_loopback(host)
    assert not is_loopback(f"{host}.example.com")


@pytest.mark.parametrize(
    ("name", "value"), [("HTTPS_PROXY", "gopher://a:private@localhost"), ("SSL_CERT_FILE", "missing.pem")]
)
def test_an_unusable_environment_is_explained(flavour, key, monkeypatch, name, value):
    monkeypatch.setenv(name, value)

    with pytest.raises(satchel.UnavailableError, match=name) as caught:
        flavour(key, "https://memory.invalid")

    assert "private" not in str(caught.value)


def test_only_plain_http_to_another_host_warns_and_it_points_at_the_caller(flavour, key):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", satchel.InsecureTransportWarning)
        for url in ("http://memory.invalid", "https://memory.invalid", "http://localhost", "http://[::1]"):
            flavour(key, url)

    assert [warning.filename for warning in caught] == [__file__]
