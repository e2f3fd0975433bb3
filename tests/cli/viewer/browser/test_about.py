"""About you."""

from playwright.sync_api import expect

from support import faults
from support.viewer import days_ago, on, on_satchel

RULE = "Always answer in British English."
FACT = "I am allergic to walnuts."


def about(profile):
    return [each["text"] for each in profile.ok("about", "--json").json()]


@on_satchel
def test_it_opens_on_dated_quotations_that_lead_to_their_place_and_on_the_brief(you, page, store, profile):
    store.turn(f"Hello 👋 there. {RULE}", said_at=days_ago(3))
    store.turn(FACT, said_at=days_ago(2))
    store.turn("I still need to renew my passport.", session="other")
    store.turn("My dentist appointment is tomorrow at 10.", session="other")
    store.settle()
    you.open()

    for section, text in {"Rules": RULE, "Facts": FACT, "Open items": "passport", "Coming events": "dentist"}.items():
        expect(page.get_by_role("region", name=section)).to_contain_text(text)
    brief = page.locator(".brief pre").text_content()
    assert RULE in brief and brief == profile.chat().ask("hi")
    you.click("Rules")
    expect(you.texts).to_have_text([RULE])
    page.reload()
    expect(you.texts).to_have_text([RULE])

    you.entry(RULE).get_by_role("link", name=f"{days_ago(3).year}, in a chat").click()
    expect(you.texts).to_have_text([f"Hello 👋 there. {RULE}", "Noted.", FACT, "Noted."])
    expect(page.locator(".target mark")).to_have_text(RULE)


@on_satchel
def test_a_corrected_fact_is_what_hermes_uses_and_the_old_version_can_go(you, page, store, profile):
    store.turn(FACT, "Understood, no walnuts for you.", said_at=days_ago(9))
    store.settle()
    you.open()

    you.click("Correct", you.entry(FACT))
    you.editor.fill("I am allergic to cashews.")
    you.press("Control+Enter")

    expect(you.toast).to_contain_text("1 other memory still says “walnuts”")
    store.settle()
    assert about(profile) == ["I am allergic to cashews."]
    block = profile.chat().ask("What am I allergic to?")
    assert "cashews" in block.splitlines()[-1] and FACT not in block
    you.click("Show")
    you.click("Forget 1 memory")
    expect(you.toast).to_contain_text("Forgot 1 memory")
    assert "walnuts" not in str(profile.texts())


@on("postgres")
def test_a_quotation_is_dismissed_pinned_and_forgotten_where_it_stands(you, page, store, profile):
    sister = "My sister Marta lives in Trieste."
    store.turn(RULE)
    store.turn(f"{sister} {'Could you look at the timetable and tell me what it says? ' * 5}", "Trieste it is.")
    store.settle()
    you.open()
    brief = page.locator(".brief")
    expect(brief).to_contain_text(RULE)

    you.click("Dismiss", you.entry(RULE))
    expect(brief).not_to_contain_text(RULE)
    assert about(profile) == [sister]
    you.press("u")
    expect(you.toast).to_have_text("Restored.")
    expect(brief).to_contain_text(RULE)

    you.click("Pin", you.entry(sister))
    expect(brief).to_contain_text(sister)
    expect(brief).not_to_contain_text("timetable")
    you.click("Forget", you.entry(sister))
    you.click("Forget 3 memories")
    expect(you.texts).to_have_text([RULE])
    expect(brief).not_to_contain_text(sister)
    assert profile.texts() == [RULE, "Noted."]


@on("sqlite")
def test_a_correction_made_during_an_outage_arrives(you, page, store, profile, network):
    store.turn(f"Hello there. {FACT}", said_at=days_ago(9))
    store.settle()
    with page.expect_response("**/api/source"):
        you.open()
    network.mode = faults.DOWN

    you.click("Correct")
    you.editor.fill("I am allergic to cashews.")
    you.click("Save")

    expect(you.toast).to_contain_text("Queued on disk")
    page.reload()
    you.see("Only what is queued")
    with profile.memory.delivery.lock(30):  # The service is back before the queue is delivered.
        network.mode = faults.PASS
        expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.locator(".quote > .text")).to_have_text(["I am allergic to cashews."])
    store.settle()
    assert profile.texts()[0] == "Hello there. I am allergic to cashews."
    assert about(profile) == ["I am allergic to cashews."]


@on("metronix", "released")
def test_without_highlights_it_shows_what_was_saved_and_the_other_views_work(you, page, store, profile):
    store.save("Answer briefly", type="preference")
    store.turn("My studio's kiln fires on Thursdays")
    store.settle()
    you.open()

    you.see("so this is what has been saved about you")
    expect(you.texts).to_have_text(["Answer briefly"])
    expect(page.get_by_role("button", name="Dismiss")).to_have_count(0)
    expect(page.locator(".brief pre")).to_contain_text("Answer briefly")
    you.go("chats?q=thur")
    expect(page.locator("mark")).to_have_text("Thursdays")
    you.go("recall")
    you.recall("When does my studio's kiln fire?")
    expect(page.locator("pre")).to_contain_text("Thursdays")
    expect(page.get_by_role("alert")).to_have_count(0)


@on("sqlite")
def test_quotations_from_one_message_share_its_pin_and_keep_their_places(you, page, store):
    store.turn(f"{FACT} {RULE}")
    store.settle()
    you.open()

    you.click("Pin", you.entry(FACT))
    you.click("Unpin", you.entry(RULE))
    expect(you.toast).to_have_text("Unpinned.")
    expect(page.locator(".badge.pinned")).to_have_count(0)
    you.click("Correct", you.entry(FACT))
    you.editor.fill("I am allergic to 🥜 and to cashews.")
    you.click("Save")
    expect(you.toast).to_contain_text("Corrected.")
    you.entry(RULE).get_by_role("link").click()

    expect(page.locator(".target mark")).to_have_text(RULE)


@on("sqlite")
def test_correcting_from_a_stale_tab_shows_the_conflict(you, page, store, profile):
    memory = store.save(FACT)
    store.settle()
    you.open()
    you.click("Correct")
    you.editor.fill("I am allergic to cashews.")
    profile.ok("edit", memory.id, "I am allergic to pecans.")
    store.settle()

    you.click("Save")

    expect(page.locator(".editor").get_by_role("alert")).to_contain_text("pecans")
    expect(you.editor).to_have_value("I am allergic to cashews.")
    you.click("Cancel")
    you.click("Discard")
    expect(you.texts).to_have_text(["I am allergic to pecans."])
    you.click("Forget")
    you.click("Forget 1 memory")
    you.see("Nothing lasting yet")
