import pytest

from support.profile import Profile
from support.service import wait_until

LESSON = {"kind": "lesson", "text": "Pinning numpy fixed the nightly build.", "messages": [1, 2]}
INTENTION = {"kind": "intention", "text": "The user means to write the nightly changelog.", "messages": [3]}


@pytest.fixture
def profile(distilling, model, tmp_path):
    model.marks = lambda material: {"marks": []}
    model.notes = lambda material: {"notes": [LESSON, INTENTION]}
    profile = Profile(tmp_path / "home", distilling.url, distilling.new_key())
    chat = profile.chat()
    chat.finish("The nightly build broke on the upgrade", "Pinning numpy fixed it.")
    chat.finish("Some day I must write the changelog", "Tell me when you start on it.")
    yield profile
    wait_until(lambda: not profile.status()["distilling"])  # Or the next test's model would be asked.
    profile.close()


def listed(profile, *command):
    return [memory["text"] for memory in profile.ok(*command, "--json").json()]


def test_proposals_wait_for_review_and_are_not_proposed_again(profile, model):
    lesson, intention = profile.ok("reflect", "--json").json()
    assert (lesson["tags"], intention["tags"], lesson["space"]) == (["lesson"], ["intention"], profile.space)
    assert listed(profile, "review") == [LESSON["text"], INTENTION["text"]] and len(listed(profile, "list")) == 4

    profile.ok("review", "approve", lesson["id"])
    assert LESSON["text"] in listed(profile, "list")

    assert listed(profile, "reflect") == []
    model.notes = lambda material: {"notes": [note | {"text": f"Note: {note['text']}"} for note in (LESSON, INTENTION)]}
    assert listed(profile, "reflect") == []


def test_a_waiting_proposal_is_forgotten_with_any_message_that_its_words_came_from(profile):
    profile.ok("reflect")

    profile.ok("forget", "broke upgrade", "--yes")  # The intention cites another message, but has "nightly" from here.

    assert listed(profile, "review") == [] and b"changelog." not in profile.state_bytes()


def test_notes_without_grounds_are_dropped_and_other_people_are_never_shown(profile, model):
    profile.chat(platform="telegram", user_id="7", chat_id="7", chat_type="dm").finish("My secret is rhubarb")
    invented = LESSON | {"text": "The user sails a yacht."}
    model.notes = lambda material: {"notes": [invented, LESSON | {"messages": []}, LESSON | {"messages": [0, 99]}]}

    assert listed(profile, "reflect") == []
    assert len(model.shown("notes")) == 1 and "rhubarb" not in model.shown("notes")[0]


@pytest.mark.parametrize(("reply", "cure"), [("Blah blah", "SATCHEL_LLM_MODEL"), (403, "SATCHEL_LLM_KEY")])
def test_a_failing_model_is_named_with_the_cure(profile, model, reply, cure):
    model.notes = lambda material: reply

    ran = profile.run("reflect")

    assert ran.status == 1 and model.host in ran.err and cure in ran.err
