"""Chats, the list of memories, and search."""

import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from satchel import Memory
from satchel.models import Turn
from support.viewer import KILN, TRAIN, days_ago, on


def test_a_search_hit_opens_in_its_own_conversation(you, page, store):
    turns = [
        (KILN, "Then glaze on Wednesday.", "clay"),
        (TRAIN, "Sleep well.", "trip"),
        ("Which cone?", "Ten.", "clay"),
    ]
    for minutes, (user, assistant, session) in enumerate(turns):
        store.turn(user, assistant, session, said_at=days_ago(1) + timedelta(minutes=minutes))
    clay = [KILN, "Then glaze on Wednesday.", "Which cone?", "Ten."]
    you.open("memories")
    expect(you.texts).to_have_text([*clay, TRAIN, "Sleep well."])

    you.go("chats")
    expect(you.texts).to_have_text([KILN, TRAIN])
    you.search("glaze")
    you.press("Enter")
    expect(you.entry("glaze")).to_be_focused()
    you.press("Enter")

    expect(you.texts).to_have_text(clay)
    expect(page.locator(".target")).to_be_focused()
    expect(page.locator(".target mark")).to_have_text("glaze")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("glaze")
    expect(you.entry("glaze")).to_be_focused()


@on("postgres")
def test_long_chats_and_long_lists_are_read_to_their_ends(you, page, store, profile):
    def turn(number, session, said_at):
        user = f"Question number {number} of {session}"
        return Turn(user=user, assistant="Yes.", session=session, space=profile.space, said_at=said_at).memories()

    long = [m for number in range(110) for m in turn(number, "long", days_ago(2) + timedelta(minutes=number))]
    short = [m for number in range(15) for m in turn(0, f"short{number}", days_ago(1) - timedelta(minutes=number))]
    store.client.store_many([*long, *short, *turn(0, "old", days_ago(30))])
    you.open("chats")
    expect(you.texts).to_have_count(16)
    you.texts.last.scroll_into_view_if_needed()
    expect(you.texts).to_have_text(
        [f"Question number 0 of {s}" for s in [*map("short{}".format, range(15)), "long", "old"]]
    )

    you.go(f"chat?id=long&at={long[150].id}")
    expect(page.locator(".target")).to_be_in_viewport()
    for side, count in (("earlier", 121), ("earlier", 161), ("earlier", 191), ("later", 220)):
        you.click(f"Show {side} messages")
        expect(you.texts).to_have_count(count)
    assert you.texts.all_text_contents() == [memory.text for memory in long]
    expect(page.get_by_role("button", name="Show")).to_have_count(0)


@on("sqlite", "metronix")
def test_scrolling_reaches_every_memory_once_and_in_order(you, store, profile):
    notes = [Memory(text=f"Note {n}", space=profile.space, said_at=days_ago(0) - timedelta(hours=n)) for n in range(60)]
    store.client.store_many(notes)
    you.open("memories")

    expect(you.texts).to_have_count(50)
    you.texts.last.scroll_into_view_if_needed()

    expect(you.texts).to_have_text([note.text for note in notes])


@on("postgres", "metronix")
def test_filters_live_in_the_address(you, page, store, profile):
    store.save(KILN, said_at=datetime(2025, 3, 1, 23, 30, tzinfo=UTC))  # The 2nd, in the browser's time zone.
    store.save(TRAIN, type="preference", said_at=datetime(2025, 3, 5, tzinfo=UTC))
    store.save("Ines keeps bees", space=f"{profile.space}/telegram:101")
    store.save("Another profile's secret", space="another-profile")
    profile.chat(platform="telegram", user_id="101", chat_id="101", chat_type="dm")
    you.open("memories")
    expect(you.texts).to_have_text([TRAIN, KILN])

    you.click("Preference")
    expect(you.texts).to_have_text([TRAIN])
    page.go_back()
    expect(you.texts).to_have_text([TRAIN, KILN])
    page.get_by_label("Whose").select_option("Everyone’s")
    expect(you.texts).to_have_text(["Ines keeps bees", TRAIN, KILN])
    for bound in ("from", "to"):
        page.fill(f"[name={bound}]", "2025-03-02")
    you.click("Fact")
    you.search("kiln")
    expect(page.locator("mark")).to_have_text("kiln")
    page.get_by_role("link", name="Health").click()
    page.get_by_role("link", name="Memories").click()
    page.reload()

    expect(you.texts).to_have_text([KILN])
    expect(page.get_by_role("searchbox")).to_have_value("kiln")
    expect(page.get_by_role("button", name="Fact")).to_have_attribute("aria-pressed", "true")
    expect(page.get_by_label("Whose")).to_have_value("*")
    expect(page.locator("[name=to]")).to_have_value("2025-03-02")


def test_part_of_a_word_is_found_and_marked(you, page, store):
    long = f"{'Nothing happened that day. ' * 80}Then 🎉 Bjørn brought the feldspar."
    for text in (KILN, long, "The backups go to nas-07", "我的护照五月到期"):
        store.save(text)
    you.open("memories")

    marks = {"thur": ["Thursdays"], "bjo": ["Bjørn"], "dspar": ["feldspar"], "nas-0": ["nas", "07"], "护照": ["护照"]}
    for typed, marked in marks.items():
        you.search(typed)
        you.press("ArrowDown")
        expect(page.locator(".entry:focus mark")).to_have_text(marked)
    you.press("ArrowUp")
    expect(page.get_by_role("searchbox")).to_be_focused()


@on("sqlite", "released")
def test_a_search_within_pinned_finds_an_old_pin_behind_better_matches(you, store, profile):
    pin = "The spare key hangs behind the kiln, next to the gloves"
    store.save(pin, pinned=True, said_at=days_ago(400))
    store.client.store_many(Memory(text=f"Kiln {n}", space=profile.space) for n in range(60))
    store.client.store_many(Memory(text=f"Pin {n}", space=profile.space, pinned=True) for n in range(100))

    you.open("memories?kind=pinned&q=kiln")

    expect(you.texts.first).to_have_text(pin)
    expect(you.texts.filter(has_text=re.compile("^Kiln"))).to_have_count(0)
