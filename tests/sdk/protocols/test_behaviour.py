"""What every service promises, through both clients. What one cannot do, it must refuse."""

from datetime import UTC, datetime
from uuid import uuid4

import pytest

from satchel import (
    AsyncClient,
    AuthenticationError,
    Capability,
    Client,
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
GUEST = "default/telegram:101"


@pytest.fixture(params=[Client, AsyncClient], ids=["sync", "async"])
def flavour(request):
    return request.param


@pytest.fixture
def client(connect, peer):
    return connect(peer)


def found(client, query, containing, **fields):
    return [match for match in client.search(query, **fields) if containing in match.text]


def refuses(client, capability, call):
    """True if the client lacks `capability`, once it is shown that `call` says so."""
    if capability in client.capabilities:
        return False
    with pytest.raises(UnsupportedError, match=r" cannot .*\.$"):
        call()
    return True


def test_a_stored_memory_is_found_with_its_type_and_id(client):
    client.check()
    saved = client.store(TRAIN, type="preference")
    client.store(CAT)

    best = client.search("Ines night train")[0]

    assert (best.id, best.text, best.type, best.space) == (saved.id, TRAIN, "preference", "default")
    assert not found(client, "Ines night train", "Ines", types=["fact"])


def test_recall_speaks_only_when_a_memory_bears_on_the_prompt(client):
    client.store(TRAIN)

    assert found(client, "Which train does Ines take?", TRAIN, purpose="recall")
    assert client.search("Explain quicksort complexity", purpose="recall") == []


def test_a_captured_turn_is_found_from_another_session(client):
    receipts = client.capture([Turn(user=TRAIN, assistant="Noted.", session="first")])

    assert [receipt.outcome for receipt in receipts] == ["stored", "stored"]
    assert found(client, "Which train does Ines take?", TRAIN, purpose="recall", skip_session="second")


def test_the_end_of_a_long_turn_is_kept(client):
    client.capture([Turn(user="Lorem ipsum dolor. " * 2_000 + f"\n\n{TRAIN}", assistant="Noted.", session="s")])

    matches = found(client, "Ines night train Porto", TRAIN, max_chars=1_000)

    assert matches
    assert sum(len(match.text) for match in matches) <= 1_000


def test_a_write_whose_reply_was_lost_is_stored_once(connect, peer, client):
    memory = Memory(text=TRAIN)
    with faults.FaultProxy(peer.url) as proxy:
        unlucky = connect(peer, proxy.url)
        unlucky.store(CAT)
        proxy.mode = faults.LOSE_REPLY
        with pytest.raises(UnavailableError):
            unlucky.store_many([memory])
    assert found(client, TRAIN, TRAIN)

    (receipt,) = client.with_options(resend=True).store_many([memory])

    assert [memory.id for memory in client.preview_forget("Ines night train")] == [receipt.stored_as]


def test_a_write_that_never_arrived_is_stored_when_sent_again(client):
    client.with_options(resend=True).store(CAT)
    client.with_options(resend=True).capture([Turn(user=TRAIN, assistant="Noted.", session="s")])

    assert found(client, CAT, CAT)
    assert found(client, TRAIN, TRAIN)


def test_forget_erases_what_was_previewed_and_nothing_else(client):
    client.store(CAT)
    client.capture([Turn(user=TRAIN, assistant="", session="s")])
    client.store("Ines is allergic to walnuts")

    ids = [memory.id for memory in client.preview_forget("Ines")]
    assert len(ids) == 2
    assert found(client, TRAIN, TRAIN)

    assert sorted(client.forget(ids, subject="Ines")) == sorted(ids)
    assert not found(client, "Ines train walnuts", "Ines")
    assert found(client, CAT, CAT)
    assert client.forget(ids, subject="Ines") == []


def test_a_subject_that_names_nothing_erases_nothing(client):
    client.store(CAT)

    for subject in ("*", "\u200b", "the"):
        assert client.preview_forget(subject) == []
    with pytest.raises(InvalidRequestError):
        client.preview_forget("  ")
    assert client.forget([], subject="cat") == []
    assert found(client, CAT, CAT)


def test_a_mirrored_entry_can_be_replaced_and_removed(client):
    old = client.store("The user lives in Porto", type="profile")
    new = client.store("The user moved to Lisbon", type="profile")

    assert client.forget([old.id], subject=old.text) == [old.id]
    assert [memory.id for memory in client.profile()] == [new.id]


def test_the_profile_holds_pinned_memories_and_preferences_only(client):
    client.store(TRAIN, type="preference")
    client.store(CAT, pinned=True)
    client.store("The build takes nine minutes")

    assert sorted(memory.text for memory in client.profile()) == [TRAIN, CAT]


def test_one_space_never_sees_another(client):
    if refuses(client, Capability.SPACES, lambda: client.store(TRAIN, space=GUEST)):
        return
    theirs, mine = client.store(TRAIN, space=GUEST), client.store("Ines drives a van")

    assert [match.id for match in client.search("Ines train")] == [mine.id]
    assert [match.id for match in client.search("Ines van", spaces=[GUEST])] == [theirs.id]
    assert {match.space for match in client.search("Ines", spaces=["default", GUEST])} == {"default", GUEST}


def test_trap_14_an_id_from_another_space_opens_nothing(client):
    if refuses(client, Capability.GET, lambda: client.get("any")):
        return
    theirs = client.store(TRAIN, space=GUEST)

    for call in (client.get, client.delete):
        with pytest.raises(NotFoundError):
            call(theirs.id)
    with pytest.raises((NotFoundError, UnsupportedError)):
        client.update(theirs.id, text="changed")
    assert client.get(theirs.id, spaces=[GUEST]).text == TRAIN


@pytest.mark.parametrize("space", ["workspace", "shared", "default/session/7", "default/chat/a b:*" + "x" * 200])
def test_a_memory_is_reached_through_its_own_space_alone(client, space):
    if refuses(client, Capability.SPACES, lambda: client.search("Ines", spaces=[GUEST])):
        return
    marker = f"k{uuid4().hex}"
    saved = client.store(f"The locker code is {marker}", space=space)
    others = [other for other in ("default", GUEST, "workspace", "shared", "default/session/8") if other != space]

    assert [match.space for match in found(client, saved.text, marker, spaces=[space])] == [space]
    assert not found(client, saved.text, marker, spaces=others)
    assert client.forget([saved.id], spaces=[space]) == [saved.id]
    assert not found(client, saved.text, marker, spaces=[space])


def test_an_update_changes_the_text_in_place(client):
    saved = client.store(TRAIN)
    if refuses(client, Capability.UPDATE, lambda: client.update(saved.id, text=CAT)):
        return

    client.update(saved.id, text=CAT)

    assert client.get(saved.id).text == CAT
    assert [match.id for match in found(client, CAT, CAT)] == [saved.id]


def test_pinning_a_stored_memory_puts_it_in_the_profile(client):
    saved = client.store(TRAIN)
    if refuses(client, Capability.PIN, lambda: client.update(saved.id, pinned=True)):
        return

    client.update(saved.id, pinned=True)

    assert [memory.id for memory in client.profile()] == [saved.id]


def test_archiving_takes_a_memory_out_of_recall(client):
    saved = client.store(TRAIN)
    if refuses(client, Capability.ARCHIVE, lambda: client.update(saved.id, status="archived")):
        return

    client.update(saved.id, status="archived")

    assert client.search(TRAIN, purpose="recall") == []


def test_a_listing_crosses_pages_and_keeps_each_field(client):
    if refuses(client, Capability.LIST, client.page):
        return
    fields = {"type": "emotion", "pinned": True, "tags": ["a tag"]}
    sent = [Memory(text=f"Note {n}", said_at=datetime(2024, 1, n, tzinfo=UTC), **fields) for n in (2, 1, 3)]
    client.store_many(sent)

    listed = list(client.list(page_size=2))

    assert [m.model_dump(exclude={"id"}) for m in listed] == [sent[n].model_dump(exclude={"id"}) for n in (2, 0, 1)]


def test_storing_under_a_label_again_replaces_the_document(client):
    page = {"type": "knowledge", "label": "wiki/travel.md"}
    first = client.store(TRAIN, **page)
    assert client.store(TRAIN, **page).id == first.id
    if refuses(client, Capability.DELETE, lambda: client.delete(first.id)):
        return

    client.store("Ines takes the morning bus", **page)

    assert [match.text for match in client.search("Ines takes", purpose="knowledge")] == ["Ines takes the morning bus"]


def test_wrong_credentials_are_refused_without_being_repeated(connect, peer):
    client = connect(peer, api_key="wrong-key", email=None, password=None)
    if peer.service == "hy-memory":  # It checks none.
        assert client.check().version
        return

    with pytest.raises(AuthenticationError) as refusal:
        client.check()

    assert "wrong-key" not in str(refusal.value)


def test_a_sign_in_page_is_never_taken_for_success(connect, peer):
    with faults.FaultProxy(peer.url, faults.GARBAGE) as proxy:
        client = connect(peer, proxy.url)
        for call in (
            client.check,
            lambda: client.store(CAT),
            lambda: client.capture([Turn(user=CAT, assistant="", session="s")]),
            lambda: client.search(CAT),
            lambda: client.forget([uuid4().hex], subject="cat"),
        ):
            with pytest.raises(UnavailableError, match="reply that is not"):
                call()
