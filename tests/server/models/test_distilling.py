import json
import threading
from datetime import UTC, datetime, timedelta

import pytest

from satchel import Turn
from support.models import KEY, restate
from support.service import ServiceProcess, wait_until, without_model

MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)
CHANGED = {"verdict": "changed", "number": 1}


def say(client, text, reply="Noted.", day=0, session="chat", space="default"):
    said_at = MONDAY + timedelta(days=day)
    messages = Turn(user=text, assistant=reply, session=session, space=space, said_at=said_at).memories()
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

    assert (fact.text, fact.type, fact.origin.sources) == ("The user keep bees in Porto", "fact", sources[:1])
    assert fact.id in [match.id for match in client.search("bees", spaces=["ines"])]
    assert "Noted" not in model.shown("facts")[0]
    assert model.shown("compare") == [] and client.profile(spaces=["ines"]) == []
    assert client.check().sends_text_to == [model.host] and model.keys == {f"Bearer {KEY}"}
    client.forget(sources[:1], spaces=["ines"])
    assert derived(client, "ines") == [] and len(derived(client, "rui")) == 1


def test_a_changed_fact_supersedes_the_old_which_stands_again_if_the_change_is_forgotten(client, model):
    model.compare = lambda material: CHANGED
    _, porto, faro = (say(client, f"I live in {city}", day=day) for day, city in enumerate(["Lisbon", "Porto", "Faro"]))
    assert states(client) == {"Lisbon": "superseded", "Porto": "superseded", "Faro": "active"}

    client.forget(porto)
    assert states(client) == {"Lisbon": "superseded", "Faro": "active"}
    client.forget(faro)
    assert states(client) == {"Lisbon": "active"}


def test_a_turn_that_arrives_late_does_not_supersede_a_newer_fact(client, model):
    model.compare = lambda material: CHANGED
    say(client, "I live in Porto", day=5)
    say(client, "I live in Lisbon", day=1)

    assert states(client) == {"Lisbon": "superseded", "Porto": "active"}


@pytest.mark.parametrize("number", [1, 7, -1])
def test_a_model_cannot_overrule_a_person_or_reach_what_it_was_not_shown(client, model, number):
    model.compare = lambda material: {"verdict": "changed", "number": number}
    saved = client.store("I live in Lisbon")

    say(client, "I live in Porto")

    assert states(client) == {"Porto": "active"} and model.shown("compare")
    assert client.get(saved.id).status == "active"


def test_what_is_said_again_is_not_derived_again(client, model):
    model.compare = lambda material: {"verdict": "same", "number": 1}
    for day, text in enumerate(["I keep bees", "I keep bees", "I do keep some bees"]):
        say(client, text, day=day)

    assert [fact.text for fact in derived(client)] == ["The user keep bees"]


def test_editing_a_turn_erases_what_was_made_of_its_old_words(client):
    sources = say(client, "I keep bees")
    assert derived(client)

    client.update(sources[0], text="I keep goats")

    assert derived(client) == []


def test_a_quiet_session_is_summarised_stretch_by_stretch_and_never_twice(client, model):
    model.facts = lambda material: {"facts": []}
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
    model.facts = lambda material: answer.wait(30) and restate(material)
    sources = say(client, "I hide the key under the mat")
    wait_until(lambda: model.asked)

    assert client.search("mat")[0].id == sources[0]
    client.forget(sources[:1])
    answer.set()

    assert derived(client) == []


def test_malformed_and_invented_replies_store_nothing_and_are_reported(client, model, distilling):
    replies = [
        "As an AI, I love bees! " * 50,
        '{"facts": ["The user keeps bees',
        {"facts": "bees"},
        {"facts": [{"text": "The user keeps bees", "pinned": True}]},
        '{"facts": ' + "[" * 100_000,
        {"facts": [f"The user keeps bees and honey {KEY}"]},
        b'{"choices": [{"message": {"content": null}}]}',
        b'{"choices": []}',
        {
            "facts": [
                "",
                "Bees",
                "The user owns a yacht",
                "Do I keep bees?",
                "The user keeps bees\0",
                "bees \ud800 keep",
                "keep bees " * 99,
            ]
        },
    ]
    model.facts = lambda material: replies[int(material.split()[1])]
    for number in range(len(replies) - 1):
        say(client, f"{number} I keep bees for honey")

    assert derived(client) == []
    assert "Distilling is failing" in client.check().problem
    say(client, f"{len(replies) - 1} I keep bees for honey")
    assert derived(client) == [] and len(list(client.list())) == 2 * len(replies)
    assert "Distilling" not in client.check().problem
    log = distilling.log.read_text(encoding="utf-8")
    assert "Distilling failed" in log and KEY not in log and "bees" not in log


def test_json_is_found_among_chatter_and_an_endpoint_may_refuse_options(client, model):
    model.refuses_options = True
    model.facts = lambda m: f'<think>{{"facts": []}}</think> Sure {{ok}}!\n```json\n{json.dumps(restate(m))}\n```'
    say(client, "I keep bees")

    assert states(client) == {"bees": "active"}


@pytest.mark.parametrize(("reply", "cure"), [(401, "SATCHEL_LLM_KEY"), (b"<html>Sign in</html>", "SATCHEL_LLM_URL")])
def test_a_dead_model_is_reported_and_its_work_is_done_when_it_is_back(client, model, reply, cure):
    model.facts = lambda material: reply
    say(client, "I keep bees")
    wait_until(lambda: "Distilling waits" in client.check().problem)
    assert cure in client.check().problem and KEY not in client.check().problem

    model.facts = restate

    assert states(client) == {"bees": "active"}
    assert "Distilling" not in client.check().problem


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_replicas_do_each_job_once_and_take_over_from_one_that_is_killed(database, model, tmp_path):
    env = without_model(tmp_path) | model.settings(SATCHEL_LLM_TIMEOUT="1.5", SATCHEL_LLM_QUIET_SECONDS="0.2")
    shared, killed = database(), threading.Event()
    model.facts = lambda material: killed.wait(30) and restate(material)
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
            say(clients[number % 2], f"I own hive {number}", space=f"yard-{number % 5}")

        assert states(clients[0]) == {"bees": "active"}
        assert [len(derived(clients[0], f"yard-{number}")) for number in range(5)] == [6] * 5
    hives = [material for material in model.shown("facts") if "hive" in material]
    assert len(hives) == len(set(hives)) == 30


def test_without_a_model_nothing_is_owed_or_sent(service):
    client = service.client()
    say(client, "I keep bees")

    assert (client.check().distilling, client.check().sends_text_to) == (0, [])
