import sys

import pytest

from satchel_hermes.errors import SetupError
from satchel_hermes.home.paths import Home, find_home


@pytest.fixture
def root(tmp_path, monkeypatch):
    for name in ("work", "play"):
        (tmp_path / "profiles" / name).mkdir(parents=True)
    monkeypatch.setenv("HERMES_HOME", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    ("variable", "active", "flag", "expected"),
    [
        ("", None, None, "default"),
        ("", None, "Work", "work"),
        ("", "\ufeffwork\r\n", None, "work"),
        ("", "work", "default", "default"),
        ("", "work", "play", "play"),
        ("profiles/play", "work", None, "play"),
        ("profiles/play", None, "work", "work"),
    ],
)
def test_the_home_is_chosen_as_hermes_chooses_it(root, monkeypatch, variable, active, flag, expected):
    monkeypatch.setenv("HERMES_HOME", str(root / variable))
    if active:
        (root / "active_profile").write_bytes(active.encode())

    home = find_home(flag)

    assert (home.profile, home.root) == (expected, root)


@pytest.mark.parametrize("name", ["wrok", "../profiles/work", ".."])
def test_an_unknown_profile_is_refused_with_the_known_ones(root, name):
    with pytest.raises(SetupError, match="one of: default, play, work"):
        find_home(name)


@pytest.mark.parametrize(("platform", "expected"), [("linux", ".hermes"), ("win32", "local/hermes")])
def test_the_default_root_follows_the_platform(tmp_path, monkeypatch, platform, expected):
    monkeypatch.delenv("HERMES_HOME")
    for name, value in {"HOME": tmp_path, "USERPROFILE": tmp_path, "LOCALAPPDATA": tmp_path / "local"}.items():
        monkeypatch.setenv(name, str(value))

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        assert find_home().path == tmp_path / expected


def test_a_suggested_command_reaches_the_home_that_it_is_about(root):
    assert Home(root).command("install") == "satchel install"
    assert Home(root / "profiles" / "work").command("install") == "satchel --profile work install"
    (root / "active_profile").write_text("work", encoding="utf-8")
    assert Home(root).command("install") == "satchel --profile default install"
