"""The reasons that the block gives for leaving out a match. The viewer's tests have those for what a chat knows."""

from contextlib import closing

from satchel import Turn
from satchel_hermes.hermes.rehearsal import near_misses, rehearse
from satchel_hermes.state.outbox import Write
from support.peers.metronix import MetronixDouble
from support.profile import Profile
from support.service import wait_until_indexed

KILN = "My studio's kiln fires on Thursdays"
WHEN = "When does my studio's kiln fire?"


def misses_for(profile, message):
    recalled = rehearse(profile.memory, message, 30)
    return {miss.match.text: miss for miss in near_misses(profile.memory, recalled, 30)}


def queue(profile, write):
    """As another process would, which wakes nobody here."""
    with profile.memory.state.transaction() as tx:
        tx.outbox.append(profile.memory.config(), [write])


def test_a_match_that_the_brief_already_says_is_a_copy_of_it(profile, service, key):
    client, pin = service.client(key), f"{KILN} at the community centre in Leith, from nine"
    client.store(pin, space=profile.space, pinned=True)
    client.store(f"{KILN} in Leith", space=profile.space, type="knowledge")
    profile.configure(recall_types=["knowledge"])
    wait_until_indexed(client)

    miss = misses_for(profile, WHEN)[f"{KILN} in Leith"]

    assert (miss.reason, miss.other) == ("copy", pin)


def test_a_match_that_the_brief_leaves_no_room_for_says_so(profile, service, key):
    client, long = service.client(key), f"{KILN}, {'and the shelves are washed and dried beforehand, ' * 6}always"
    client.store("Call me Ines", space=profile.space, pinned=True)
    client.store(long, space=profile.space)
    profile.configure(max_recall_tokens=90)
    wait_until_indexed(client)

    assert [match.text for match in rehearse(profile.memory, WHEN, 30).too_long] == [long]
    assert misses_for(profile, WHEN)[long].reason == "no room"


def test_a_match_whose_correction_is_being_forgotten_is_left_out_for_that(profile, service, key):
    client, wrong, right = service.client(key), "my accountant is Mr Oyelaran", "sorry, i meant Mrs Oyelaran"
    for message in (wrong, right):
        client.capture([Turn(user=message, assistant="Noted.", session="tax", space=profile.space)])
    wait_until_indexed(client)
    (correction,) = [memory for memory in client.list(spaces=[profile.space]) if memory.text == right]
    queue(profile, Write("forget", correction.id, profile.space))

    misses = misses_for(profile, "who is my accountant")

    assert misses[wrong].reason == "correction missing"
    assert right not in misses


def test_another_makers_service_is_not_given_a_reason_that_it_did_not_tell(tmp_path):
    settings = {"service": "metronix", "workspace_id": "MTRNIX", "agent_id": "hermes", "recall_top_k": 1}
    with MetronixDouble() as peer, closing(Profile(tmp_path, peer.url, peer.key, **settings)) as profile:
        for text in (KILN, "My studio's kiln needs a new shelf"):
            profile.ok("store", text)

        assert [miss.reason for miss in misses_for(profile, WHEN).values()] == ["not told"]
