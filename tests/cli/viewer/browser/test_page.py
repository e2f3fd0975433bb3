"""What holds for every view: text stays text, errors are sentences, it fits a phone, and the token stays private."""

import re

import pytest
from playwright.sync_api import expect

from satchel_hermes.state.callers import SeenCaller
from support import faults
from support.viewer import KILN, on

HOSTILE = (
    '<img src=x onerror="alert(1)"><script>alert(2)</script></textarea></pre><a href="javascript:alert(3)">kiln</a> '
    "<style>*{display:none}</style> &amp; ${alert(4)} `code` [link](/elsewhere)"
)
JARGON = re.compile(r"[a-z](Error|Exception)\b|/v\d/|/api/|\b(GET|POST|PATCH)\b|Errno|Traceback|undefined|\[object")


@on("sqlite")
def test_hostile_text_stays_text_in_every_view_and_fits_a_phone_in_the_dark(you, page, viewer, store, profile):
    space = f"{profile.space}/<i>x"
    old = store.save(HOSTILE, tags=["<img src=x onerror=alert(5)>"], pinned=True)
    store.save("W" * 600 + "\u202eevil", space=space, tags=["W" * 250])
    store.turn(HOSTILE, "W" * 600, session="<i>&at=#")
    with profile.memory.state.transaction() as tx:
        tx.callers.put(SeenCaller("telegram:<i>", space, HOSTILE))
    store.hold(f"{HOSTILE}\U000e0041\U000e0042", supersedes=[old.id], tags=["satchel:when:<i>"])
    store.settle()
    page.set_viewport_size({"width": 320, "height": 640})
    page.emulate_media(color_scheme="dark")

    def is_inert(shows="<script>alert(2)</script>"):
        expect(page.locator("body")).to_contain_text(shows)
        expect(page.locator("main [aria-busy=true]:not(.entry)")).to_have_count(0)
        assert not page.locator(":is(main, dialog, #toast) :is(img, script, style, i, a:not([href^='#']))").count()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    you.open()
    is_inert()
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(22, 26, 24)"
    page.emulate_media(color_scheme="light")
    you.go("chats")
    is_inert()
    page.locator(".entry.chat").click()
    is_inert("Forget this chat")
    expect(you.texts).to_have_text([HOSTILE, "W" * 600])
    you.go("memories?space=*")
    is_inert("WU+202Eevil")
    you.entry("onerror=alert(5)").focus()
    you.press("e")
    expect(you.editor).to_have_value(HOSTILE)
    is_inert()
    you.press("Escape", "f")
    expect(you.dialog).to_contain_text(HOSTILE)
    is_inert()
    you.go("forget")
    page.get_by_label("Subject").fill("kiln")
    you.press("Enter")
    is_inert()
    you.go("recall")
    you.recall(HOSTILE)
    is_inert()
    you.go("review")
    is_inert("2 invisible characters")
    you.go("health")
    is_inert()
    assert page.evaluate("try { document.body.innerHTML = '<b>' } catch (error) { error.name }") == "TypeError"


@pytest.mark.parametrize(
    ("kept_in", "mode", "cause"),
    [
        ("sqlite", faults.DOWN, "the connection broke"),
        ("sqlite", faults.status(401), "refused the key"),
        ("metronix", faults.status(500), "failed"),
    ],
)
def test_every_failure_is_a_sentence_with_its_cause(you, page, profile, network, mode, cause):
    network.mode = mode
    you.open()

    for address in ("chats", "about", "chat?id=a", "memories?q=a", "recall?message=Where+is+my+key", "health"):
        you.go(address)
        expect(page.get_by_role("alert").first).to_contain_text(cause)
        assert not JARGON.search(page.locator("body").inner_text()), address


@on("sqlite")
def test_a_mangled_address_gets_a_view_or_a_sentence(you, page):
    you.open()

    for address, said in {
        "constructor": "About you",
        "memories?kind=toString&from=never&to=9999-01-01": "between the years",
        "memories?space=another-profile": "no such space",
        "chat?at=%20&quote=x": "The address may be incomplete",
        "chat": "Nothing is left of it",
        "forget?what=period&from=2025-03-05&to=2025-03-01": "The first day comes after the last",
    }.items():
        you.go(address)
        you.see(said)
        assert not JARGON.search(page.locator("body").inner_text()), address


@on("sqlite")
def test_the_token_leaves_the_address_and_reaches_a_second_tab(you, page, viewer, store):
    store.save(KILN)
    requests = []

    def note(request):
        requests.append(request)

    page.on("request", note)
    page.goto(f"http://{viewer.hosts[0]}/")
    you.see("This satchel is closed")

    you.open("memories?q=kiln")
    second = page.context.new_page()
    second.goto(page.url)
    expect(second.locator(".entry .text")).to_have_text([KILN])
    second.close()
    page.remove_listener("request", note)

    assert viewer.token not in page.url
    assert all(request.url.startswith(f"http://{viewer.hosts[0]}/") for request in requests)
    assert not any(viewer.token in request.url + (request.post_data or "") for request in requests)
    carriers = {name for request in requests for name, value in request.headers.items() if viewer.token in value}
    assert carriers == {"authorization"}
