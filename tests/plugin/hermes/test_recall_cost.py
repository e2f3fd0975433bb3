"""Hermes keeps every block for the rest of the chat, so each is paid for again and again."""

import re
from datetime import timedelta
from itertools import product

from satchel import Memory, Turn
from support import life

PLANTS = ["beans", "leeks", "roses", "garlic", "tulips", "kale", "dahlias", "squash", "mint", "peas"]
CHORES = ["watered", "pruned", "fed", "weeded", "netted"]


def test_fifty_turns_on_one_topic_are_given_under_ten_thousand_tokens(profile, service, key):
    notes = [
        f"In week {week} I {chore} the {plant} in bed {week * 7} of the garden, which took {week + 20} minutes. "
        "The soil was dry, the hose would not reach, and the wheelbarrow still has its flat tyre."
        for plant, chore, week in product(PLANTS, CHORES, range(8))
    ]
    service.client(key).store_many(Memory(text=text, space=profile.space) for text in notes)
    profile.ok("sync")
    chat = profile.chat()

    blocks = [chat.ask(f"When have I {chore} the {plant} in my garden?") for plant, chore in product(PLANTS, CHORES)]

    assert len(blocks[0]) > 1500
    assert sum(map(len, blocks)) < 4 * 10_000
    assert "netted the peas" in "".join(blocks), "The last question is still answered."


def test_a_changed_fact_is_shown_oldest_first_and_both_are_dated(profile, service, key):
    said = {"I take the tram to work": life.TODAY - timedelta(days=120), "I cycle to work now": life.TODAY}
    service.client(key).capture(
        Turn(user=text, assistant="", session=text, space=profile.space, said_at=at) for text, at in said.items()
    )
    profile.ok("sync")

    block = profile.chat().ask("How do I get to work?")

    assert re.search(r"2025-03-1\d.*tram.*\n.*2025-07-1\d.*cycle", block)


def test_a_budget_smaller_than_the_best_passage_shows_its_beginning(new_profile):
    profile = new_profile(max_recall_tokens=60)
    profile.ok("store", "The kiln fires on Thursdays. " + "It takes a long while to cool down afterwards. " * 7)
    profile.ok("sync")

    block = profile.chat().ask("When does the kiln fire?")

    assert "Thursdays" in block
    assert len(block) <= 240
