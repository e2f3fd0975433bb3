"""A wrong statement never appears without its correction."""

import pytest

from support.service import wait_until_indexed


@pytest.mark.parametrize(
    ("exchange", "correction", "right"),
    [
        (("what's the ip of tofu", "tofu is at 10.20.0.12."), "no thats wrong, its 10.20.0.10", "10.20.0.10"),
        (("when is my piano lesson", "Your piano lesson is on Tuesday."), "nope, wednesday", "wednesday"),
        (("my accountant is Mr Oyelaran", "Noted."), "sorry, i meant Mrs Oyelaran", "Mrs Oyelaran"),
    ],
)
def test_my_correction_comes_with_what_it_corrects(busy_me, exchange, correction, right):
    busy_me.chat(exchange, (correction, "Thanks."))

    matches = busy_me.matches("who is my accountant" if "accountant" in exchange[0] else exchange[0])

    (corrected,) = [match for match in matches if right in match.text]
    assert [match.text for match in matches if match.text in exchange and corrected.id not in match.corrected_by] == []


def test_a_denial_and_the_bare_question_before_it_are_not_shown(me):
    me.chat(("What is my cat called?", "I don't have any information about your cat. Could you tell me?"))
    me.chat("We adopted a cat and named her Juniper.")

    assert me.notes("What is my cat called?") == "We adopted a cat and named her Juniper."


def test_an_edit_is_dated_when_it_was_made(me):
    saved = me.client.store("I am allergic to walnuts", said_at="2025-01-01T00:00:00Z")
    me.chat("remember the walnuts thing when you order, I'm allergic")
    me.client.update(saved.id, text="I am allergic to cashews")
    wait_until_indexed(me.client)

    newest = max(me.matches("which nuts am I allergic to?"), key=lambda match: match.said_at)

    assert newest.text == "I am allergic to cashews"


def test_a_later_change_comes_with_the_old_fact(busy_me):
    busy_me.chat("swimming lessons are on saturdays at 9")
    busy_me.chat("swimming lessons have moved to sundays now")

    assert "sundays" in busy_me.notes("what time on saturday is swimming?")


def test_an_early_version_of_a_fact_that_changes_daily_is_shown_with_the_latest(me):
    weights = {days_ago: f"Update: my weight is now {70 + days_ago / 10} kg." for days_ago in range(80, 0, -1)}
    weights[80] = "Update: my weight is now 78.0 kg, says the scale at Kestrel Gym."
    for days_ago, said in weights.items():
        me.chat(said, days_ago=days_ago)

    notes = me.notes("what was my weight at Kestrel Gym?")

    assert weights[80] in notes
    assert weights[1] in notes


def test_an_error_that_i_paste_again_gets_the_fix(busy_me):
    error = "OperationalError: could not translate host name to address: Temporary failure in name resolution"
    busy_me.chat((f"getting this\n{error}", "Add the container to the backend network, and restart it."))

    assert "backend network" in busy_me.notes(error)


def test_a_change_that_shares_only_a_number_comes_with_the_old_fact(busy_me):
    busy_me.chat("the bakery site lives on my vps oriole.example, nginx in front, admin panel on port 8443")
    busy_me.chat("too many bots, so I have moved it off 8443 and it is behind the vpn now")

    assert "behind the vpn" in busy_me.notes("where does the bakery site live?")
