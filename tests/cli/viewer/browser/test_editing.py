"""Edits, drafts and conflicts."""

import pytest
from playwright.sync_api import expect

from satchel.models import Changes
from support import faults
from support.viewer import KILN, TRAIN, on

LONG = "A line of my notes.\r\n" * 200 + "The end."


@on("postgres")
def test_the_keyboard_alone_edits_pins_and_forgets(you, page, store, profile):
    store.save(KILN)
    store.save(TRAIN)
    you.open()
    you.press("3")
    expect(page.locator(".ledger .entry")).to_have_count(2)

    you.press("j", "ArrowDown", "e")
    expect(you.editor).to_be_focused()
    page.keyboard.type(" at 4")
    you.press("Tab", "Tab", *"clay, ", "Control+Enter")
    expect(you.toast).to_have_text("Saved.")
    you.press("p")
    expect(you.toast).to_have_text("Pinned.")
    you.press("k", "f")
    expect(you.dialog).to_contain_text(TRAIN)
    you.press("Escape")
    expect(page.locator("dialog, .entry[aria-busy]")).to_have_count(1)  # Only the closed list of keys.
    assert TRAIN in profile.texts()
    you.press("f")
    expect(you.dialog).to_contain_text(TRAIN)
    you.press("Tab", "Enter")

    expect(you.texts).to_have_text([f"{KILN} at 4"])
    expect(page.locator(".entry")).to_be_focused()
    (kept,) = profile.ok("list", "--json").json()
    assert (kept["text"], kept["pinned"], kept["tags"]) == (f"{KILN} at 4", True, ["clay"])
    you.press("7")
    expect(page.locator(".verdict")).to_contain_text("Healthy")
    you.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()


@on("sqlite")
def test_a_long_memory_is_shown_in_part_and_keeps_its_text_when_its_type_changes(you, page, store, profile):
    store.save(LONG)
    you.open("memories")
    expect(page.get_by_text("Read all")).to_be_visible()
    expect(you.texts).not_to_contain_text("The end.")

    you.click("Edit")
    page.locator(".editor").get_by_label("Type").select_option("Knowledge")
    you.click("Save")

    expect(you.toast).to_have_text("Saved.")
    assert [(m["text"], m["type"]) for m in profile.ok("list", "--json").json()] == [(LONG, "knowledge")]


@on("sqlite")
def test_editing_tags_keeps_those_with_commas_quotes_and_spaces_whole(you, page, store, profile):
    tags = ["Okafor, Ada", '12" wheel', '"raku"', " padded ", ","]
    store.save(KILN, tags=tags)
    you.open("memories")

    you.click("Edit")
    field = page.get_by_label("Tags")
    field.fill(f'{field.input_value()}, clay,, "Linz, Austria" , 6" tile, 8" tile')
    you.click("Save")

    expect(you.toast).to_have_text("Saved.")
    (kept,) = profile.ok("list", "--json").json()
    assert kept["tags"] == [*tags, "clay", "Linz, Austria", '6" tile', '8" tile']


@on("sqlite")
def test_a_draft_outlives_filters_other_views_escape_and_a_reload(you, page, store, profile):
    store.save(KILN)
    you.open("memories")
    you.click("Edit")
    you.editor.fill(TRAIN)

    you.press("Escape")
    you.click("Keep editing")
    you.click("Emotion")
    you.see("Nothing matches")
    you.click("All")
    expect(you.editor).to_have_value(TRAIN)
    page.get_by_role("link", name="Health").click()
    with page.expect_event("dialog") as question:
        page.reload()
    assert question.value.type == "beforeunload"
    page.get_by_role("link", name="Drafts 1").click()
    expect(you.editor).to_have_value(TRAIN)
    you.click("Save")

    expect(you.toast).to_have_text("Saved.")
    expect(page.get_by_role("link", name="Drafts")).to_be_hidden()
    assert profile.texts() == [TRAIN]


@on("sqlite")
def test_drafts_of_a_quotation_and_of_a_held_write_outlive_a_reload(you, page, store):
    store.save(KILN)
    store.hold(TRAIN)
    store.settle()
    you.open()
    you.click("Correct")
    you.editor.fill("A first draft")
    you.go("review")
    you.click("Edit")
    you.editor.fill("A second draft")

    page.reload()

    expect(you.editor).to_have_value("A second draft")
    you.go("about")
    expect(you.editor).to_have_value("A first draft")
    you.click("Cancel")
    you.click("Discard")
    expect(page.get_by_role("link", name="Drafts 1")).to_be_visible()


@pytest.mark.parametrize(("kept_in", "mode"), [("postgres", faults.PASS), ("sqlite", faults.DOWN)])
def test_saving_from_a_stale_tab_shows_the_conflict(you, page, store, profile, network, mode):
    memory = store.save(KILN)
    you.open("memories")
    you.click("Edit")
    you.editor.fill("It fires on Mondays")
    network.mode = mode
    profile.memory.correct(memory.id, memory.space, Changes(text="It fires on Fridays"), 5)

    you.click("Save")

    expect(page.locator(".editor").get_by_role("alert")).to_contain_text("It fires on Fridays")
    expect(you.editor).to_have_value("It fires on Mondays")
    network.mode = faults.PASS
    assert profile.texts() == ["It fires on Fridays"]
    you.click("Save")
    expect(you.toast).to_have_text("Saved.")
    assert profile.texts() == ["It fires on Mondays"]


@on("postgres", "metronix")
def test_an_edit_to_what_was_forgotten_elsewhere_fails_and_keeps_the_draft(you, store, profile):
    memory = store.save(KILN)
    you.open("memories")
    you.click("Edit")
    you.editor.fill(TRAIN)
    profile.ok("forget", "--id", memory.id)

    you.click("Save")

    expect(you.toast).to_contain_text("no longer there")
    expect(you.editor).to_have_value(TRAIN)
    assert profile.texts() == []


@on("sqlite", "metronix")
def test_during_an_outage_a_long_memory_is_edited_and_the_edit_outlives_a_reload(you, page, store, profile, network):
    store.save(LONG)
    you.open("memories?q=notes")
    expect(you.texts).to_have_count(1)
    network.mode = faults.DOWN

    you.click("Edit")
    expect(you.editor).to_have_value(LONG.replace("\r", ""))
    you.editor.fill("My notes are short now")
    you.click("Save")
    expect(you.toast).to_contain_text("Queued on disk, not delivered yet")
    page.reload()

    expect(page.get_by_role("alert")).to_contain_text("Only what is queued on this machine is shown.")
    expect(you.texts).to_have_text(["My notes are short now"])
    expect(page.locator(".badge")).to_have_text(["Queued"])
    network.mode = faults.PASS
    expect(page.locator(".badge")).to_have_count(0)
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(you.texts).to_have_text(["My notes are short now"])


@on("sqlite", "metronix")
def test_editing_the_copy_of_a_built_in_entry_says_that_the_file_still_has_it(you, profile):
    profile.chat().builtin(action="add", content=KILN)
    profile.ok("sync")
    you.open("memories")

    you.click("Edit")
    you.editor.fill(TRAIN)
    you.click("Save")

    expect(you.toast).to_contain_text("Hermes’s own file still has the original text")
    expect(you.toast).to_contain_text("MEMORY.md")


@on("sqlite")
def test_a_queued_edit_that_is_then_refused_does_not_pass_for_delivered(you, page, store, network):
    store.save(KILN)
    you.open("memories")
    you.click("Edit")
    you.editor.fill(TRAIN)
    network.mode = faults.DOWN
    you.click("Save")
    expect(page.locator(".badge")).to_have_text("Queued")

    network.mode = faults.status(422)

    page.get_by_role("link", name="Not delivered: see Review").click()
    expect(page.locator(".card")).to_contain_text(TRAIN)


@on("sqlite")
def test_an_edit_that_is_all_private_is_refused_with_the_cause(you, store, profile):
    store.save(KILN)
    you.open("memories")

    you.click("Edit")
    you.editor.fill(f"<private>{TRAIN}</private>")
    you.click("Save")

    expect(you.toast).to_contain_text("what is in <private> tags is never kept")
    assert profile.texts() == [KILN]
