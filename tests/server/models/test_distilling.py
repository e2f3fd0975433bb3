import json
import threading
import time
from datetime import UTC, datetime, timedelta

import pytest

from satchel import Turn, internal
from satchel.distilling import Messages, queue
from support.models import KEY, mark, mark_all, number_of
from support.service import ServiceProcess, wait_until, without_model

MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)


def say(client, text, reply="Noted.", day=0, session=None, space="default"):
    said_at = MONDAY + timedelta(days=day)
    messages = Turn(
        user=text, assistant=reply, session=session or f"day {day}", space=space, said_at=said_at
    ).memories()
    client.store_many(messages)
    return [message.id for message in messages]


def derived(client, space="default"):
    """What was made of the turns, oldest first, once nothing is owed."""
    wait_until(lambda: not client.check().distilling, 30, "distilling")
    return [memory for memory in client.list(spaces=[space], oldest_first=True) if memory.origin.kind == "derived"]


def states(client):
    return {memory.text.split()[-1]: memory.status for memory in derived(client)}


def test_a_fact_cites_its_turn_stays_in_its_space_and_is_forgotten_with_it(client, model):
    sources = say(client, "I keep bees in Porto", space="ines")
    say(client, "I keep goats in Porto", space="rui")

    (fact,) = derived(client, "ines")

    assert (fact.text, fact.type, fact.origin.sources) == ("I keep bees in Porto", "fact", sources[:1])
    assert fact.id in [match.id for match in client.search("bees", spaces=["ines"])]
    assert len(model.shown("marks")) == 2 and client.profile(spaces=["ines"]) == []
    assert client.check().sends_text_to == [model.host] and model.keys == {f"Bearer {KEY}"}
    client.forget(sources[:1], spaces=["ines"])
    assert derived(client, "ines") == [] and len(derived(client, "rui")) == 1


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("Never restart staging without asking", "Restart staging without asking"),
        ("My friend Odile is afraid of dogs", "The user is afraid of dogs"),
    ],
)
def test_only_the_users_own_sentence_can_be_shown(client, model, said, written):
    model.marks = lambda material: {"facts": [written], "marks": [mark(1, text=written, about=written, cues=[written])]}
    say(client, said)

    assert [fact.text for fact in derived(client)] == [said]
    assert {match.text for match in client.search(written)} == {said}


def test_one_request_covers_a_quiet_stretch(client, model):
    client.capture(Turn(user=f"I own hive {number}", assistant="", session="bees") for number in range(10))

    assert len(derived(client)) == 10 and len(model.asked) == 1


def test_a_changed_fact_supersedes_the_old_which_stands_again_if_the_change_is_forgotten(client, model):
    model.marks = lambda material: {"marks": [mark(1, replaces=[201])]}
    turns = []
    for day, city in enumerate(["Lisbon", "Porto", "Faro"]):
        turns.append(say(client, f"I live in {city}", day=day))
        derived(client)
    _, porto, faro = turns
    assert states(client) == {"Lisbon": "superseded", "Porto": "superseded", "Faro": "active"}

    client.forget(porto)
    assert states(client) == {"Lisbon": "superseded", "Faro": "active"}
    client.forget(faro)
    assert states(client) == {"Lisbon": "active"}


def test_a_turn_that_arrives_late_does_not_supersede_a_newer_fact(client, model):
    model.marks = lambda material: {"marks": [mark(1, replaces=[201])]}
    say(client, "I live in Porto", day=5)
    derived(client)
    say(client, "I live in Lisbon", day=1)

    assert states(client)["Porto"] == "active"


def test_a_model_cannot_overrule_a_person(client, model):
    saved = client.store("I live in Lisbon")
    say(client, "I live in Lisbon")
    derived(client)
    model.marks = lambda material: {"marks": [mark(1, replaces=[number_of(material, "I live in Lisbon")])]}

    say(client, "I live in Porto", day=1)

    assert states(client) == {"Porto": "active"} and client.get(saved.id).status == "active"


def test_what_is_said_again_is_not_derived_again(client):
    for day in range(2):
        say(client, "I keep bees", day=day)

    assert [fact.text for fact in derived(client)] == ["I keep bees"]


def test_editing_a_turn_erases_what_was_made_of_its_old_words(client):
    sources = say(client, "I keep bees")
    assert derived(client)

    client.update(sources[0], text="I keep goats")

    assert derived(client) == []


def test_a_quiet_session_is_summarised_stretch_by_stretch_and_never_twice(client, model):
    model.marks = lambda material: {"marks": []}
    turns = [
        Turn(user=f"Glaze {n} " + "cracked again " * 60, assistant="Fire it slower. " * 50, session="kiln")
        for n in range(10)
    ]
    messages = [message for turn in turns for message in turn.memories()]
    client.store_many(messages[:18])
    assert len(derived(client)) == 2
    client.store_many(messages[18:])

    summaries = derived(client)

    assert [(summary.type, summary.tags) for summary in summaries] == [("episode", ["summary"])] * 3
    assert [source for summary in summaries for source in summary.origin.sources] == [m.id for m in messages]
    client.forget([messages[0].id])
    assert derived(client) == summaries[1:]


def test_a_slow_model_delays_nothing_and_a_turn_forgotten_meanwhile_leaves_no_fact(client, model):
    answer = threading.Event()
    model.marks = lambda material: answer.wait(30) and mark_all(material)
    sources = say(client, "I hide the key under the mat")
    wait_until(lambda: model.asked)

    assert client.search("mat")[0].id == sources[0]
    client.forget(sources[:1])
    answer.set()

    assert derived(client) == []


def test_malformed_replies_store_nothing_and_are_reported(client, model, distilling):
    replies = [
        "As an AI, I love bees! " * 50,
        '{"marks": [{"n": 1, "kind": "fact"}, ',
        '\ud800 {"marks": ' + "[" * 200_000,
        {"marks": [mark(1, cues=[f"bees and honey {KEY}"])]},
        b'{"choices": [{"message": {"content": null}}]}',
        b'{"choices": []}',
    ]
    model.marks = lambda material: replies[int(material.partition("[1] ")[2][0])]
    for number in range(len(replies)):
        say(client, f"{number} hives of bees are mine", day=number)

    assert derived(client) == [] and len(model.asked) == 3 * len(replies)
    assert "Distilling is failing" in client.check().problem
    assert "Distilling" not in distilling.client().check().problem  # For another account.
    model.marks = mark_all
    say(client, "I keep goats", day=9)
    assert derived(client) and "Distilling" not in client.check().problem
    log = distilling.log.read_text(encoding="utf-8")
    assert "Distilling failed" in log and KEY not in log and "bees" not in log


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_part_of_a_chat_that_is_set_aside_holds_up_no_later_part(client, model):
    model.marks = lambda material: "I cannot help with that." if "wasps" in material else mark_all(material)
    model.summary = lambda material: {"summary": "" if "wasps" in material else material[:200]}
    full_stretch = [Turn(user="I keep wasps. " * 25, assistant="", session="chat") for _ in range(4)]

    client.capture([*full_stretch, Turn(user="I keep bees", assistant="", session="chat")])

    assert states(client) == {"bees": "active"}
    client.capture([Turn(user="I keep goats", assistant="", session="chat")])
    assert states(client) == {"bees": "active", "goats": "active"}
    chats = [material.partition("Open highlights")[0] for _, material in model.asked]
    assert sum("wasps" in chat for chat in chats) == 3 + 3  # For marks, and for a summary.


def test_a_turn_whose_messages_name_different_chats_holds_up_nothing(client):
    question, answer = Turn(user="I keep bees", assistant="Noted.", session="chat").memories()
    without_chat = question.model_copy(update={"origin": question.origin.model_copy(update={"session": None})})

    client.store_many([without_chat, answer])

    assert states(client) == {"bees": "active"}


def test_a_chat_that_ends_at_the_last_possible_moment_is_finished(client):
    last_moment = datetime(3000, 1, 1, tzinfo=UTC) - timedelta(microseconds=1)

    client.capture([Turn(user="I keep bees", assistant="", session="chat", said_at=last_moment)])

    assert states(client) == {"bees": "active"}


def test_a_model_that_asks_for_a_pause_gets_it_even_after_a_restart(model, tmp_path):
    model.marks, model.retry_after = lambda material: 429, 120
    env = without_model(tmp_path) | model.settings(SATCHEL_LLM_QUIET_SECONDS="0.1")
    with ServiceProcess(tmp_path, env=env) as service:
        client = service.client()
        client.capture(Turn(user="I keep bees", assistant="", session=session) for session in "abc")
        wait_until(lambda: "429" in (client.check().problem or ""))
        time.sleep(1.5)  # Longer than the first backoff.
        service.restart()
        client.check()
        time.sleep(0.5)

        assert len(model.asked) == 1 and client.check().distilling


def test_a_request_that_always_times_out_is_set_aside_after_three_tries(model, tmp_path):
    model.marks = lambda material: time.sleep(1)
    env = without_model(tmp_path) | model.settings(SATCHEL_LLM_QUIET_SECONDS="0.1", SATCHEL_LLM_TIMEOUT="0.1")
    with ServiceProcess(tmp_path, env=env) as service:
        client = service.client()
        ids = say(client, "I keep bees")

        assert derived(client) == [] and len(model.asked) == 3
        assert "aside" in client.check().problem
        queue(client, Messages(space="default", ids=ids))
        assert "aside" not in client.check().problem


def test_imported_turns_are_read_only_when_asked(distilling, model, new_profile, tmp_path):
    source, target = (new_profile(name, distilling.url, distilling.new_key()) for name in ("source", "target"))
    old = [Turn(user=f"I own hive {n}", assistant="", session="bees", space=source.space) for n in range(200)]
    model.marks = lambda material: {"marks": []}
    internal.store(
        source.memory.config().client(),
        messages := [message for turn in old for message in turn.memories()],
        overwrite=False,
        imported=[message.id for message in messages],
    )
    source.ok("export", tmp_path / "export")
    target.ok("import", tmp_path / "export")
    assert target.status()["distilling"] == 0 and not model.asked

    ran = target.run("distill", "--since", "2020")

    assert "about 2 requests" in ran.out
    wait_until(lambda: not target.status()["distilling"])
    assert len(model.asked) == 2


def test_json_is_found_among_chatter_and_an_endpoint_may_refuse_options(client, model):
    model.refuses_options = True
    model.marks = lambda m: f'<think>{{"marks": []}}</think> Sure {{ok}}!\n```json\n{json.dumps(mark_all(m))}\n```'
    say(client, "I keep bees")

    assert states(client) == {"bees": "active"}


@pytest.mark.parametrize(("reply", "cure"), [(401, "SATCHEL_LLM_KEY"), (b"<html>Sign in</html>", "SATCHEL_LLM_URL")])
def test_a_dead_model_is_reported_and_its_work_is_done_when_it_is_back(client, model, reply, cure):
    model.marks = lambda material: reply
    say(client, "I keep bees")
    wait_until(lambda: "Distilling waits" in client.check().problem)
    assert cure in client.check().problem and KEY not in client.check().problem

    model.marks = mark_all

    assert states(client) == {"bees": "active"}
    assert "Distilling" not in client.check().problem


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_replicas_do_each_job_once_and_take_over_from_one_that_is_killed(database, model, tmp_path):
    env = without_model(tmp_path) | model.settings(SATCHEL_LLM_TIMEOUT="1.5", SATCHEL_LLM_QUIET_SECONDS="0.2")
    shared, killed = database(), threading.Event()
    model.marks = lambda material: killed.wait(30) and mark_all(material)
    with ServiceProcess(tmp_path / "a", database=shared, env=env) as doomed:
        key = doomed.new_key()
        say(doomed.client(key), "I keep bees")
        wait_until(lambda: model.asked)
    killed.set()

    with (
        ServiceProcess(tmp_path / "b", database=shared, env=env) as one,
        ServiceProcess(tmp_path / "c", database=shared, env=env) as other,
    ):
        clients = one.client(key), other.client(key)
        for number in range(30):
            say(clients[number % 2], f"I own hive {number}", day=number, space=f"yard-{number % 5}")

        assert states(clients[0]) == {"bees": "active"}
        assert [len(derived(clients[0], f"yard-{number}")) for number in range(5)] == [6] * 5
    hives = [material.partition("Open")[0] for material in model.shown("marks") if "hive" in material]
    assert len(hives) == len(set(hives)) == 30


def test_without_a_model_nothing_is_owed_or_sent(service):
    client = service.client()
    say(client, "I keep bees")

    assert (client.check().distilling, client.check().sends_text_to) == (0, [])
