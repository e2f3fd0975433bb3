"""A highlight lives and goes with its source, in its space, and I can take one back."""

from satchel.models import CUE_TAG, DISMISSED_TAG
from support.service import wait_until_indexed

RULE = "Always answer me in French."


def test_a_highlight_is_a_dated_quotation_and_no_memory(me):
    me.chat(f"Thanks. {RULE}")

    (highlight,), (memory,) = me.about(), me.client.list()

    assert (highlight.kind, highlight.text, highlight.always) == ("rule", RULE, True)
    assert (highlight.source, highlight.said_at) == (memory.id, memory.said_at)
    assert memory.text[highlight.start :] == RULE
    assert [(match.text, match.is_rule) for match in me.brief().matches] == [(RULE, True)]


def test_it_reaches_no_other_space(me):
    me.chat(RULE, space="guest")

    assert (me.about(), me.briefed(), me.notes("what language do I want answers in?")) == ([], "", "")
    assert len(me.about(["guest"])) == 1


def test_it_goes_when_its_source_is_forgotten_edited_or_archived(me):
    me.chat(RULE, "Never use emoji with me.", "Always give me metric units.")
    forgotten, edited, archived = (each.source for each in me.about())

    me.client.forget([forgotten])
    me.client.update(edited, text="thanks")
    me.client.update(archived, status="archived")

    assert (me.about(), me.briefed()) == ([], "")


def test_forgetting_what_closed_a_todo_opens_it_again(me):
    me.chat("I still need to renew the parking permit")
    me.chat("got the new permit, so that's done")
    assert not [each for each in me.about() if each.kind == "todo"]

    me.client.forget([next(me.client.list()).id])

    assert [each.kind for each in me.about()] == ["todo"]


def test_the_first_of_three_wishes_stays_replaced_when_the_second_is_forgotten(me):
    me.chat(RULE)
    me.chat("From now on, always answer me in German instead.")
    (second,) = me.about()
    me.chat(latest := "From now on, always answer me in Italian instead.")
    assert [each.text for each in me.about()] == [latest]

    me.client.forget([second.source])
    wait_until_indexed(me.client)

    assert [each.text for each in me.about()] == [latest]


def test_a_closed_todo_stays_closed_when_an_edit_moves_it_in_its_message(me):
    me.chat("Hi. I still need to renew the parking permit")
    (todo,) = me.about()
    me.chat("got the new permit, so that's done")

    me.client.update(todo.source, text=f"Good morning. {todo.text}")
    wait_until_indexed(me.client)

    assert not [each for each in me.about() if each.kind == "todo"]


def test_what_is_written_in_place_of_a_closed_todo_is_not_closed(me):
    me.chat("I still need to renew the parking permit")
    (todo,) = me.about()
    me.chat("got the new permit, so that's done")

    me.client.update(todo.source, text=RULE)
    wait_until_indexed(me.client)

    assert RULE in me.briefed()


def test_a_dismissed_highlight_stays_dismissed_when_its_source_is_marked_again(me):
    me.chat(f"{RULE} Never use emoji with me.")
    first = min(me.about(), key=lambda each: each.start)

    me.client.update(first.source, tags=[f"{DISMISSED_TAG}{first.start}"])
    me.client.update(first.source, type="episode", status="archived")
    me.client.update(first.source, status="active")
    wait_until_indexed(me.client)

    assert [each.text for each in me.about()] == ["Never use emoji with me."]


def test_a_cue_finds_a_memory_and_is_never_shown(busy_me):
    busy_me.client.store("Ask Wendeline first.", tags=[f"{CUE_TAG}buying new furniture"])
    wait_until_indexed(busy_me.client)

    assert busy_me.matches("buy a new sofa for the living room")[0].text == "Ask Wendeline first."


def test_the_brief_keeps_to_its_room_and_says_how_many_pins_are_left_out(me):
    for number in range(5):
        me.client.store(f"Bed {number} of the allotment gets its own watering schedule", pinned=True)

    brief = me.brief(max_chars=160)

    assert (len(brief.matches), brief.pins_left_out) == (2, 3)


def test_old_preferences_that_miss_the_brief_are_recalled_when_they_bear_on_the_message(me):
    me.client.store("I am allergic to sesame", type="preference", said_at="2020-01-01T00:00:00Z")
    for number in range(27):
        me.client.store(f"On shelf {number} of the study I like the books sorted by colour", type="preference")
    wait_until_indexed(me.client)

    assert "sesame" in me.shown("order lunch for me")
