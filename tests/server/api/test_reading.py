from datetime import UTC, datetime, timedelta, timezone

import pytest

from satchel import InvalidRequestError, Memory, Origin, Space, __version__, internal
from satchel.wire import IdsRequest

NOON = datetime(2025, 3, 1, 12, tzinfo=UTC)


def at(minute, text="Note", **fields):
    return Memory(text=text, said_at=NOON + timedelta(minutes=minute), **{"origin": Origin(kind="import"), **fields})


@pytest.mark.parametrize("oldest_first", [True, False])
def test_pages_hold_every_memory_once_in_order_even_when_times_and_ids_tie(client, oldest_first):
    memories = [at(n // 3, id=f"{'aZ_'[n % 3]}{n}", space=space) for n in range(9) for space in ("a", "b")]
    memories.append(Memory(text="Earlier", space="a", said_at=datetime(2025, 3, 1, 20, tzinfo=timezone.max)))
    client.store_many([*memories, at(0, space="unnamed")])

    listed = list(client.list(spaces=["b", "a", "b"], page_size=3, oldest_first=oldest_first))

    assert listed == sorted(memories, key=lambda m: (m.said_at, m.id, m.space), reverse=not oldest_first)


def test_writes_between_pages_shift_nothing(client):
    memories = [at(-n) for n in range(4)]
    client.store_many(memories)
    first = client.page(page_size=2)

    client.store_many([at(5)])
    client.delete(first.memories[-1].id)

    second = client.page(first.next_cursor, page_size=2)
    assert (second.memories, second.next_cursor) == (memories[2:], None)


def test_a_listing_filters_by_type_time_and_session(client):
    early, middle, late = at(0, type="preference"), at(1, origin=Origin(session="s")), at(2, status="archived")
    client.store_many([early, middle, late])

    assert list(client.list(types=["preference", "emotion"])) == [early]
    assert list(client.list(since=middle.said_at)) == [late, middle]
    assert list(client.list(until=middle.said_at)) == [early]
    assert list(client.list(session="s")) == [middle]


@pytest.mark.parametrize("cursor", ["nonsense", "é", "WzEsMiwzXQ=="])
def test_a_made_up_cursor_is_refused(client, cursor):
    with pytest.raises(InvalidRequestError, match="cursor"):
        client.page(cursor)


def test_the_profile_is_pinned_then_newest_and_holds_nothing_else(client):
    wanted = [at(0, pinned=True), at(2, type="profile", space="shared"), at(1, type="preference")]
    unwanted = [at(3), at(4, type="preference", status="superseded"), at(5, pinned=True, space="other")]
    client.store_many([*unwanted, *wanted])

    assert client.profile(spaces=["default", "shared"]) == wanted


def test_the_profile_is_bounded_and_keeps_what_is_pinned(client):
    pinned = at(-1, pinned=True)
    client.store_many([pinned, *(at(n, type="preference") for n in range(120))])

    profile = client.profile()

    assert (len(profile), profile[0]) == (100, pinned)


def test_spaces_are_counted_for_the_account_alone(service, client):
    client.store_many([at(0, space="b"), at(1, space="b"), at(2, space="a")])

    assert client.spaces() == [Space(name="a", memories=1), Space(name="b", memories=2)]
    assert service.client().spaces() == []


def test_the_keys_of_one_account_open_the_same_memories_under_the_same_id(service, client):
    account = client.check()
    memory = client.store("The loom has 8 shafts")

    second = service.client(service.new_key(account.name))

    assert list(second.list()) == [memory]
    assert second.check().id == account.id != service.client().check().id
    assert account.version == __version__


def test_a_short_id_stands_for_ids_that_begin_so_in_the_spaces_and_account_named(client, service):
    ids = ["abcd12-0", "abcd12-1", "abcd12-10", "abcd34-1", "a_c", "Abc", "gone", "gone-2"]
    client.store_many([*(at(0, id=each) for each in ids), at(0, id="abcd99-0", space="other")])
    client.delete("gone")
    expected = {
        "abcd1": ["abcd12-0", "abcd12-1", "abcd12-10"],
        "abcd12-1": ["abcd12-1"],
        "abcd-0": ["abcd12-0"],
        "abcd-1": ["abcd12-1", "abcd34-1"],
        "a_": ["a_c"],
        "A": ["Abc"],
        "gone": [],
    }
    request = IdsRequest(short_ids=list(expected), spaces=["default"])

    assert internal.ids(client, request) == expected
    assert not any(internal.ids(service.client(), request).values())
