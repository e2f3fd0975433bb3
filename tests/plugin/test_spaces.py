"""Who is taken for whom."""

from itertools import product
from pathlib import Path

import pytest

from satchel import Memory
from satchel.models import SHARED
from satchel_hermes.hermes.identities import caller_of
from satchel_hermes.home.config import Config
from satchel_hermes.home.paths import Home
from satchel_hermes.home.settings import Settings
from satchel_hermes.spaces import Caller, own_space, visible_spaces

CONFIG = Config(Home(Path("home")), Settings(service="local", space="me", owners=["telegram:101"]), {})


def test_each_caller_has_a_valid_space_of_its_own_whatever_its_id():
    pieces = ["a", "A", "/", ":", "%2F", "chat", "..", "=", "\n", "é", "x" * 99]
    ids = {"".join(parts) for length in (1, 2, 3) for parts in product(pieces, repeat=length)}
    callers = [
        Caller(kind, platform, key=key) for kind, platform, key in product(["person", "group"], ["a", "chat"], ids)
    ]

    spaces = {Memory(text="note", space=own_space(caller, CONFIG)).space for caller in callers}

    assert len(spaces) == len(callers)


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"platform": "telegram"},
        {"platform": "discord", "user_id": "101", "chat_type": "dm"},
        {"platform": "telegram", "user_id": "1010", "chat_type": "dm"},
        {"platform": "telegram", "user_id": "101", "chat_id": "-5"},
        {"platform": "telegram", "user_id": "101", "chat_id": "101", "chat_type": "forum"},
        {"platform": "telegram", "user_id": "101", "chat_type": "group"},
        {"platform": "cli", "chat_id": "7", "chat_type": "channel"},
        {"platform": "api_server", "gateway_session_key": "telegram:101"},
        {"platform": "webhook", "user_id": "101"},
    ],
    ids=str,
)
def test_one_who_only_resembles_the_owner_reads_nothing_of_theirs(arguments):
    owners = {*visible_spaces(caller_of({"platform": "cli"}), CONFIG).reads} - {SHARED}

    assert owners.isdisjoint(visible_spaces(caller_of(arguments), CONFIG).reads)
