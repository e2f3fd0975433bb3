"""Where a service does other than its API suggests. Trap 14 is in the behaviour suite."""

import json
from datetime import UTC, datetime
from uuid import uuid4

import httpx
import pytest

from satchel import (
    AuthenticationError,
    InvalidRequestError,
    Memory,
    NotFoundError,
    Turn,
    UnavailableError,
    UnsupportedError,
)
from support import faults

TRAIN = "Ines takes the night train to Porto"
CAT = "The cat is called Biscuit"


@pytest.mark.parametrize("name", ["metronix", "mem0", "mem0-server", "hy-memory"])
def test_trap_1_a_turn_whose_reply_was_lost_is_neither_retried_blindly_nor_doubled(start, connect, name):
    peer, turn = start(name), Turn(user=TRAIN, assistant="Noted.", session="s")
    with faults.FaultProxy(peer.url, faults.LOSE_REPLY) as proxy, pytest.raises(UnavailableError):
        connect(peer, proxy.url, retries=3).capture([turn])
    assert len(proxy.requests) == 1

    connect(peer).with_options(resend=True).capture([turn])

    assert len(connect(peer).preview_forget("Ines")) == 1


def test_trap_2_a_metronix_key_that_the_memory_routes_refuse_fails_the_check(start, connect):
    peer = start("metronix")
    client = connect(peer, api_key=peer.server.personal_key)

    with pytest.raises(AuthenticationError, match="use an email and a password"):
        client.check()
    peer.server.takes_personal_keys = True
    client.check()


def test_trap_3_metronix_hits_have_their_true_type_and_time(meet):
    server, client = meet("metronix", agent_id="hermes")
    then = datetime(2023, 5, 1, tzinfo=UTC)
    server.keep("Ines likes window seats", kind="preference", created_at=then.isoformat())
    client.store(TRAIN, type="emotion", said_at=then)
    client.store("Ines has a guide", type="knowledge", said_at=then, label="too long for a tag " * 5)

    hits = client.search("Ines")

    assert {(hit.type, hit.said_at) for hit in hits} == {("preference", then), ("emotion", then), ("knowledge", then)}


def test_trap_4_metronix_recall_does_not_trust_the_score(meet):
    _, client = meet("metronix")
    client.store(TRAIN)

    assert client.search("quicksort")[0].score == 0.6
    assert client.search("quicksort", purpose="recall") == []


def test_trap_4_a_failed_metronix_index_is_an_error_and_not_an_empty_result(meet):
    server, client = meet("metronix")
    assert client.search(TRAIN) == []
    client.store(TRAIN)
    server.index_is_down = True

    with pytest.raises(UnavailableError, match="finds none"):
        client.search(TRAIN)


def test_trap_4_the_workspace_holds_the_global_records_of_other_metronix_agents(meet):
    server, client = meet("metronix")
    server.keep(TRAIN, agent_id="another", scope="global")
    server.keep("Ines has a secret", agent_id="another")

    assert [hit.text for hit in client.search("Ines", spaces=["default", "workspace"])] == [TRAIN]
    assert client.search("Ines", spaces=["default/telegram:101", "shared"]) == []


@pytest.mark.parametrize("same_write", [True, False])
def test_trap_5_a_half_stored_metronix_record_is_made_searchable(meet, same_write):
    server, client = meet("metronix")
    memory = Memory(text=TRAIN)
    server.index_is_down = True
    with pytest.raises(UnavailableError):
        client.store_many([memory])
    server.index_is_down = False

    (receipt,) = client.with_options(resend=same_write).store_many([memory if same_write else Memory(text=TRAIN)])

    assert [hit.id for hit in client.search(TRAIN)] == [receipt.stored_as]
    assert server.texts() == [TRAIN]


@pytest.mark.parametrize("name", ["mem0", "mem0-server"])
@pytest.mark.parametrize("user_id", ["*", " * "])
def test_trap_6_a_wildcard_id_is_never_sent_to_mem0(meet, name, user_id):
    server, client = meet(name, user_id=user_id)

    for call in (client.check, client.page, lambda: client.search(CAT), lambda: client.store(CAT)):
        with pytest.raises(InvalidRequestError, match="everyone"):
            call()
    assert server.calls == []


@pytest.mark.parametrize("name", ["mem0", "mem0-server"])
def test_trap_6_a_space_or_id_called_star_reaches_no_other_mem0_user(meet, name):
    server, client = meet(name)
    theirs = server.keep(CAT, user_id="someone-else")

    assert client.search(CAT, spaces=["*"]) == []
    assert client.forget([theirs], spaces=["*"]) == []
    with pytest.raises(InvalidRequestError):
        client.delete("*")
    assert server.texts() == [CAT]


@pytest.mark.parametrize("missing", ["6f1c1c0e-8d5b-4f0a-9a53-0d1f6c1f7a11", "not-a-uuid"])
def test_trap_7_a_missing_id_on_a_mem0_server_is_not_found(meet, missing):
    _, client = meet("mem0-server")

    with pytest.raises(NotFoundError):
        client.get(missing)


def test_trap_8_hosted_mem0_finds_what_either_speaker_said_but_not_to_other_users(start, connect):
    peer = start("mem0")
    connect(peer).capture([Turn(user=TRAIN, assistant="I booked Ines a sleeper", session="s")])

    assert len(connect(peer).search("Ines")) == 2
    assert connect(peer, user_id="someone-else").search("Ines") == []


def test_trap_8_forgetting_a_hosted_mem0_fact_does_not_revive_the_one_it_replaced(meet):
    server, client = meet("mem0", user_id="ines")
    new = server.keep("Ines lives in Lisbon", user_id="ines")
    server.keep("Ines lives in Porto", user_id="ines", replaced_by=new)
    assert [hit.id for hit in client.search("Ines lives", purpose="recall")] == [new]

    client.delete(new)

    assert client.search("Ines lives") == []


def test_trap_9_a_hy_memory_write_that_fails_with_200_is_an_error(meet, monkeypatch):
    server, client = meet("hy-memory")
    saved = client.store(CAT)
    monkeypatch.setattr(server.models, "is_down", True)

    with pytest.raises(UnavailableError, match="could not write"):
        client.store(f"Never seen before: {uuid4()}")
    client.delete(saved.id)
    with pytest.raises(NotFoundError):
        client.delete(saved.id)


def test_trap_10_one_hy_memory_agent_neither_sees_nor_erases_anothers(start, connect):
    peer = start("hy-memory")
    other = connect(peer, agent_id="another")
    theirs = other.store(TRAIN)
    with faults.FaultProxy(peer.url) as proxy:
        client = connect(peer, proxy.url)
        mine = client.store("Ines drives a van")

        assert [hit.id for hit in client.search("Ines")] == [mine.id]
        assert client.forget([mine.id, theirs.id], subject="Ines") == [mine.id]

    assert not [request for request in proxy.requests if "delete_all" in request.path]
    assert other.get(theirs.id).text == TRAIN


@pytest.mark.parametrize("name", ["hy-memory", "hy-memory-pro"])
def test_trap_11_a_saved_memory_is_searchable_word_for_word_in_every_hy_memory_mode(start, connect, name):
    peer = start(name)
    with faults.FaultProxy(peer.url) as proxy:
        client = connect(peer, proxy.url)
        saved = client.store(TRAIN, type="preference")
        again = client.with_options(resend=True).store(TRAIN, type="preference")

        assert [(hit.id, hit.text, hit.type) for hit in client.search("Ines train")] == [
            (again.id, TRAIN, "preference")
        ]
        assert [memory.id for memory in client.profile()] == [saved.id]
        client.delete(saved.id)
        assert client.search("Ines train") == []

    probe = json.loads(proxy.requests[0].body)["user_id"]
    assert httpx.post(f"{peer.url}/api/v1/list", json={"user_id": probe}, trust_env=False).json()["vdb"]["total"] == 0


def test_trap_12_vity_takes_and_shows_nothing_for_anyone_but_the_owner(meet):
    server, client = meet("vity")
    guest = ["default/telegram:101", "shared"]

    for call in (client.search, client.preview_forget):
        with pytest.raises(UnsupportedError, match="keep people"):
            call("Ines", spaces=guest)
    with pytest.raises(UnsupportedError, match="keep people"):
        client.capture([Turn(user=TRAIN, assistant="", session="s", space=guest[0])])
    assert server.calls == []


@pytest.mark.parametrize("subject", [None, "", "  \n", "\u200b", "*"])
def test_trap_12_vity_is_never_asked_to_forget_with_an_empty_query(meet, subject):
    server, client = meet("vity")
    saved = client.store(CAT)

    with pytest.raises(UnsupportedError):
        client.forget([saved.id], subject=subject)

    assert server.sent("POST", "/v1/memory/forget") == []


@pytest.mark.parametrize("names_ids", [True, False])
def test_trap_12_vity_erases_nothing_that_was_not_previewed(meet, names_ids):
    server, client = meet("vity")
    server.forget_names_ids = names_ids
    client.store(TRAIN)
    stale = [memory.id for memory in client.preview_forget("Ines")]
    client.store("Ines drives a van")

    with pytest.raises(UnsupportedError, match="Preview the subject"):
        client.forget(stale, subject="Ines")
    assert len(server.texts()) == 2

    fresh = [memory.id for memory in client.preview_forget("Ines")]
    assert client.forget(fresh, subject="Ines") == fresh
    assert server.texts() == []


def test_trap_13_an_empty_vity_search_falls_back_on_sources_but_never_on_the_summary(meet):
    server, client = meet("vity")
    server.search_is_blind = True
    client.store(TRAIN)

    assert [hit.text for hit in client.search("Ines train", purpose="recall")] == [TRAIN]
    assert client.search("quicksort") == []
