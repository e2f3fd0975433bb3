from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import pytest

from satchel import Memory, NotFoundError, Origin, Turn


def send(client, memory, **options):
    (receipt,) = client.store_many([memory], **options)
    return receipt.outcome, receipt.stored_as


def test_every_field_comes_back_as_it_was_sent(client):
    memory = Memory(
        text='Café "Wren" 周五 \\ [{ 🎉\r\n\'; DROP TABLE memories; --',
        type="knowledge",
        space='team/é "x" %_',
        pinned=True,
        tags=["b", "a"],
        origin=Origin(kind="import", role="user", session="s 1", turn="t1", sources=["m1"]),
        said_at=datetime(1969, 7, 20, 20, 17, 40, 123457, tzinfo=timezone(timedelta(hours=5, minutes=45))),
        status="archived",
        supersedes=["m2"],
        depends_on=["m3"],
        label="boat",
    )

    assert send(client, memory) == ("stored", memory.id)
    assert client.get(memory.id, spaces=[memory.space]).model_dump_json() == memory.model_dump_json()


def test_the_same_id_again_changes_nothing_unless_it_asks_to_replace(client):
    first, second = Memory(id="desk", text="Floor 2", tags=["work"]), Memory(id="desk", text="Floor 5")
    send(client, first)

    assert send(client, second) == ("unchanged", "desk")
    assert client.get("desk") == first
    assert send(client, second, replace=True) == ("stored", "desk")
    assert send(client, second, replace=True) == ("unchanged", "desk")
    assert list(client.list()) == [second]


def test_one_id_names_different_memories_in_other_spaces_and_accounts(service, client):
    stranger = service.client()
    client.store_many([Memory(id="x", text="In a", space="a"), Memory(id="x", text="In b", space="b")])
    stranger.store("Theirs", id="x", space="a")

    client.update("x", spaces=["b"], text="Changed in b")
    assert client.get("x", spaces=["b", "a"]).text == "Changed in b"
    assert client.get("x", spaces=["a", "b"]).text == "In a"
    assert client.forget(["x"], spaces=["a"]) == ["x"]
    assert client.get("x", spaces=["a", "b"]).text == "Changed in b"
    assert stranger.get("x", spaces=["a"]).text == "Theirs"


def test_calls_by_id_reach_nothing_outside_the_spaces_named(service, client):
    memory = client.store("My locker is 47", space="ines")

    for caller, spaces in ((client, ["shared"]), (service.client(), ["ines"])):
        for call in (caller.get, caller.update, caller.delete):
            with pytest.raises(NotFoundError):
                call(memory.id, spaces=spaces)
    assert send(client, memory) == ("unchanged", memory.id)


def test_a_label_replaces_in_place_and_a_late_replay_does_not_undo_a_newer_write(client):
    first, second, third = (Memory(text=f"Desk is on floor {floor}", label="desk") for floor in (2, 5, 7))

    assert [send(client, memory) for memory in (first, second, third)] == [("stored", first.id)] * 3
    assert [send(client, memory) for memory in (first, second)] == [("unchanged", first.id)] * 2
    assert list(client.list()) == [third.model_copy(update={"id": first.id})]
    assert client.store("Desk is at home", label="desk", space="other").id != first.id


def test_a_label_that_moves_to_another_memory_leaves_the_first_as_history(client):
    old, new = client.store("Floor 2", label="desk"), client.store("Floor 5")

    send(client, new.model_copy(update={"label": "desk"}), replace=True)

    assert (client.get(old.id).status, client.get(old.id).label) == ("superseded", None)
    assert client.get(new.id).label == "desk"


def test_saving_the_same_thing_twice_keeps_one_memory_with_the_later_date(client):
    first = client.store("Bins go out Monday", tags=["home", "weekly"], origin=Origin(kind="tool"))

    again = Memory(text=first.text, tags=["weekly", "home"], origin=Origin(kind="cli"))

    assert send(client, again) == ("unchanged", first.id)
    assert list(client.list()) == [first.model_copy(update={"said_at": again.said_at})]


@pytest.mark.parametrize(
    "difference",
    [
        {"text": "bins go out Monday"},
        {"type": "preference"},
        {"pinned": True},
        {"tags": ["home"]},
        {"space": "other"},
        {"status": "archived"},
        {"origin": Origin(kind="mirror")},
    ],
    ids=lambda difference: next(iter(difference)),
)
def test_memories_that_differ_are_both_kept_in_either_order(service, difference):
    pair = [Memory(text="Bins go out Monday"), Memory(**{"text": "Bins go out Monday", **difference})]

    for memories in (pair, pair[::-1]):
        receipts = service.client().store_many(memories)
        assert [receipt.stored_as for receipt in receipts] == [memory.id for memory in memories]


def test_episodes_are_never_merged(client):
    client.store_many(Memory(text="See you tomorrow", type="episode") for _ in range(2))

    assert len(list(client.list())) == 2


def test_a_memory_supersedes_those_it_names_in_its_own_space_only(client):
    old, elsewhere = client.store("I take the tram"), client.store("I take the bus", space="other")

    client.store("I cycle", id="new", supersedes=[old.id, elsewhere.id, "unknown", "new"])

    statuses = {memory.text: memory.status for memory in client.list(spaces=["default", "other"])}
    assert statuses == {"I take the tram": "superseded", "I take the bus": "active", "I cycle": "active"}


def test_an_update_changes_only_the_fields_given(client):
    memory = client.store("Floor 2", tags=["work"], pinned=True, label="desk")

    updated = client.update(memory.id, text="Floor 5", pinned=False)

    assert updated == client.get(memory.id) == memory.model_copy(update={"text": "Floor 5", "pinned": False})


def test_a_batch_with_one_invalid_memory_stores_nothing(client, http):
    reply = http.post("/v1/memories", json={"memories": [{"text": "Fine"}, {"text": " "}]})

    assert reply.status_code == 422
    assert "memories.1.text" in reply.json()["detail"]
    assert list(client.list()) == []


def test_a_replay_gets_the_first_answer(client):
    memory = Memory(text="The kiln fires on Thursdays")
    storing, forgetting = (client.with_options(idempotency_key=name) for name in ("store", "forget"))

    assert send(storing, memory) == send(storing, memory) == ("stored", memory.id)
    assert forgetting.forget([memory.id]) == forgetting.forget([memory.id]) == [memory.id]
    assert send(storing, memory) == ("stored", memory.id)
    assert list(client.list()) == []


def test_a_late_duplicate_of_an_update_does_not_undo_a_newer_one(client):
    memory = client.store("Floor 2")
    repeated = client.with_options(idempotency_key="move")
    first_answer = repeated.update(memory.id, text="Floor 5")
    client.update(memory.id, text="Floor 7")

    assert repeated.update(memory.id, text="Floor 5") == first_answer
    assert client.get(memory.id).text == "Floor 7"


def test_an_idempotency_key_answers_only_for_its_own_request_and_account(service, client):
    one, two = Memory(text="One"), Memory(text="Two")
    reused, stranger = (caller.with_options(idempotency_key="same") for caller in (client, service.client()))

    assert [send(reused, one), send(reused, two)] == [("stored", one.id), ("stored", two.id)]
    assert [reused.update(memory.id, pinned=True).pinned for memory in (one, two)] == [True, True]
    assert all(memory.pinned for memory in client.list())
    send(stranger, one)
    assert list(stranger.list()) == [one]


def test_racing_writers_store_each_thing_once(client):
    turns = [Turn(user=f"Note {n}", assistant="Noted", session="s", said_at=datetime.now(UTC)) for n in range(10)]

    def write(_):
        client.store("Bins go out Monday")
        client.store("The desk has moved", label="desk")
        return [receipt for turn in turns for receipt in client.capture([turn])]

    with ThreadPoolExecutor(6) as pool:
        outcomes = [receipt.outcome for receipts in pool.map(write, range(6)) for receipt in receipts]

    assert outcomes.count("stored") == 20
    assert len(list(client.list())) == 22
