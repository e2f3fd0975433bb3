"""The reasons that the service gives for leaving a memory out. The viewer's tests have the commonest ones."""

import pytest

KILN = "my studio's kiln fires on Thursdays"
WHEN = "when does my studio's kiln fire?"


def test_what_recall_may_not_look_at_is_archived_or_of_another_type(me):
    archived = me.client.store("my studio's kiln fires on Mondays")
    me.client.update(archived.id, status="archived")
    me.chat(KILN)

    assert me.near_misses(WHEN, types=["fact"]) == {archived.text: "archived", KILN: "type"}


def test_thanks_are_filler(me):
    me.chat(KILN, "thanks!")

    assert me.near_misses(WHEN) == {"thanks!": "filler"}


def test_a_question_without_its_answer_is_only_a_question(me):
    me.chat(KILN)
    me.chat("when does my studio's kiln fire next?")

    assert me.near_misses(WHEN) == {"when does my studio's kiln fire next?": "question"}


def test_a_follow_up_leaves_out_another_project(me):
    fernwick = "fernwick deploys with helm to the cluster, through the gitlab pipeline"
    me.chat("brightloom deploys with rsync to the vps, then restart the systemd unit")
    me.chat(fernwick)

    assert me.near_misses("now deploy it", ["fix the login bug in brightloom"], min_score=0) == {
        fernwick: "other project"
    }


def test_what_is_far_behind_the_best_match_is_outranked(busy_me):
    busy_me.chat(KILN)
    busy_me.chat("my studio has a leaking roof")

    assert busy_me.near_misses(WHEN)["my studio has a leaking roof"] == "outranked"


def test_what_only_the_users_own_minimum_keeps_out_is_blamed_on_that(busy_me):
    busy_me.chat(KILN)
    message = "which day is the pottery fired?"

    assert KILN in busy_me.notes(message)
    assert busy_me.near_misses(message, min_score=1)[KILN] == "min score"


@pytest.mark.parametrize("min_score", [None, 1])
def test_a_message_that_gets_the_last_chat_is_another_request_and_not_met_with_silence(busy_me, min_score):
    busy_me.chat(("set up the backup job for marlowe", "The job is created."), days_ago=1)

    reasons = busy_me.near_misses("pick up where we stopped", min_score=min_score)

    assert reasons["i take the 7.40 bus to the office"] == "other request"
    assert "silent" not in reasons.values()
