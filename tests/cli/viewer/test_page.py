"""The viewer as a person uses it, in Chromium."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from satchel import Memory
from satchel_hermes.state.callers import SeenCaller
from support import faults
from support.browser import viewing
from support.peers.metronix import MetronixDouble
from support.peers.vity import VityDouble
from support.profile import Profile
from support.service import wait_until_indexed

KILN = "My studio's kiln fires on Thursdays"
TRAIN = "I booked the night train to Vienna"
HOSTILE = (
    '<img src=x onerror="alert(1)"><script>alert(2)</script></textarea></pre><a href="javascript:alert(3)">kiln</a> '
    "<style>*{display:none}</style> &amp; ${alert(4)} `code` [link](/elsewhere)"
)


def texts(page):
    return page.locator(".entry .text")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def hold(profile, *held):
    writer = profile.memory.writer
    writer.store([writer.compose(text, space=profile.space) for text in held], "model")


def test_memories_are_found_by_words_type_day_and_space(page, viewer, profile, remember):
    remember(KILN, said_at=datetime(2025, 3, 1, 23, 30, tzinfo=UTC))  # The 2nd, in the browser's time zone.
    remember(TRAIN, type="preference", pinned=True, said_at=datetime(2025, 3, 5, tzinfo=UTC))
    remember("Ines keeps bees", space=f"{profile.space}/telegram:101")
    remember("Another profile's secret", space="another-profile")
    page.goto(viewer.link())
    expect(texts(page)).to_have_text([TRAIN, KILN])

    for chip, found in (("Fact", [KILN]), ("Pinned", [TRAIN]), ("All", [TRAIN, KILN])):
        click(page, chip)
        expect(texts(page)).to_have_text(found)
    page.get_by_label("Space").select_option("Everyone’s")
    expect(texts(page)).to_have_text(["Ines keeps bees", TRAIN, KILN])
    for bound in ("from", "to"):
        page.fill(f"[name={bound}]", "2025-03-02")
    expect(texts(page)).to_have_text([KILN])
    page.fill("[name=to]", "")
    page.get_by_label("Search memories").fill("Vienna")
    expect(texts(page)).to_have_text([TRAIN])
    expect(page.get_by_role("meter")).to_be_visible()
    page.get_by_label("Space").select_option("telegram:101")
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_scrolling_reaches_every_memory_once_and_in_order(page, viewer, profile, service, key):
    now = datetime.now(UTC)
    notes = [Memory(text=f"Note {n}", space=profile.space, said_at=now - timedelta(hours=n)) for n in range(120)]
    service.client(key).store_many(notes)
    page.goto(viewer.link())

    for count in (50, 100):
        expect(texts(page)).to_have_count(count)
        texts(page).last.scroll_into_view_if_needed()

    expect(texts(page)).to_have_text([note.text for note in notes])


def test_the_keyboard_alone_edits_pins_and_forgets(page, viewer, profile, remember):
    remember(KILN)
    remember(TRAIN)
    page.goto(viewer.link())
    expect(texts(page)).to_have_count(2)

    press(page, "j", "j", "e")
    expect(page.get_by_label("Text")).to_be_focused()
    page.keyboard.type(" at 4")
    press(page, "Tab", "Tab", *"clay, ", "Control+Enter")
    expect(page.locator("#toast")).to_have_text("Saved.")
    press(page, "p")
    expect(page.locator("#toast")).to_have_text("Pinned.")
    press(page, "k", "f", "Escape")
    expect(page.locator("dialog, .entry[aria-busy]")).to_have_count(1)  # Only the closed list of keys.
    assert TRAIN in profile.texts()
    press(page, "f", "Tab", "Enter")

    expect(texts(page)).to_have_text([f"{KILN} at 4"])
    expect(page.locator(".entry")).to_be_focused()
    (kept,) = profile.ok("list", "--json").json()
    assert (kept["text"], kept["pinned"], kept["tags"]) == (f"{KILN} at 4", True, ["clay"])
    press(page, "4")
    expect(page.locator(".verdict")).to_contain_text("Healthy")
    press(page, "/")
    expect(page.get_by_label("Search memories")).to_be_focused()


def test_a_long_memory_is_shown_in_part_and_edited_whole(page, viewer, profile, remember):
    long = "A line of my notes.\r\n" * 200 + "The end."
    remember(long)
    page.goto(viewer.link())
    expect(page.get_by_text("Read all")).to_be_visible()
    expect(texts(page)).not_to_contain_text("The end.")

    click(page, "Edit")
    expect(page.get_by_label("Text")).to_have_value(long.replace("\r", ""))
    page.locator(".editor").get_by_label("Type").select_option("Knowledge")
    click(page, "Save")

    expect(page.locator("#toast")).to_have_text("Saved.")
    assert [(m["text"], m["type"]) for m in profile.ok("list", "--json").json()] == [(long, "knowledge")]


def test_held_writes_are_approved_edited_or_rejected(page, viewer, profile):
    hold(profile, KILN, TRAIN, "I own a yacht")
    page.goto(viewer.link())
    expect(page.get_by_text("Nothing remembered yet")).to_be_visible()
    page.get_by_role("link", name="Review 3").click()
    expect(page.get_by_text("A model proposed it.")).to_have_count(3)

    press(page, "j", "a")
    expect(texts(page)).to_have_count(2)
    press(page, "e")
    page.get_by_label("Text").fill("I booked the day train")
    click(page, "Save and approve")
    expect(page.locator(".entry")).to_have_count(1)
    press(page, "r", "Tab", "Enter")

    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    expect(page.locator("#to-review")).to_be_hidden()
    assert profile.texts() == [KILN, "I booked the day train"]


def test_recall_shows_the_very_block_that_hermes_gets(page, viewer, profile, remember, service, key):
    remember(KILN)
    remember("Answer me briefly", type="preference")
    wait_until_indexed(service.client(key))
    message = "When does my studio's kiln fire?"
    page.goto(viewer.link())
    page.get_by_role("link", name="Recall").click()
    page.get_by_label("Message").fill(message)
    press(page, "Enter")

    expect(page.get_by_role("region", name="Recalled")).to_contain_text(re.compile(rf"{KILN}[01]\.\d\d"))
    expect(page.get_by_role("region", name="Your profile")).to_contain_text("Answer me briefly")
    assert profile.status()["recall"]["count"] == 0
    assert page.locator("pre").text_content() == profile.chat().ask(message)

    profile.ok("pause")
    press(page, "Enter")
    expect(page.get_by_text("Memory is paused")).to_be_visible()


def test_hostile_text_stays_text_in_every_view_and_fits_a_narrow_screen(page, viewer, profile, remember):
    space = f"{profile.space}/<i>x"
    remember(HOSTILE, tags=["<img src=x onerror=alert(5)>"], pinned=True)
    remember("W" * 600 + "\u202eevil", space=space, tags=["W" * 250])
    with profile.memory.state.transaction() as tx:
        tx.callers.put(SeenCaller("telegram:<i>", space, HOSTILE))
    hold(profile, f"{HOSTILE}\U000e0041\U000e0042")
    page.set_viewport_size({"width": 320, "height": 640})
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    def is_inert():
        assert not page.locator(":is(main, dialog, #toast) :is(img, script, style, a, i)").count()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.goto(viewer.link())
    page.get_by_label("Space").select_option("Everyone’s")
    expect(texts(page)).to_have_text(["W" * 600 + "U+202Eevil", HOSTILE])
    is_inert()
    page.locator(".entry").last.focus()
    press(page, "e")
    expect(page.get_by_label("Text")).to_have_value(HOSTILE)
    is_inert()
    press(page, "Escape", "f")
    expect(page.locator("blockquote")).to_have_text(HOSTILE)
    is_inert()
    press(page, "Escape", "2")
    page.get_by_label("Message").fill(HOSTILE)
    press(page, "Enter")
    expect(page.locator("pre")).to_contain_text("<script>alert(2)</script>")
    is_inert()
    press(page, "Escape", "3")
    expect(texts(page)).to_have_text([f"{HOSTILE}2 invisible characters"])
    is_inert()
    press(page, "4")
    expect(page.locator("main")).to_contain_text(HOSTILE)
    is_inert()
    assert {url.removeprefix(f"http://{viewer.hosts[0]}") for url in asked} <= {*viewer.files} | {
        f"/api/{route}" for route in ("enter", "about", "health", "spaces", "find", "recall", "review")
    }
    assert page.evaluate("try { document.body.innerHTML = '<b>' } catch (error) { error.name }") == "TypeError"


def test_an_outage_is_told_and_a_queued_edit_is_not_called_saved(page, viewer, profile, remember, network):
    remember(KILN)
    page.goto(viewer.link())
    expect(texts(page)).to_have_text([KILN])
    network.mode = faults.DOWN

    press(page, "j", "f", "Tab", "Enter")
    expect(page.locator("#toast")).to_contain_text("Not forgotten")
    expect(page.locator("#pulse")).to_have_text("Service not working")
    press(page, "p")
    expect(page.locator("#toast")).to_contain_text("Queued on disk, not delivered yet")
    expect(page.locator(".badge")).to_have_text(["Pinned", "Queued"])

    network.mode = faults.PASS
    profile.ok("sync")
    expect(page.locator(".badge")).to_have_text(["Pinned"])
    expect(page.locator("#pulse")).to_have_text("Healthy")


def test_while_the_service_is_down_what_is_queued_is_shown_as_such(page, viewer, profile, remember, network):
    remember(KILN)
    network.mode = faults.DOWN
    profile.ok("store", TRAIN)
    page.goto(viewer.link())

    expect(page.get_by_role("alert")).to_contain_text("Only what is queued on this machine is shown.")
    expect(texts(page)).to_have_text([TRAIN])
    network.mode = faults.PASS
    click(page, "Try again")
    expect(texts(page)).to_have_text([TRAIN, KILN])
    expect(page.get_by_role("alert")).to_have_count(0)


def test_an_edit_to_what_was_forgotten_elsewhere_fails_and_keeps_the_draft(page, viewer, profile, remember):
    memory = remember(KILN)
    page.goto(viewer.link())
    click(page, "Edit")
    page.get_by_label("Text").fill(TRAIN)
    profile.ok("forget", "--id", memory.id)

    click(page, "Save")

    expect(page.locator("#toast .bad")).to_be_visible()
    expect(page.get_by_label("Text")).to_have_value(TRAIN)
    assert profile.texts() == []


@pytest.mark.parametrize(
    ("name", "double", "actions"), [("vity", VityDouble, ["Forget"]), ("metronix", MetronixDouble, ["Edit", "Forget"])]
)
def test_only_what_the_service_can_do_is_offered(page, tmp_path, request, name, double, actions):
    with double() as peer:
        profile = Profile(tmp_path / name, peer.url, peer.key, service=name, workspace_id="MTRNIX", agent_id="hermes")
        request.addfinalizer(profile.close)
        profile.ok("store", KILN)
        with viewing(profile) as viewer:
            page.goto(viewer.link())
            if name == "vity":
                expect(page.get_by_text("cannot list its memories")).to_be_visible()
                expect(page.get_by_label("Space")).to_have_count(0)
                page.get_by_label("Search memories").fill("kiln")
            expect(page.locator(".actions button")).to_have_text(actions)
            if "Edit" in actions:
                click(page, "Edit")
                page.get_by_label("Text").fill(TRAIN)
                click(page, "Save")
                expect(page.locator("#toast")).to_have_text("Saved.")
                assert peer.texts() == [TRAIN]
            click(page, "Forget")
            page.get_by_role("dialog").get_by_role("button", name="Forget").click()
            expect(page.locator("#toast")).to_have_text("Forgotten.")
        assert peer.texts() == []


def test_the_token_leaves_the_address_and_travels_only_in_a_header(page, viewer, remember):
    remember(KILN)
    requests = []
    page.on("request", lambda request: requests.append(request))
    page.goto(f"http://{viewer.hosts[0]}/")
    expect(page.get_by_text("This satchel is closed")).to_be_visible()

    page.goto(viewer.link())
    expect(texts(page)).to_have_text([KILN])
    page.reload()
    expect(texts(page)).to_have_text([KILN])

    assert viewer.token not in page.url
    assert not any(viewer.token in request.url + (request.post_data or "") for request in requests)
    carriers = {name for request in requests for name, value in request.headers.items() if viewer.token in value}
    assert carriers == {"authorization"}
