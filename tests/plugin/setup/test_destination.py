"""Where a key goes. Nothing here opens a connection."""

import io
import json

import pytest

from satchel_hermes.errors import SetupError
from satchel_hermes.home import settings
from satchel_hermes.home.paths import Home
from satchel_hermes.setup import destination
from satchel_hermes.setup.destination import Destination
from satchel_installer import owners

HERE, THERE = "http://127.0.0.1:1", "http://127.0.0.1:2"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    return Home(tmp_path)


def installed(home, service, url=None, key="satchel_saved"):
    home.path.mkdir(parents=True, exist_ok=True)
    home.settings.write_text(json.dumps({"service": service, "url": url, "space": "s"}), encoding="utf-8")
    home.env.write_text(f"SATCHEL_API_KEY={key}\n", encoding="utf-8")


def choose(home, key=None, **wish):
    wish = Destination(credentials={"SATCHEL_API_KEY": key} if key else {}, **wish)
    chosen = destination.choose(home, wish, settings.load(home.settings), key_prompt="")
    return chosen.service, chosen.url, chosen.credentials.get("SATCHEL_API_KEY")


def test_with_no_key_and_no_terminal_the_service_is_private_with_a_fresh_key(home):
    first, second = choose(home), choose(home)

    assert first[:2] == ("local", None) and first[2].startswith("satchel_") and first[2] != second[2]


def test_a_private_home_keeps_its_key_and_never_sends_it_elsewhere(home, monkeypatch):
    installed(home, "local")
    monkeypatch.setenv("SATCHEL_API_KEY", "satchel_saved")

    assert choose(home) == choose(home, service="local") == ("local", None, "satchel_saved")
    with pytest.raises(SetupError, match="no API key"):
        choose(home, url=HERE)


def test_a_remote_home_keeps_whatever_is_not_given_anew(home, monkeypatch):
    installed(home, "satchel", HERE)

    assert choose(home) == ("satchel", HERE, "satchel_saved")
    assert choose(home, "satchel_new") == ("satchel", HERE, "satchel_new")
    assert choose(home, url=THERE) == ("satchel", THERE, "satchel_saved")
    monkeypatch.setenv("SATCHEL_API_KEY", "satchel_inherited")
    assert choose(home, url=THERE) == ("satchel", THERE, "satchel_inherited")


def test_one_service_is_never_given_the_key_or_address_of_another(home):
    installed(home, "satchel", HERE)

    assert choose(home, "mx_new") == ("vity", None, "mx_new")
    assert choose(home, service="local")[2] != "satchel_saved"
    with pytest.raises(SetupError, match="no API key"):
        choose(home, service="vity")


def test_a_remote_home_that_lost_its_key_does_not_turn_private(home):
    installed(home, "satchel", HERE, key="")

    with pytest.raises(SetupError, match="no API key"):
        choose(home)


@pytest.mark.parametrize("key", ["unknown-kind", "satchel_of_some_server"])
def test_a_key_with_no_address_is_sent_nowhere(home, key):
    with pytest.raises(SetupError, match="sent nowhere"):
        choose(home, key)


def test_a_clone_of_a_private_profile_gets_a_service_and_key_of_its_own(home):
    installed(home, "local")
    clone = Home(home.path / "profiles" / "work")
    clone.path.mkdir(parents=True)
    clone.env.write_bytes(home.env.read_bytes())

    service, _, key = choose(clone)

    assert service == "local" and key != "satchel_saved"


def test_only_people_allowed_in_direct_chats_are_offered_as_owners(home, monkeypatch):
    home.env.write_text(
        "TELEGRAM_ALLOWED_USERS=101, 202,101\nTELEGRAM_GROUP_ALLOWED_USERS=303\nGATEWAY_ALLOWED_USERS=404\n"
        "SLACK_ALLOWED_USERS=*\nMATRIX_ALLOWED_USERS=@a:example.org\nQQ_ALLOWED_USERS=5\n",
        encoding="utf-8",
    )
    candidates = owners.allow_listed(home)

    assert candidates == ["telegram:101", "telegram:202", "matrix:@a:example.org", "qqbot:5"]
    monkeypatch.setattr("sys.stdin", Terminal("9\n1, 4\n\n"))
    assert owners.offer(candidates) == ["telegram:101", "qqbot:5"]
    assert owners.offer(candidates) == []
    monkeypatch.setattr("sys.stdin", Terminal("Telegram:202\n"))
    assert owners.offer(candidates) == ["telegram:202"]
    with pytest.raises(KeyboardInterrupt):  # Ctrl-D
        owners.offer(candidates)
