"""I can see what Satchel takes to be lasting, and overrule it."""

import pytest

from satchel_hermes.memory import Deadline
from satchel_hermes.spaces import OWNER, visible_spaces
from support import faults
from support.profile import wishes

RULE = "Always answer me in British English."
FACT = "I am allergic to penicillin."
TODO = "I still need to renew the parking permit."
TASK = "Write a note to my landlord"


@pytest.fixture
def profile(new_profile):
    profile = new_profile()
    profile.chat().turn(f"{FACT} {RULE}")
    profile.chat().turn(TODO)
    profile.ok("sync")
    return profile


def listed(profile, *arguments):
    return {each["text"]: each for each in profile.ok("about", "--json", *arguments).json()}


def test_it_lists_my_words_by_kind_and_the_agent_reads_the_same(profile):
    profile.ok("store", "Locker 47", "--pin")
    profile.ok("sync")
    found, read = listed(profile), profile.chat().tool("profile")

    assert [found[text]["kind"] for text in (RULE, FACT, TODO)] == ["rule", "fact", "todo"]
    assert list(listed(profile, "--kind", "todo")) == [TODO]
    assert f"Rules\n  {found[RULE]['id']}  {found[RULE]['said_at'][:10]}" in profile.ok("about").out
    assert {each["text"] for key in ("standing_wishes", "facts", "todos", "events") for each in read[key]} == set(found)
    assert [each["text"] for each in read["standing_wishes"]] == [RULE]
    assert [each["text"] for each in read["memories"]] == ["Locker 47"]


def test_a_sentence_that_was_pinned_out_of_a_long_message_is_forgotten_with_it(new_profile):
    profile = new_profile()
    profile.chat().turn(f"{FACT} {'What would you cook for six people on a weekday evening? ' * 4}")
    profile.ok("sync")
    memory = profile.memory
    highlight = memory.about.find(listed(profile)[FACT]["id"], visible_spaces(OWNER, memory.config()), Deadline(10))
    memory.about.pin(highlight, True, Deadline(10))
    assert FACT in profile.texts()

    profile.ok("forget", "--yes", "--id", highlight.source)

    assert not [text for text in profile.texts() if FACT in text]


def test_a_dismissed_rule_stays_dismissed_also_in_a_home_that_imports_it(profile, new_profile, tmp_path):
    assert RULE in wishes(profile.chat().ask(TASK))

    profile.ok("about", "--dismiss", listed(profile)[RULE]["id"][:5].upper())
    profile.ok("sync")
    profile.ok("export", tmp_path / "export")
    other = new_profile("other")
    other.ok("import", tmp_path / "export")
    other.ok("sync")

    for home in (profile, other):
        assert set(listed(home)) == {FACT, TODO}
        assert wishes(home.chat().ask(TASK)) == ""
    assert RULE in profile.ok("list").out and "dismissed" not in profile.ok("list").out


def test_a_wrong_id_or_an_outage_changes_nothing(profile, network):
    ids = [each["id"] for each in listed(profile).values()]

    unknown, blank = profile.run("about", "--dismiss", "zzz"), profile.run("about", "--dismiss", " ")
    network.mode = faults.DOWN
    offline = profile.run("about", "--dismiss", ids[0])
    network.mode = faults.PASS

    assert (unknown.status, blank.status, offline.status) == (1, 2, 1)
    assert "satchel about" in unknown.err
    assert len(listed(profile)) == 3


def test_an_id_that_is_not_unique_is_refused(profile):
    for number in range(17):  # More than there are first characters.
        profile.ok("store", f"Shelf {number} holds glaze number {number + 50}")
    profile.ok("sync")
    firsts = [each["id"][0] for each in listed(profile).values()]

    ran = profile.run("about", "--dismiss", max(firsts, key=firsts.count))

    assert ran.status != 0 and "Give more" in ran.err
    assert len(listed(profile)) == len(firsts)


def test_status_says_when_my_pins_do_not_fit(new_profile):
    profile = new_profile(max_brief_tokens=60)
    for text in (
        "My locker is number 47, top row",
        "The boat is called Wren",
        "The shed is behind the orchard wall " * 4,
    ):
        profile.ok("store", text, "--pin")

    assert "no room for 1 of your pins" in profile.ok("status").out
    profile.configure(max_brief_tokens=300)
    assert "your pins" not in profile.ok("status").out


def test_a_sentences_id_given_for_a_memorys_leads_to_the_right_one(profile):
    todo = listed(profile)[TODO]

    for command in (["show"], ["pin"], ["forget", "--id"]):
        ran = profile.run(*command, todo["id"])
        assert ran.status == 1 and todo["source"] in ran.err and f"--dismiss {todo['id']}" in ran.err
    unknown = profile.run("forget", "--id", todo["source"], "--id", "nosuch")

    assert "No memory has the id nosuch." in unknown.err and "/v1/" not in unknown.err
    assert TODO in listed(profile)
