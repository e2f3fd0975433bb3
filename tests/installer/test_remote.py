import json
import shutil
import socket
import sqlite3
import sys
from contextlib import closing

import pytest

from support.installing import CONFIG, ENV, found, key_of, lived_in_home, satchel, settings_of, snapshot


def test_install_shows_each_change_and_uninstall_gives_the_home_back(home, service, key, remote):
    before = snapshot(home)

    done = satchel(home, "install", *remote)

    assert all(name in done.stdout for name in (str(home), "plugins/satchel", ".env", "satchel.json", "config.yaml"))
    assert "Stored, recalled and deleted" in done.stdout and "gateway" in done.stdout
    assert key not in done.stdout + done.stderr + (home / "satchel.json").read_text(encoding="utf-8")
    assert (home / "config.yaml").read_bytes().decode() == CONFIG.replace("holographic", "satchel")
    assert (home / ".env").read_bytes().decode() == f"{ENV}SATCHEL_API_KEY={key}\n"
    assert sys.platform == "win32" or (home / ".env").stat().st_mode & 0o777 == 0o600
    assert not list(service.client(key).list(spaces=[settings_of(home)["space"]]))

    satchel(home, "uninstall", "--purge")

    after = snapshot(home)
    assert {name: content for name, (content, _) in after.items()} == {name: before[name][0] for name in before}


def test_a_dry_run_only_prints(home, remote):
    before = snapshot(home)

    assert "memory.provider: satchel (was holographic)" in satchel(home, "install", "--dry-run", *remote).stdout
    assert "service local" in satchel(home, "install", "--dry-run").stdout
    assert snapshot(home) == before


def test_installing_again_updates_the_plugin_and_keeps_key_and_settings(home, service, key):
    satchel(home, "install", env={"SATCHEL_API_KEY": key, "SATCHEL_URL": service.url})
    satchel(home, "config", "recall_top_k", "7")
    settings, plugin = settings_of(home), home / "plugins" / "satchel"
    whole = (plugin / "lib/satchel/client.py").read_bytes()
    (plugin / "lib/satchel/client.py").write_bytes(b"# an older release\n")
    (plugin / "retired.py").write_bytes(b"raise SystemExit\n")

    satchel(home, "install", env={"SATCHEL_API_KEY": service.new_key()})

    assert (settings_of(home), key_of(home)) == (settings, key)
    assert (plugin / "lib/satchel/client.py").read_bytes() == whole
    assert not (plugin / "retired.py").exists()
    assert satchel(home, "install").stdout.count("unchanged") == 4


def refused(home, *words, status=1):
    before = snapshot(home)
    done = satchel(home, "install", *words, status=status)
    assert snapshot(home) == before
    return done.stderr


def test_a_rejected_key_changes_nothing(home, service):
    message = refused(home, "--api-key", "satchel_wrong", "--url", service.url)

    assert "401" in message and "--api-key" in message and "satchel_wrong" not in message


def test_a_dead_endpoint_changes_nothing(home, key):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        assert "Could not reach" in refused(
            home, "--api-key", key, "--url", f"http://127.0.0.1:{reserved.getsockname()[1]}"
        )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config.yaml", "model: [\n", "config.yaml is not valid YAML"),
        ("satchel.json", "{", "satchel.json is not valid JSON"),
        ("satchel.json", '{"version": 3}', "Upgrade Satchel"),
        ("plugins", "a file in the way", "Cannot change"),
    ],
)
def test_a_broken_home_is_named_and_left_alone(home, remote, name, content, cause):
    (home / name).write_text(content, encoding="utf-8")

    assert cause in refused(home, *remote)


def test_wrong_usage_changes_nothing(home, remote):
    assert "telegram:101" in refused(home, *remote, "--owner", "101", status=2)
    assert "cannot go with" in refused(home, *remote, "--local", status=2)
    assert "empty value" in refused(home, "--api-key", "", status=2)


def test_owners_are_only_those_named_and_history_is_mentioned(home, remote):
    (home / ".env").write_text("TELEGRAM_ALLOWED_USERS=101, 202\n", encoding="utf-8")
    with closing(sqlite3.connect(home / "state.db")) as history:
        history.executescript("PRAGMA journal_mode=WAL; CREATE TABLE messages AS SELECT 'user' AS role")

    said = satchel(home, "install", *remote).stdout

    assert "telegram:101, telegram:202" in said and "--owner" in said and said.count("satchel import --history") == 1
    assert "owners" not in settings_of(home)
    assert not (home / "state.db-wal").exists()
    satchel(home, "install", "--owner", "Telegram:101")
    satchel(home, "install", "--owner", "discord:7", "--owner", "telegram:101")
    assert settings_of(home)["owners"] == ["telegram:101", "discord:7"]


def test_a_copied_home_gets_its_own_space_and_a_moved_one_keeps_it(home, tmp_path, remote):
    satchel(home, "install", *remote)
    satchel(home, "store", "Stand-up is 09:20")
    copy = shutil.copytree(home, tmp_path / "copy")

    said = satchel(copy, "install").stdout
    assert found(copy, "stand-up") == []
    assert "is a copy of" in said and f"`satchel config space {settings_of(home)['space']}`" in said
    satchel(copy, "config", "space", settings_of(home)["space"])
    satchel(copy, "install")
    assert found(copy, "stand-up") == ["Stand-up is 09:20"]

    moved = home.rename(tmp_path / "moved")
    satchel(moved, "install")
    assert found(moved, "stand-up") == ["Stand-up is 09:20"]


def test_a_cloned_profile_is_named_and_one_command_equips_it(home, service, remote):
    satchel(home, "install", *remote)
    clone = lived_in_home(home / "profiles" / "work")
    for name in ("config.yaml", ".env"):
        shutil.copy(home / name, clone)

    assert "satchel --profile work install" in satchel(home, "install").stdout
    satchel(home, "install", "--profile", "work")

    assert settings_of(clone)["url"] == service.url
    assert settings_of(clone)["space"].startswith("work-")
    satchel(home, "--profile", "work", "uninstall")
    assert "satchel" not in (clone / "config.yaml").read_text(encoding="utf-8")
    assert (home / "satchel.json").exists()


def test_a_home_that_hermes_has_never_used_is_pointed_out(home, tmp_path, remote):
    assert "HERMES_HOME" in satchel(tmp_path / "mistyped", "install", *remote).stdout
    assert "HERMES_HOME" not in satchel(home, "install", *remote).stdout


def test_an_upgrade_from_the_first_release_warns_of_the_chats_that_still_run_it(home, remote):
    assert "0.1.0" not in satchel(home, "install", *remote).stderr
    contents = home / "plugins/satchel/contents.json"
    contents.write_text(json.dumps(json.loads(contents.read_bytes()) | {"version": "0.1.0"}), encoding="utf-8")

    assert "Restart any chat" in satchel(home, "install").stderr


def test_forgetting_says_that_the_private_service_used_before_may_still_hold_it(home, remote, no_model):
    for place in (["--local"], remote):
        satchel(home, "install", *place)
        satchel(home, "store", "The loom has 8 shafts")

        said = satchel(home, "forget", "loom", "--yes").stderr

        assert (str(home / "satchel" / "memory.db") in said) == (place == remote)
