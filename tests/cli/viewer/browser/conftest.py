"""Each test runs on SQLite, on PostgreSQL and on Metronix's double, unless `on` in `support.viewer` names fewer."""

import socket
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from support.browser import chromium, viewing
from support.faults import FaultProxy
from support.peers.metronix import MetronixDouble
from support.peers.vity import VityDouble
from support.profile import Profile
from support.released import released_service
from support.service import ServiceProcess, wait_until_indexed
from support.viewer import Person, Store

expect.set_options(timeout=30_000)

_DOUBLES = {"metronix": MetronixDouble, "vity": VityDouble}


@pytest.fixture(scope="session")
def postgres_service(postgres, tmp_path_factory):
    folder, english = tmp_path_factory.mktemp("service"), ["--languages", "english"]
    with ServiceProcess(folder, database=postgres.new_database(), arguments=english) as running:
        wait_until_indexed(running.client())
        yield running


@pytest.fixture(params=["sqlite", "postgres", "metronix"])
def kept_in(request):
    return request.param


@pytest.fixture
def access(kept_in, request, tmp_path):
    """The service's URL, a key to an empty account, and the settings that a home needs for it."""
    with ExitStack() as stack:
        if kept_in in _DOUBLES:
            double = stack.enter_context(_DOUBLES[kept_in]())
            yield double.url, double.key, {"service": kept_in, "workspace_id": "MTRNIX", "agent_id": "hermes"}
        elif kept_in == "released":
            service, key = released_service(tmp_path / "released")
            yield stack.enter_context(service).url, key, {}
        else:
            service = request.getfixturevalue("service" if kept_in == "sqlite" else "postgres_service")
            yield service.url, service.new_key(), {}


@pytest.fixture
def network(access):
    with FaultProxy(access[0]) as proxy:
        yield proxy


@pytest.fixture
def profile(access, network, tmp_path):
    _, key, settings = access
    made = Profile(tmp_path / "home", network.url, key, **settings)
    yield made
    made.close()


@pytest.fixture
def store(profile):
    return Store(profile)


# Playwright keeps an event loop running in this thread, so it must not outlive these tests.
@pytest.fixture(scope="package")
def tab():
    with chromium() as browser:
        yield browser.new_context(locale="en-GB", timezone_id="Europe/Vienna").new_page()


@pytest.fixture(scope="package")
def port():
    """One for every test, since Chromium starts a process for each new origin."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def viewer(profile, port):
    with viewing(profile, port) as running:
        yield running


@pytest.fixture
def page(tab, viewer):
    """A test fails if its page throws, breaks the content security policy or opens a prompt of its own."""
    faults = []

    def on_dialog(dialog):
        if dialog.type != "beforeunload":
            faults.append(dialog.message)
        dialog.accept()

    listeners = {
        "pageerror": lambda error: faults.append(str(error)),
        "console": lambda message: "Content Security Policy" in message.text and faults.append(message.text),
        "dialog": on_dialog,
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 900, "height": 600})
    yield tab
    tab.goto(f"http://{viewer.hosts[0]}/theme.css")  # Any file of the same origin stops the page.
    tab.evaluate("sessionStorage.clear()")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


@pytest.fixture
def you(page, viewer):
    return Person(page, viewer)
