"""What install and uninstall ask on a terminal."""

import io

import pytest

from satchel import AuthenticationError
from satchel_hermes.errors import SetupError
from satchel_hermes.home.paths import Home
from satchel_hermes.setup.destination import Destination
from satchel_installer.install import install
from satchel_installer.plan import InstallRequest
from satchel_installer.uninstall import uninstall
from support.installing import key_of, satchel, settings_of, snapshot


@pytest.fixture
def typing(monkeypatch, home):
    def type_lines(*lines):
        terminal = io.StringIO("".join(f"{line}\n" for line in lines))
        terminal.isatty = lambda: True
        monkeypatch.setattr("sys.stdin", terminal)
        monkeypatch.setattr("getpass.getpass", lambda _: terminal.readline())

    monkeypatch.setenv("PATH", str(home))
    return type_lines


def test_a_rejected_key_is_replaced_at_the_prompt(home, key, remote, typing):
    satchel(home, "install", *remote)
    (home / ".env").write_text("SATCHEL_API_KEY=satchel_revoked\n", encoding="utf-8")

    typing("")
    with pytest.raises(AuthenticationError):
        install(Home(home), InstallRequest())
    typing("satchel_mistyped", key)
    install(Home(home), InstallRequest())

    assert key_of(home) == key


def test_purging_waits_for_a_yes(home, remote, typing):
    satchel(home, "install", *remote)
    before = snapshot(home)

    typing("")
    with pytest.raises(SetupError, match="Nothing was changed"):
        uninstall(Home(home), purge=True)
    assert snapshot(home) == before
    typing("y")
    uninstall(Home(home), purge=True)

    assert not (home / "satchel").exists()


def test_a_second_machine_is_offered_the_accounts_memory(home, service, key, typing):
    service.client(key).store("The loom has 8 shafts", space="desk-1")

    typing("7", "1")
    install(Home(home), InstallRequest(Destination(url=service.url, credentials={"SATCHEL_API_KEY": key})))

    assert settings_of(home)["space"] == "desk-1"


def test_distilling_is_offered_and_stays_off_without_a_yes(home, remote, typing, capsys):
    satchel(home, "install", *remote)
    typing("")
    install(Home(home), InstallRequest())
    assert "distill" not in settings_of(home) and "Hermes's own model" in capsys.readouterr().err

    typing("y")
    install(Home(home), InstallRequest())

    assert settings_of(home)["distill"] == "hermes" and "your other providers" in capsys.readouterr().out
    assert "Distilling is on" not in satchel(home, "install", "--distill", "off").stdout
    assert "50 requests a day" in satchel(home, "install", "--distill", "hermes").stdout
