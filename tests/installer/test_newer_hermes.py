"""Homes and launchers as Hermes makes them after 0.19, and under NixOS."""

import json
import shlex
import shutil
import sys

import pytest

from satchel_hermes.home.paths import Home
from satchel_hermes.service.private_service import PrivateService
from support.installing import CONFIG, ENV, found, key_of, satchel, settings_of, snapshot

LAUNCHER = """
import json, sys
assert sys.argv[1:3] == ["--print-runtime-command", "--module"]
run = f"import runpy; runpy.run_module({sys.argv[3]!r}, run_name='__main__', alter_sys=True)"
print(json.dumps([sys.executable, "-I", "-c", run]))
"""


def cloned(home):
    """What `hermes profile create work --clone` leaves."""
    PrivateService(Home(home)).stop()
    clone = home / "profiles" / "work"
    shutil.copytree(home / "satchel", clone / "satchel")
    for name in ("config.yaml", ".env", "satchel.json"):
        shutil.copy2(home / name, clone)
    return clone


def on_path(folder, *command):
    script = folder / "hermes"
    script.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n', encoding="utf-8")
    script.chmod(0o755)
    return {"PATH": str(folder)}


@pytest.mark.parametrize("case", ["private", "remote", "with the plugin", "first release", "uninstalled"])
def test_a_cloned_profile_starts_afresh(home, remote, no_model, case):
    satchel(home, "install", *(remote if case == "remote" else ()))
    satchel(home, "store", "The loom has 8 shafts")
    clone = cloned(home)
    if case == "with the plugin":
        shutil.copytree(home / "plugins", clone / "plugins")
    if case == "first release":
        settings = settings_of(clone)
        del settings["install"]["marked"]
        (clone / "satchel.json").write_text(json.dumps(settings), encoding="utf-8")

    assert "is a clone of default" in satchel(clone, "search", "loom", status=1).stderr
    if case == "uninstalled":
        satchel(clone, "uninstall")
    satchel(clone, "install")

    assert found(clone, "loom") == []
    assert found(home, "loom") == ["The loom has 8 shafts"]
    assert settings_of(clone)["space"] != settings_of(home)["space"]
    assert not [path for path in (clone / "satchel").iterdir() if b"shafts" in path.read_bytes()]


def test_uninstalling_a_clone_changes_all_or_nothing(home, remote):
    satchel(home, "install", *remote)
    clone = cloned(home)
    config = (clone / "config.yaml").read_bytes()
    (clone / "config.yaml").write_text("memory: [", encoding="utf-8")
    before = snapshot(clone)

    satchel(clone, "uninstall", status=1)
    assert snapshot(clone) == before

    (clone / "config.yaml").write_bytes(config)
    said = satchel(clone, "uninstall").stdout
    assert (clone / "config.yaml").read_text(encoding="utf-8") == CONFIG
    assert settings_of(home)["space"] not in said


def test_a_shell_launcher_is_asked_whether_it_loads_the_plugin(home, tmp_path, remote, hermes_exe):
    path = on_path(tmp_path, hermes_exe.with_name("python"), "-I", "-c", LAUNCHER)
    satchel(home, "install", *remote)
    assert "not tried" not in satchel(home, "status", env=path).stdout
    (home / "plugins/satchel/lib/dotenv.py").write_text("raise ImportError('no dotenv here')", encoding="utf-8")

    assert "no dotenv here" in satchel(home, "status", env=path, status=1).stdout


def test_a_python_that_only_stands_beside_the_launcher_is_no_pass(home, tmp_path, remote):
    path = on_path(tmp_path, sys.executable, "-c", "raise SystemExit(2)")
    (tmp_path / "python3").symlink_to(sys._base_executable)
    satchel(home, "install", *remote)

    assert "was not tried" in satchel(home, "status", env=path).stdout


@pytest.mark.parametrize("is_private", [True, False])
def test_a_managed_home_keeps_its_mode_and_its_memory_when_env_is_rewritten(home, remote, no_model, is_private):
    (home / ".managed").touch()
    (home / ".env").chmod(0o640)
    satchel(home, "install", *(() if is_private else remote))
    satchel(home, "store", "The loom has 8 shafts")
    key = key_of(home)
    assert (home / ".env").stat().st_mode & 0o777 == 0o640

    (home / ".env").write_text(ENV, encoding="utf-8")
    PrivateService(Home(home)).stop()

    assert found(home, "loom") == ["The loom has 8 shafts"]
    satchel(home, "uninstall")
    assert not [path for path in home.rglob("*") if path.is_file() and key.encode() in path.read_bytes()]


def test_switches_that_the_panel_saved_first_do_not_stop_the_install(home, remote):
    (home / "satchel.json").write_text('{"auto_recall": true}', encoding="utf-8")

    satchel(home, "install", *remote)
