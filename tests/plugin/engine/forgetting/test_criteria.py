"""Exactly what was meant is erased."""

import pytest

from satchel import Memory, Turn
from satchel_hermes.engine.forgetting.previewing import Previewing
from support import faults
from support.profile import files_content

KEY = "ghp_" + "a1B2" * 9
REDACTED = ["The deploy token is [redacted]", "Use [redacted] for the router"]


@pytest.fixture
def keep(profile, service, key):
    """Put texts in the service as they are, as if redaction had missed them."""
    return lambda *texts: service.client(key).store_many(Memory(text=text, space=profile.space) for text in texts)


def was_sent(text, network):
    return any(text.encode() in request.body or text in request.path for request in network.requests)


@pytest.mark.parametrize("subject", [KEY, f"token {KEY}", "password=Tr0ub4dor&3x"])
def test_a_secret_that_was_never_mentioned_matches_nothing(profile, keep, subject):
    keep(*REDACTED)

    assert "No memory holds" in profile.ok("forget", subject, "--yes").err
    assert profile.chat().tool("forget", query=subject) == {"would_forget": []}
    assert profile.texts() == REDACTED


@pytest.mark.parametrize("password", ["plum-orchard-velvet", "p@ss (w0rd)+[x]", "zwetschge", "73910462"])
def test_a_password_that_slipped_through_goes_by_its_exact_text(profile, service, network, key, keep, password):
    kept = [*REDACTED, "A velvet plum in the orchard", "Zwetschgen, 1739104620 of them"]
    keep(*kept, f"Try {password} on the door")
    profile.set_key(key, f"DOOR_PASSWORD='{password}'\n")
    network.requests.clear()

    ran = profile.ok("forget", password, "--yes")

    assert ("Forgot 1 memory" in ran.out, password in ran.out + ran.err) == (True, False)
    assert not was_sent(password, network)
    assert profile.texts() == kept
    assert f"{password} on".encode() not in profile.state_bytes() + files_content(service.folder)


def test_a_secret_goes_from_a_tag_and_from_the_outbox(profile, service, network, key):
    service.client(key).store("The door", space=profile.space, tags=["plum-orchard-velvet"])
    network.mode = faults.DOWN
    profile.chat().finish("Try plum-orchard-velvet on the door")
    profile.set_key(key, "DOOR_PASSWORD=plum-orchard-velvet\n")

    assert "Forgot 1 memory from the outbox" in profile.run("forget", "plum-orchard-velvet", "--yes").out
    network.mode = faults.PASS
    assert "Forgot 1 memory." in profile.ok("forget", "plum-orchard-velvet", "--yes").out

    assert profile.texts() == []
    assert b"plum-orchard-velvet" not in profile.state_bytes() + files_content(service.folder)


def test_the_tool_erases_a_secret_without_sending_it(profile, network, keep):
    keep(*REDACTED, f"I pasted {KEY} by mistake")
    network.requests.clear()
    chat = profile.chat()

    (found,) = chat.tool("forget", query=KEY)["would_forget"]
    chat.tool("forget", query=KEY, ids=[found["id"]])

    assert (KEY in found["text"], was_sent(KEY, network), profile.texts()) == (False, False, REDACTED)


@pytest.mark.parametrize(
    ("subject", "erased", "kept"),
    [
        ("car", "Both cars are red", "Mum's care home is on Elm Row"),
        ("माता", "मेरी माता दिल्ली में हैं", "मेरी बिल्ली का नाम मोती है"),
        ("Bjorn", "Bjørn fixes the boat", "I was born in May"),
    ],
)
def test_only_whole_words_match(profile, keep, subject, erased, kept):
    keep(erased, kept)
    assert erased in profile.ok("search", subject).out

    assert erased in profile.ok("forget", subject, "--yes").out
    assert profile.texts() == [kept]


def test_a_service_that_previews_loosely_widens_nothing(profile, keep, monkeypatch):
    keep("The car is red", "Mum's care home is on Elm Row")
    monkeypatch.setattr(Previewing, "_previewed", lambda self, _, *within: list(self._listed(*within)))

    profile.ok("forget", "car", "--yes")

    assert profile.texts() == ["Mum's care home is on Elm Row"]


def test_every_mention_goes_however_many_there_are(profile, service, key, keep):
    keep("The kiln fires on Thursdays")
    said = {"assistant": "A fine zephyrine day.", "session": "s", "space": profile.space}
    service.client(key).capture(Turn(user=f"Quillon rode out on day {day}", **said) for day in range(750))

    offered = profile.chat().tool("forget", query="Quillon")
    assert (len(offered["would_forget"]), "1,300 more" in offered["more"]) == (200, True)
    assert "Forgot 1,500 memories." in profile.ok("forget", "Quillon", "--yes").out

    assert profile.texts() == ["The kiln fires on Thursdays"]
    on_disk = profile.state_bytes() + files_content(service.folder)
    assert b"Quillon" not in on_disk and b"zephyrine" not in on_disk
