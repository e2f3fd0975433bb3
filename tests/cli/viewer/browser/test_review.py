"""Review and Health."""

import pytest
from playwright.sync_api import expect

from satchel_hermes.state.outbox import Write
from support import faults
from support.viewer import KILN, TRAIN, on


@on("sqlite", "metronix")
def test_held_writes_are_approved_edited_or_rejected(you, page, store, profile):
    for text in (KILN, TRAIN, "I own a yacht"):
        store.hold(text)
    you.open()
    page.get_by_role("link", name="Review 3").click()
    expect(page.get_by_text("A model proposed it.")).to_have_count(3)

    you.press("j", "a")
    expect(you.texts).to_have_count(2)
    you.press("j", "e")
    you.editor.fill("I booked the day train")
    you.click("Save and approve")
    expect(page.locator(".settled")).to_have_count(2)
    you.press("j", "r", "Tab", "Enter")

    you.see("Nothing waits for review")
    expect(page.locator("#to-review")).to_be_hidden()
    assert profile.texts() == [KILN, "I booked the day train"]


@on("postgres", "metronix")
def test_a_card_says_what_it_replaces_and_all_that_approving_does(you, page, store, profile):
    profile.configure(review="all")
    old = store.save(KILN)
    chat = profile.chat()
    chat.ask("The kiln has moved to Fridays")
    assert "error" not in chat.tool("update", id=old.id, text="The kiln fires on Fridays")
    store.hold("Book with Alpenglow", pinned=True, type="preference", tags=["satchel:when:planning a trip"])
    you.open("review")

    replacement, pin = you.entry("Fridays"), you.entry("Alpenglow")
    expect(replacement.locator(".replaced")).to_contain_text(KILN)
    expect(replacement).not_to_contain_text("New memory")
    for effect in ("Pins it", "Files it as a preference", "Has it recalled for: planning a trip"):
        expect(pin.locator(".effects")).to_contain_text(effect)


@on("sqlite")
@pytest.mark.parametrize("hand", ["mouse", "keyboard"])
def test_approving_twice_approves_one(you, page, store, profile, hand):
    store.hold(KILN)
    store.hold(TRAIN)
    you.open("review")
    box = page.get_by_role("button", name="Approve").first.bounding_box()
    you.press("j")

    for _ in range(2):
        if hand == "mouse":
            page.mouse.click(box["x"] + 5, box["y"] + 5)
        else:
            you.press("a")
        expect(page.locator("#to-review")).to_have_text("1")
        page.wait_for_timeout(500)

    assert profile.texts() == [KILN]


@on("sqlite")
def test_rejecting_the_copy_of_a_built_in_entry_says_that_the_file_still_has_it(you, profile):
    profile.configure(review="all")
    profile.chat().builtin("user", action="add", content=KILN)
    you.open("review")

    you.click("Reject")
    expect(you.dialog).to_contain_text("Hermes’s own file still has the original text")
    expect(you.dialog).not_to_contain_text("for good")
    you.click("Reject", you.dialog)

    expect(you.toast).to_contain_text("USER.md")


@on("sqlite")
def test_review_left_open_follows_the_queue(you, page, store, profile):
    store.hold(KILN)
    you.open("review")
    expect(you.texts).to_have_text([KILN])

    profile.ok("review", "reject", "--all")
    store.hold(TRAIN)

    expect(you.texts).to_have_text([TRAIN])
    you.see("Decided elsewhere")
    expect(page.locator("#to-review")).to_have_text("1")


@on("postgres", "metronix")
def test_health_left_open_follows_and_the_viewer_delivers_what_a_chat_left_queued(you, page, store, profile, network):
    you.open("health")
    standings = page.locator(".pulse")
    expect(standings).to_have_text(["Healthy", "Healthy"])

    network.mode = faults.DOWN
    with profile.memory.state.transaction() as tx:  # As another process would, which wakes nobody here.
        memory = profile.memory.writer.compose(KILN, space=profile.space)
        tx.outbox.append(profile.memory.config(), [Write.storing(memory)])
    expect(standings).to_have_text(["Service not working", "Service not working"])
    network.mode = faults.PASS

    expect(standings).to_have_text(["Healthy", "Healthy"])
    assert [each.text for each in store.client.list(spaces=[profile.space])] == [KILN]
