"""Forgetting a message, a subject, a chat and a period."""

from datetime import UTC, datetime

from playwright.sync_api import expect

from satchel import Memory
from support import faults
from support.viewer import KILN, TRAIN, on


def test_a_message_goes_with_the_reply_that_repeats_it(you, page, store, profile):
    store.turn("The shed code is 4417", "Got it: 4417.")
    store.turn(KILN)
    you.open("chat?id=a-chat")

    you.click("Forget", you.entry("shed code"))
    expect(you.dialog.locator(".text")).to_have_text(["The shed code is 4417", "Got it: 4417."])
    you.click("Forget 2 memories")

    expect(you.texts).to_have_text([KILN, "Noted."])
    expect(page.locator("h1")).to_have_text(KILN)
    assert "4417" not in profile.chat().ask("What is the shed code?") + str(profile.texts())


def test_a_subject_shows_the_commands_preview_and_only_what_is_ticked_goes(you, page, store, profile):
    store.turn("Quillon owes me 50 euros", "I will remember the debt.")
    store.save("Quillon's number ends in 12")
    store.save(KILN)
    you.open("memories?q=quillon")
    page.get_by_role("link", name="Forget this subject").click()

    offered = page.locator(".doomed .text")
    expect(offered).to_have_count(3)
    printed = profile.ok("forget", "quillon").out
    assert all(text in printed for text in offered.all_text_contents())
    assert "quillon" not in page.url
    page.get_by_role("checkbox", name="number ends").uncheck()
    you.press("Enter")  # On a box, that must not erase.
    store.save("Quillon came after the preview")
    you.click("Forget 2 memories")

    expect(you.toast).to_contain_text("Forgot 2 memories.")
    assert profile.texts() == ["Quillon's number ends in 12", KILN, "Quillon came after the preview"]


@on("postgres")
def test_a_subject_goes_whole_when_the_preview_lists_only_some(you, page, store, profile):
    store.client.store_many(Memory(text=f"Quillon {n}", space=profile.space, type="knowledge") for n in range(230))
    you.open("forget")
    page.get_by_label("Subject").fill("Quillon")
    you.press("Enter")

    you.see("And 130 more")
    page.get_by_label("Subject").fill("quillon")
    expect(page.locator(".choice")).to_have_count(0)  # A preview never stands under another subject.
    you.press("Enter")
    you.click("Show them")
    page.get_by_role("checkbox", name="Quillon 150").uncheck()
    you.click("Forget 229 memories")

    expect(you.toast).to_contain_text("Forgot 229 memories.")
    assert profile.texts() == ["Quillon 150"]


@on("postgres", "metronix")
def test_a_chat_and_a_period_are_forgotten_after_their_previews(you, page, store, profile):
    store.turn(KILN, session="clay")
    for day, text in ((1, "Before"), (2, "During"), (3, "After")):
        store.turn(text, "", session="days", said_at=datetime(2025, 3, day, 12, tzinfo=UTC))
    you.open("chat?id=clay")

    you.click("Forget this chat…")
    you.click("Forget 2 memories")
    you.see("Nothing is left of it")
    you.go("forget?what=period&from=2025-03-02&to=2025-03-02")
    expect(page.locator(".doomed .text")).to_have_text(["During"])
    you.click("Forget 1 memory")

    expect(you.toast).to_contain_text("Forgot 1 memory.")
    assert profile.texts() == ["Before", "After"]


@on("sqlite")
def test_during_an_outage_nothing_is_called_forgotten(you, store, profile, network):
    store.save(KILN)
    you.open("memories")
    you.click("Forget", you.entry(KILN))
    expect(you.dialog).to_contain_text(KILN)
    network.mode = faults.DOWN

    you.click("Forget 1 memory")

    expect(you.dialog.get_by_role("alert")).to_contain_text("Not forgotten. The service is untouched")
    expect(you.texts).to_have_text([KILN])
    network.mode = faults.PASS
    you.click("Forget 1 memory")
    you.see("Nothing remembered yet")
    assert profile.texts() == []


@on("vity")
def test_a_service_that_can_only_search_is_offered_nothing_else(you, page, profile):
    profile.ok("store", TRAIN)
    you.open("forget")
    expect(page.get_by_role("link", name="Chats")).to_be_hidden()
    expect(page.locator("main :is(.chip, select)")).to_have_count(0)

    you.go("memories")
    you.see("cannot list its memories")
    you.search("train")
    expect(page.locator(".actions button")).to_have_text(["Forget"])
    you.click("Forget")
    expect(you.dialog).to_contain_text(TRAIN)
    expect(page.get_by_role("checkbox")).to_have_count(0)
    you.click("Forget 1 memory")

    expect(you.toast).to_contain_text("Forgot 1 memory.")
    assert profile.ok("search", "train", "--json").json() == []


@on("metronix")
def test_a_service_without_pins_is_offered_none(you, page, store):
    store.save(KILN)
    you.open("memories")

    expect(page.locator(".actions button")).to_have_text(["Edit", "Forget"])
    expect(page.get_by_role("button", name="Pinned")).to_have_count(0)
    you.click("Edit")
    expect(page.locator(".editor :is(select, input)")).to_have_count(0)
