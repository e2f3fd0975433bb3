"""What is peculiar to one service or two, traps aside."""

import hashlib

import pytest

from satchel import (
    AuthenticationError,
    Client,
    InvalidRequestError,
    Memory,
    NotFoundError,
    QuotaError,
    RateLimitError,
    Turn,
    UnavailableError,
    UnsupportedError,
    services,
)
from support import faults

TRAIN = "Ines takes the night train to Porto"
SIGN_IN = {"api_key": None, "email": "owner@example.com", "password": "open-sesame"}
with_login = pytest.mark.parametrize("name", ["metronix", "mem0-server"])


def logins(server):
    return len([call for call in server.calls if call.path.endswith("/auth/login")])


@pytest.mark.parametrize(
    ("prefix", "name"),
    [("mx_", "vity"), ("mtk_", "metronix"), ("m0-", "mem0"), ("m0sk_", "mem0-server"), ("satchel_", "satchel")],
)
def test_the_prefix_of_a_key_picks_the_service(prefix, name):
    assert services.detect(f"{prefix}abc") == name


def test_a_url_overrides_the_address_of_the_service_that_a_key_picks(start):
    peer = start("vity")

    with Client(peer.server.key, peer.url) as client:
        client.store(TRAIN)

    assert peer.server.texts() == [TRAIN]


@with_login
def test_an_expired_token_is_renewed_by_one_login(meet, name):
    server, client = meet(name, **SIGN_IN)
    client.check()
    client.check()
    server.key = server.token = "second.jwt"

    client.store(TRAIN)

    assert (logins(server), server.texts()) == (2, [TRAIN])


@with_login
def test_a_wrong_password_is_tried_once_and_not_repeated_in_the_error(meet, name):
    server, client = meet(name, **SIGN_IN | {"password": "guess-again"}, retries=3)

    with pytest.raises(AuthenticationError, match="Check the email and the password") as refusal:
        client.check()

    assert logins(server) == 1
    assert "guess-again" not in str(refusal.value)


def test_a_metronix_key_that_is_refused_gives_way_to_the_password(meet):
    server, client = meet("metronix", **SIGN_IN | {"api_key": "mtk_refused"})

    client.store(TRAIN)

    assert server.texts() == [TRAIN]


def test_a_forbidden_metronix_workspace_is_not_answered_with_another_login(meet):
    server, client = meet("metronix", **SIGN_IN, workspace_id="OTHER")

    for _ in range(2):
        with pytest.raises(AuthenticationError, match="workspace"):
            client.check()

    assert logins(server) == 1


@with_login
def test_a_created_key_works_without_the_password(start, connect, name):
    peer = start(name)
    peer.server.takes_personal_keys = True

    connect(peer, api_key=connect(peer, **SIGN_IN).create_key("Satchel")).store(TRAIN)

    assert peer.server.texts() == [TRAIN]


def test_a_created_metronix_key_that_would_not_work_is_revoked(meet):
    server, client = meet("metronix", **SIGN_IN)

    with pytest.raises(UnsupportedError, match="revoked"):
        client.create_key("Satchel")

    assert server.revoked == [server.personal_key]


def test_spaces_become_metronix_scopes_and_turns_never_expire(meet):
    server, client = meet("metronix")
    for space in ("default", "default/session/7", "workspace", "shared"):
        client.store(f"A note in {space}", space=space)
    client.capture([Turn(user=TRAIN, assistant="", session="7")])

    *notes, turn = server.records.values()

    assert [note["scope"] for note in notes] == ["per_agent", "session", "global", "global"]
    assert notes[1]["session_id"] == "7"
    assert (turn["scope"], turn.get("ttl_expires_at")) == ("per_agent", None)


def test_a_turn_that_metronixs_own_plugin_captured_keeps_its_speaker(meet):
    server, client = meet("metronix", agent_id="hermes")
    server.keep(TRAIN, scope="session", source_type="hermes_turn_assistant")

    assert [(memory.type, memory.origin.role) for memory in client.list()] == [("episode", "assistant")]


def test_a_metronix_document_keeps_one_label_until_it_is_forgotten(meet):
    server, client = meet("metronix")
    client.store("An older draft", type="knowledge", label="travel.md")
    page = client.store(TRAIN, type="knowledge", label="travel.md")
    assert list(server.documents.values()) == [TRAIN]

    client.delete(page.id)

    assert list(server.documents.values()) == ["(forgotten)"]


def test_a_wiki_page_replaces_the_document_that_metronixs_own_importer_made(meet):
    server, client = meet("metronix")
    label = "hermes-wiki-" + hashlib.sha256(b"concepts/travel.md").hexdigest()[:16]
    server.documents[label] = "An older draft"

    client.store(TRAIN, type="knowledge", label="wiki:notes:concepts/travel.md")

    assert server.documents == {label: TRAIN}


def test_saving_what_a_turn_said_gives_metronix_a_memory_of_the_type_asked(meet):
    _, client = meet("metronix")
    client.capture([Turn(user=TRAIN, assistant="", session="s")])

    client.store(TRAIN, pinned=True)

    assert [memory.text for memory in client.profile()] == [TRAIN]


@pytest.mark.parametrize(("name", "owner"), [("metronix", "agent_id"), ("mem0", "user_id")])
def test_a_listing_reads_past_the_services_own_page(meet, name, owner):
    server, client = meet(name, **{owner: "ines"})
    for number in range(450):
        server.keep(f"Note {number}", **{owner: "ines"})

    assert len({memory.id for memory in client.list()}) == 450
    assert len(server.calls) == 3


def test_a_mem0_server_with_more_than_it_can_list_says_so(meet):
    server, client = meet("mem0-server", user_id="ines")
    for number in range(1_001):
        server.keep(f"Note {number}", user_id="ines")

    with pytest.raises(UnsupportedError, match="Search them"):
        client.page()
    client.store(TRAIN, pinned=True)
    assert [memory.text for memory in client.profile()] == [TRAIN]


@pytest.mark.parametrize("name", ["mem0", "mem0-server"])
def test_mem0_is_told_the_user_agent_and_run_and_takes_a_long_turn_whole(meet, name):
    server, client = meet(name, user_id="ines", agent_id="coder")
    turn = Turn(user="word " * 5_000, assistant="The end.", session="a run")

    client.capture([turn])

    bodies = [call.body for call in server.calls]
    assert {(body["user_id"], body["agent_id"], body["run_id"]) for body in bodies} == {("ines", "coder", "a%20run")}
    assert "".join(message["content"] for body in bodies for message in body["messages"]) == turn.user + "The end."


@pytest.mark.parametrize("name", ["mem0", "mem0-server"])
def test_an_unpinned_memory_leaves_the_mem0_profile(meet, name):
    _, client = meet(name)
    saved = client.store(TRAIN, pinned=True, tags=["travel"])

    client.update(saved.id, pinned=False)

    assert client.profile() == []
    assert (client.get(saved.id).pinned, client.get(saved.id).tags) == (False, ["travel"])


def test_a_text_that_hosted_mem0_drops_as_a_repeat_gets_the_first_ones_id(meet):
    _, client = meet("mem0")

    assert client.store(TRAIN).id == client.store(TRAIN).id


def test_a_full_mem0_project_is_a_quota_and_not_a_bad_request(start, connect):
    peer = start("mem0")

    with faults.FaultProxy(peer.url, faults.status(413)) as proxy, pytest.raises(QuotaError):
        connect(peer, proxy.url).store(TRAIN)


def test_a_record_that_another_program_spoiled_does_not_hide_the_rest(meet):
    server, client = meet("mem0", user_id="ines")
    server.keep("  ", user_id="ines")
    server.keep(TRAIN, user_id="ines", metadata={"satchel_type": "rumour", "satchel_tags": "["}, created_at="never")

    assert [(memory.text, memory.type) for memory in client.list()] == [(TRAIN, "fact")]


@pytest.mark.parametrize("name", ["metronix", "mem0", "mem0-server"])
def test_a_superseded_memory_is_erased_where_it_cannot_be_archived(meet, name):
    server, client = meet(name)

    client.store("Ines takes the bus", supersedes=[client.store(TRAIN).id])

    assert server.texts() == ["Ines takes the bus"]


@pytest.mark.parametrize("name", ["metronix", "mem0", "mem0-server", "hy-memory"])
def test_recall_leaves_out_the_turns_of_the_session_that_asks(meet, name):
    _, client = meet(name)
    client.capture([Turn(user=TRAIN, assistant="Noted.", session="now")])

    assert client.search(TRAIN, purpose="recall", skip_session="now") == []


def test_vity_knowledge_gives_each_topic_once_beside_the_memories(meet):
    server, client = meet("vity")
    server.topics = [{"topic": "Travel", "summary": "Prefers trains."}, {"topic": "Travel", "summary": "Likes trains."}]
    client.store(TRAIN)

    assert [hit.text for hit in client.search("train", purpose="knowledge")] == ["Travel: Prefers trains.", TRAIN]


def test_vity_meetings_follow_the_account(meet):
    server, client = meet("vity")
    assert not client.check().meetings
    server.meetings = True

    assert client.check().meetings
    assert "moved to May" in client.ask_meetings("When is the launch?")
    with pytest.raises(InvalidRequestError):
        client.ask_meetings(" ")


def test_vity_keeps_all_of_a_memory_longer_than_it_takes_at_once(meet):
    server, client = meet("vity")
    text = " ".join(map(str, range(6_000)))

    client.store_many([Memory(text=text)])

    assert "".join(server.texts()) == text


@pytest.mark.parametrize("wrap", [lambda error: error, lambda error: {"detail": error}], ids=["plain", "nested"])
@pytest.mark.parametrize(("status", "kind"), [(429, RateLimitError), (402, QuotaError), (503, UnavailableError)])
def test_a_vity_error_keeps_its_message_and_its_wait(meet, wrap, status, kind):
    server, client = meet("vity")
    server.refusal = (status, wrap({"error": {"code": "no", "message": "Not now", "retryAfter": 42}}))

    with pytest.raises(kind, match="Not now") as refusal:
        client.search(TRAIN)

    assert refusal.value.retry_after == 42


@pytest.mark.parametrize("name", ["metronix", "mem0-server", "hy-memory"])
def test_another_profiles_ids_share_the_workspace_and_nothing_else(start, connect, name):
    peer = start(name)
    ids = {key: value for key, value in peer.options.items() if key.endswith("_id")}
    connect(peer).store(TRAIN)
    connect(peer).store("Ines leads the team", space="workspace")

    work = connect(peer, **services.protocol(name).ids_for("work", ids))

    assert [hit.text for hit in work.search("Ines", spaces=["default", "workspace"])] == ["Ines leads the team"]


def test_the_address_of_another_service_is_named_as_the_fault(start, connect):
    with pytest.raises(NotFoundError, match="Check that the URL is Metronix's"):
        connect(start("metronix"), start("vity").url).check()


def test_vity_may_answer_with_an_empty_object(meet):
    server, client = meet("vity")
    server.is_terse = True
    client.check()
    assert client.search(TRAIN) == client.profile() == client.preview_forget("train") == []

    saved = client.store(TRAIN)

    assert list(server.records) == [saved.id]
    assert client.forget([saved.id], subject="train") == [saved.id]
    assert server.texts() == []


def test_a_later_metronix_keeps_reads_and_erases_every_kind_of_space(start, connect):
    peer = start("later-metronix")
    peer.server.takes_personal_keys = True
    client = connect(peer, api_key=connect(peer, **SIGN_IN).create_key("Satchel"))
    spaces = ["default", "default/session/7", "workspace", "shared"]
    ids = [client.store(f"A note in {space}", space=space).id for space in spaces]

    assert {hit.space for hit in client.search("note", spaces=spaces)} == set(spaces)
    assert client.forget(ids, spaces=spaces) == ids
    assert peer.server.texts() == []


def test_a_metronix_grant_for_the_owners_agent_is_enough_and_a_missing_one_is_named(meet):
    server, client = meet("later-metronix", agent_id="hermes")
    server.granted = {"hermes"}
    client.store(TRAIN)

    assert [hit.text for hit in client.search(TRAIN, spaces=["default", "workspace", "shared"])] == [TRAIN]
    with pytest.raises(AuthenticationError, match="no grant"):
        client.search(TRAIN, spaces=["default/telegram:101"])
