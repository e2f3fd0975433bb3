import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from satchel_hermes.home.paths import Home
from satchel_hermes.service.private_service import PrivateService
from satchel_server.embedding.model_files import MULTILINGUAL_DOWNLOAD_MB
from support.installing import CONFIG, ENV, found, key_of, lived_in_home, satchel, settings_of

pytestmark = pytest.mark.usefixtures("no_model")


def test_memories_outlive_an_uninstall_unless_it_purges(home):
    done = satchel(home, "install")
    assert "by keyword only" in done.stderr
    satchel(home, "store", "The loom has 8 shafts")

    satchel(home, "uninstall")

    assert PrivateService(Home(home)).url() is None
    assert sorted(path.name for path in home.iterdir()) == [".env", "config.yaml", "satchel"]
    assert [(home / name).read_bytes().decode() for name in ("config.yaml", ".env")] == [CONFIG, ENV]
    satchel(home, "install")
    assert found(home, "loom") == ["The loom has 8 shafts"]

    satchel(home, "uninstall", "--purge")

    assert sorted(path.name for path in home.iterdir()) == [".env", "config.yaml"]
    assert "not installed" in satchel(home, "uninstall").stdout


def test_profiles_share_one_service_and_only_the_workspace(home):
    work = lived_in_home(home / "profiles" / "work")
    satchel(home, "install")
    satchel(home, "store", "The diary is in the attic")
    satchel(home, "config", "write_scope", "workspace")
    satchel(home, "store", "The printer is in the attic")

    satchel(work, "install", "--share-with", "default")

    assert found(work, "attic") == ["The printer is in the attic"]
    assert not (work / "satchel" / "memory.db").exists()
    assert "profile work" in satchel(home, "uninstall", "--purge", status=1).stderr

    satchel(home, "uninstall")
    satchel(work, "install")
    satchel(home, "install")

    assert key_of(work) == key_of(home)
    assert settings_of(work)["install"]["service_home"] == str(home)
    assert found(work, "attic") == ["The printer is in the attic"]


def test_status_says_when_it_had_no_hermes_to_try_the_plugin_with(home, hermes_exe):
    satchel(home, "install")

    assert "was not tried" in satchel(home, "status", status=1).stdout  # Unhealthy for want of a model.
    assert "was not tried" not in satchel(home, "status", status=1, env={"PATH": str(hermes_exe.parent)}).stdout


def test_status_says_why_the_private_service_cannot_start(home):
    satchel(home, "install")
    PrivateService(Home(home)).stop()
    (home / "satchel" / "memory.db").write_bytes(b"This is no database. " * 500)

    said = satchel(home, "status", status=1).stdout

    assert "stopped as it started" in said and "memory.db" in said and "Check the URL" not in said


def test_two_installs_at_once_take_turns(home):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: satchel(home, "install"), range(2)))

    satchel(home, "store", "The loom has 8 shafts")
    assert found(home, "loom") == ["The loom has 8 shafts"]


def test_installing_does_not_hide_a_lost_database_and_repair_works_without_it(home):
    satchel(home, "install")
    satchel(home, "uninstall")
    (home / "satchel" / "memory.db").unlink()

    assert "`satchel repair`" in satchel(home, "install", status=1).stderr

    retired = home / "satchel" / "uninstalled.json"
    settings = json.loads(retired.read_bytes())
    settings["install"]["python"] = str(home / "deleted-environment" / "python")
    retired.write_text(json.dumps(settings))
    satchel(home, "repair", "--yes")
    satchel(home, "install")


@pytest.mark.parametrize(
    ("env", "hermes_language", "expected"),
    [
        ({"LC_ALL": "de_DE.UTF-8"}, "en", "many"),
        ({"LC_ALL": "en_IN.UTF-8"}, "zh-hant", "many"),
        ({"LC_ALL": "C.UTF-8", "HERMES_LANGUAGE": "ja"}, "en", "many"),
        ({"LC_ALL": "en_GB.UTF-8", "LANG": "fr_FR.UTF-8"}, "en", None),
    ],
)
def test_an_install_chooses_many_languages_by_the_locale_or_hermes(home, env, hermes_language, expected):
    (home / "config.yaml").write_text(f"display:\n  language: {hermes_language}\n")

    done = satchel(home, "install", env=env)

    assert settings_of(home).get("languages") == expected
    assert (f"multilingual model ({MULTILINGUAL_DOWNLOAD_MB} MB)" in done.stderr) == bool(expected)


def test_an_install_keeps_the_languages_that_were_set(home):
    satchel(home, "install")
    satchel(home, "config", "languages", "english")

    satchel(home, "install", env={"LC_ALL": "de_DE.UTF-8"})

    assert settings_of(home)["languages"] == "english"
