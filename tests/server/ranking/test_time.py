from datetime import datetime, timedelta, timezone

import pytest

from satchel import Memory

CHANGES = [
    ("I take the tram to work", "I cycle to work now", "How do I get to work?"),
    ("I enjoy olives", "I can't stand olives any more", "Do I enjoy olives?"),
    ("I live in Porto", "I moved to Lyon", "Where do I live?"),
    ("My desk is on floor 2", "My desk is on floor 5", "Which floor is my desk on?"),
    ("My editor is Vim", "I switched from Vim to Helix", "Which editor do I use?"),
    ("The stand-up is at 09:20", "The stand-up was rescheduled to 10:15", "When is the stand-up?"),
]


@pytest.mark.parametrize(("old", "new", "question"), CHANGES)
def test_a_changed_fact_comes_before_the_old_one_which_stays(empty, old, new, question):
    empty.say(old, new, "I enjoy figs")

    assert empty.recall(question)[:2] == [new, old]
    assert empty.search(question)[:2] == [new, old]


@pytest.mark.parametrize(
    ("first", "later", "question"),
    [
        ("My dog is called Biscuit", "My cat is called Pepper", "What is my dog called?"),
        ("Ana lives in Porto", "Bruno moved to Lyon", "Where does Ana live?"),
        ("I enjoy figs", "I can't stand olives any more", "Do I enjoy figs?"),
    ],
)
def test_a_later_fact_about_something_else_does_not_come_first(empty, first, later, question):
    empty.say(first, later)

    assert empty.recall(question)[0] == first


def test_a_fact_that_changed_back_is_shown_with_its_latest_date(empty):
    empty.say("I enjoy olives", "I can't stand olives any more", "I enjoy olives")

    best = empty.matches("Do I enjoy olives?", purpose="recall")[0]

    assert best.id == next(empty.client.list()).id


def test_a_superseded_fact_is_not_recalled_and_a_search_lists_it_after_the_new_one(empty):
    old = empty.client.store("The shed code is 6031")
    empty.save("The code for the shed is now 7742", supersedes=[old.id])

    assert empty.recall("What is the shed code?") == ["The code for the shed is now 7742"]
    assert empty.search("shed code") == ["The code for the shed is now 7742", old.text]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How did I get to work in March?", "tram"),
        ("What was I reading in March?", "Middlemarch"),
        ("What was I reading last week?", "Piranesi"),
        ("What did I do last week?", "repainted"),
        ("What did we talk about yesterday?", "leaking tap"),
        ("What is due in May?", "Passport"),
    ],
)
def test_a_named_time_picks_what_was_said_then(full, question, answer):
    assert answer in full.recall(question)[0]


def test_a_time_in_which_nothing_was_said_recalls_nothing(full):
    assert full.recall("What did we talk about in December 2019?") == []


def test_yesterday_is_the_askers_own(empty):
    auckland = timezone(timedelta(hours=12))
    said = {day: datetime(2025, 7, day, 8, tzinfo=auckland) for day in (14, 15, 16)}
    empty.client.store_many(Memory(text=f"Swam {day} lengths", said_at=at) for day, at in said.items())

    assert empty.recall("What did I do yesterday?", now=said[16] + timedelta(hours=6)) == ["Swam 15 lengths"]
