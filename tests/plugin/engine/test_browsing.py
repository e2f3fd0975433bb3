"""A message can be read within its chat."""

from datetime import UTC, datetime, timedelta

import pytest

from satchel import Memory, Origin
from satchel_hermes.memory import Deadline

NOON = datetime(2026, 3, 2, 12, tzinfo=UTC)


@pytest.mark.parametrize("minutes_apart", [1, 0])
def test_a_message_comes_with_its_neighbours_in_order_and_with_no_other_chats(profile, service, key, minutes_apart):
    service.client(key).store_many(
        Memory(
            id=f"{chat}{n}",
            text=f"Message {n}",
            type="episode",
            space=profile.space,
            origin=Origin(kind="turn", role="user", session=chat),
            said_at=NOON + timedelta(minutes=n * minutes_apart),
        )
        for chat in "ab"
        for n in range(9)
    )

    middle, early = (profile.memory.in_chat(each, [profile.space], 2, Deadline(30)) for each in ("a5", "a1"))

    assert [each.id for each in middle.messages] == ["a3", "a4", "a5", "a6", "a7"]
    assert [each.id for each in early.messages] == ["a0", "a1", "a2", "a3"]
    assert (middle.has_earlier, middle.has_later, early.has_earlier) == (True, True, False)
