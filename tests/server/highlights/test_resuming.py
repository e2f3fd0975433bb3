"""Picking up where I left off, and what is still open. Today is Wednesday, 16 July 2025."""

from datetime import date

import pytest


@pytest.fixture
def worker(me):
    me.chat("I have to leave early, so the left margin can wait", days_ago=40)
    me.chat(
        ("add csv export to quillbase", "Added the export route."),
        ("the dates come out wrong in quillbase, fix the formatter next", "I left a note."),
        days_ago=9,
    )
    me.chat(("draft the newsletter for the choir", "Here is a draft."), ("add the concert dates", "Added."), days_ago=2)
    me.chat(
        ("set up the backup job for marlowe", "The job is created."),
        ("add a weekly restore check", "Added."),
        ("the restore check still fails on permissions, stopping here", "Understood."),
        days_ago=1,
    )
    me.chat(("what is the capital of Peru", "Lima."), days_ago=0.5)
    return me


@pytest.mark.parametrize("message", ["where did we leave off?", "let's continue"])
def test_resuming_gives_the_end_of_the_last_chat_of_substance(worker, message):
    notes = worker.notes(message)

    assert "fails on permissions" in notes
    assert "Peru" not in notes and "left margin" not in notes


def test_naming_a_project_gives_the_end_of_the_last_chat_on_it(worker):
    notes = worker.notes("where were we with quillbase")

    assert "fix the formatter next" in notes
    assert "permissions" not in notes


def test_a_day_gives_that_days_chats(worker):
    worker.chat("Monday is bin day", days_ago=50)

    notes = worker.notes("what did we do on monday?")

    assert "newsletter" in notes and "concert dates" in notes
    assert "bin day" not in notes and "marlowe" not in notes


def test_this_week_gives_this_weeks_chats(worker):
    notes = worker.notes("what did we do this week?")

    assert "newsletter" in notes and "marlowe" in notes
    assert "quillbase" not in notes


def test_what_is_open_leaves_out_what_i_closed(me):
    me.chat("I still need to renew the parking permit", "remind me to return Odile's ladder at some point")
    me.chat("got the new permit, so that's done")

    notes = me.notes("what's still open?")

    assert "ladder" in notes
    assert "permit" not in notes


def test_a_coming_month_gives_what_falls_due_in_it(me):
    me.chat("the boiler inspection is on 12 August", "my passport expires on 3 December")

    (match,) = me.matches("What is scheduled in December?")

    assert ("passport" in match.text, match.due) == (True, date(2025, 12, 3))


def test_tomorrow_is_the_day_after_it_was_said_and_what_is_long_past_leaves_the_brief(me):
    me.chat("my dentist appointment is tomorrow at 10", days_ago=30)
    me.chat("the plumber is coming tomorrow at 8", days_ago=0.2)

    assert [(match.text, match.due) for match in me.brief().matches] == [
        ("the plumber is coming tomorrow at 8", date(2025, 7, 17))
    ]


@pytest.fixture
def two_projects(me):
    me.chat("brightloom deploys with rsync to the vps, then restart the systemd unit")
    me.chat("fernwick deploys with helm to the cluster, through the gitlab pipeline")
    return me


@pytest.mark.parametrize(("project", "how"), [("brightloom", "rsync"), ("fernwick", "helm")])
def test_a_follow_up_stays_with_its_project(two_projects, project, how):
    notes = two_projects.notes("now deploy it", earlier=[f"fix the login bug in {project}"])

    assert how in notes
    assert {"rsync": "helm", "helm": "rsync"}[how] not in notes


@pytest.mark.parametrize(("project", "how"), [("brightloom", "rsync"), ("fernwick", "helm")])
def test_the_working_directory_is_a_hint_and_no_wall(two_projects, project, how):
    assert how in two_projects.matches("deploy the latest build", project=project)[0].text
    assert "helm" in two_projects.notes("how does fernwick deploy?", project=project)


def test_saying_that_a_todo_is_done_opens_no_new_one(me):
    me.chat("need to send the invoice to Priya")
    me.chat("sent the invoice to priya")

    assert [each.text for each in me.about() if each.kind == "todo"] == []


def test_what_is_left_of_a_todo_stays_open(me):
    me.chat("need to send the invoice to Priya")
    me.chat("sent the invoice to priya, still need to chase her for the contract")

    assert "contract" in me.notes("what's still open?")


def test_an_event_that_has_moved_falls_due_on_its_new_day(me):
    me.chat("dentist is on july 30 at 9:40")
    me.chat("dentist moved to july 18, 14:00")

    assert [(each.kind, each.due) for each in me.about()] == [("event", date(2025, 7, 18))]
    assert "dentist moved" in me.briefed()
