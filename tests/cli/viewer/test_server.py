"""Who the viewer answers, and the command that starts it."""

import json
import signal
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import httpx
import pytest

from satchel_cli.viewer.server import MAX_BODY_BYTES
from support.installing import environment
from support.service import SATCHEL, wait_until


@pytest.fixture
def http(viewer):
    origin = f"http://{viewer.hosts[0]}"
    headers = {"Origin": origin, "Authorization": f"Bearer {viewer.token}"}
    with httpx.Client(base_url=origin, headers=headers, trust_env=False, timeout=30) as client:
        yield client


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Authorization", None, 401),
        ("Authorization", b"Bearer wr\xf6ng", 401),
        ("Origin", None, 403),
        ("Origin", "null", 403),
        ("Origin", "http://127.0.0.1:1", 403),
        ("Host", "rebound.example", 403),
    ],
)
def test_every_route_demands_the_token_the_host_and_the_origin(http, viewer, header, value, status):
    assert http.post("/api/find", json={}).status_code == 200
    http.headers.pop(header, None)

    replies = [
        http.post(route, json={}, headers={header: value} if value else {}) for route in [*viewer.routes, "/api/enter"]
    ]

    assert {reply.status_code for reply in replies} == {status}


def test_only_the_pages_own_files_are_served_and_only_under_its_own_name(http):
    policy = http.get("/").headers["Content-Security-Policy"]

    assert "default-src 'none'" in policy and "unsafe" not in policy
    assert http.get("/", headers={"Host": "rebound.example"}).status_code == 403
    for path in (b"/../server.py", b"/%2e%2e/server.py", b"/views", b"/api/find"):
        assert http.get("/", extensions={"target": path}).status_code == 404


def test_the_link_given_to_the_browser_works_once(http, viewer):
    ticket = {"Authorization": f"Bearer {viewer.link_for_one_use().partition('#key=')[2]}"}

    assert http.post("/api/find", json={}, headers=ticket).status_code == 401
    assert http.post("/api/enter", json={}, headers=ticket).json() == {"token": viewer.token}
    assert http.post("/api/enter", json={}, headers=ticket).status_code == 401


def test_another_profiles_space_is_out_of_reach(http, remember, service, key):
    theirs = remember("Another profile's secret", space="another-profile")
    memory = theirs.model_dump(mode="json")
    highlight = {"kind": "fact", "source": theirs.id, "start": 0, **memory}
    questions = {
        "find": {"space": theirs.space},
        "chats": {"space": theirs.space},
        "chat": {"space": theirs.space, "at": theirs.id},
        "chat/more": {"memory": memory, "side": "later"},
        "change": {"seen": memory, "changes": {"text": "Changed"}},
        "source": {"highlight": highlight},
        "amend": {"highlight": highlight, "action": "dismiss"},
        "forget/preview": {"memory": memory},
        "forget/outdated": {"id": theirs.id, "space": theirs.space, "old": "secret", "new": ""},
    }

    assert {http.post(f"/api/{route}", json=body).status_code for route, body in questions.items()} == {404}
    assert service.client(key).get(theirs.id, spaces=[theirs.space]) == theirs


def test_an_edit_is_screened_for_secrets(http, profile, remember):
    memory, secret = remember("My token"), "ghp_" + "aB3dE6gH9" * 4
    changes = {"text": f"My token is {secret}"}

    reply = http.post("/api/change", json={"seen": memory.model_dump(mode="json"), "changes": changes})

    assert profile.texts() == [reply.json()["memory"]["text"]]
    assert "My token is" in reply.text and secret not in reply.text


def test_bad_requests_get_a_sentence_and_leave_it_healthy(http, viewer, profile):
    for body in (b"", b"\xff", b"[]", b"[" * 100_000, b'{"type": "gossip"}', b'{"since": "0001-01-01T00:00:00Z"}'):
        reply = http.post("/api/find", content=body)
        assert (reply.status_code, bool(reply.json()["error"])) == (400, True), body[:40]
    with closing(HTTPConnection(viewer.hosts[0], timeout=30)) as connection:
        connection.request("POST", "/api/find", headers={"Content-Length": str(MAX_BODY_BYTES + 1)})
        assert connection.getresponse().status == 413
    assert profile.status()["healthy"]


def test_a_port_in_use_is_named(profile, viewer):
    ran = profile.run("ui", "--port", viewer.port)

    assert ran.status == 1 and f"Cannot listen on port {viewer.port}" in ran.err


def test_the_command_serves_without_any_extra_and_logs_nothing(profile, remember, tmp_path):
    remember("I keep bees")
    for extra in ("fastapi", "starlette", "uvicorn", "numpy", "mcp"):
        (tmp_path / f"{extra}.py").write_text("raise ModuleNotFoundError", encoding="utf-8")
    opened = tmp_path / "opened"
    (tmp_path / "browser.py").write_text(f"import sys; open({str(opened)!r}, 'w').write(sys.argv[1])", encoding="utf-8")
    browser = f'"{sys.executable}" "{tmp_path / "browser.py"}" %s'
    variables = environment(profile.home.path, PYTHONPATH=str(tmp_path), BROWSER=browser)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*SATCHEL, "ui"], env=variables, **pipes) as process:
        try:
            origin, _, token = process.stdout.readline().strip().partition("/#key=")
            headers = {"Origin": origin, "Authorization": f"Bearer {token}"}
            reply = httpx.post(f"{origin}/api/find", json={}, headers=headers, trust_env=False, timeout=30)
            link = wait_until(lambda: opened.exists() and opened.read_text(encoding="utf-8"), what="the browser")
            process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
            out, err = process.communicate(timeout=30)
        finally:
            process.kill()

    assert [memory["text"] for memory in json.loads(reply.text)["memories"]] == ["I keep bees"]
    assert link.startswith(f"{origin}/#key=") and token not in link
    assert (out, err.count("\n")) == ("", 1) and token not in err
    assert process.returncode == 0 or sys.platform == "win32"
