import shutil
import sys

import pytest

from satchel_hermes.home.paths import Home
from satchel_hermes.memory import memory_for
from satchel_hermes.service.private_service import PrivateService
from satchel_hermes.setup import plugin_folder
from support.installing import found, lived_in_home, satchel, settings_of
from support.service import wait_until

pytestmark = pytest.mark.usefixtures("no_model")


def restored(home, path):
    """As `hermes import` leaves it: the same files, with the default modes."""
    PrivateService(Home(home)).stop()
    copy = shutil.copytree(home, path, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns("copy"))
    (copy / "satchel").chmod(0o755)
    return copy


def test_a_restored_home_keeps_its_private_memories_beside_the_original(home, tmp_path, remote):
    satchel(home, "install")
    satchel(home, "store", "The loom has 8 shafts")
    copy = restored(home, tmp_path / "copy")

    report = memory_for(Home(copy)).status.report(plugin_folder.check(Home(copy)))
    assert not [note for note in report.notes if "was installed at" in note]
    satchel(copy, "install")

    assert found(copy, "loom") == ["The loom has 8 shafts"]
    modes = [(copy / name).stat().st_mode & 0o777 for name in ("satchel", "satchel/memory.db", "satchel/outbox.db")]
    assert sys.platform == "win32" or modes == [0o700, 0o600, 0o600]
    satchel(copy, "install", *remote)
    assert settings_of(copy)["space"] != settings_of(home)["space"]


@pytest.mark.parametrize("original", ["there", "gone"])
def test_profiles_that_are_restored_together_share_the_restored_service(home, tmp_path, original):
    work = lived_in_home(home / "profiles" / "work")
    satchel(home, "install")
    satchel(work, "install", "--share-with", "default")
    satchel(work, "store", "The printer is in the attic")
    copy = restored(home, tmp_path / "copy") / "profiles" / "work"
    if original == "gone":
        shutil.rmtree(home)

    satchel(copy, "store", "The ladder is in the attic")
    said = satchel(copy, "install").stdout

    assert len(found(copy, "attic")) == 2 and "Earlier memories stay" not in said
    assert original == "gone" or found(work, "attic") == ["The printer is in the attic"]


@pytest.mark.parametrize(("guest", "host"), [("copy", "default"), ("default", "copy")])
def test_a_copied_profile_and_its_original_never_meet_in_one_space(home, guest, host):
    satchel(home, "install")
    copy = restored(home, home / "profiles" / "copy")
    satchel(copy, "install")

    said = satchel(home, "install", "--profile", guest, "--share-with", host).stdout

    assert settings_of(copy)["space"] != settings_of(home)["space"] and "new, empty space" in said


def test_a_profile_whose_host_is_gone_says_so(home):
    work = lived_in_home(home / "profiles" / "work")
    satchel(work, "install")
    satchel(home, "install", "--share-with", "work")
    PrivateService(Home(work)).stop()
    shutil.rmtree(work)

    assert "which is gone" in satchel(home, "search", "attic", status=1).stderr


def test_a_backup_can_be_restored_over_a_home_whose_service_is_running(home):
    service, state = PrivateService(Home(home)), home / "satchel"
    satchel(home, "install")
    satchel(home, "store", "The loom has 8 shafts")
    service.stop()
    backup = {path: path.read_bytes() for path in state.iterdir() if path.suffix in (".db", ".lock", ".json")}
    satchel(home, "store", "The loom was sold")
    wait_until(lambda: not any(log.stat().st_size for log in state.glob("*.db-wal")), 20, "the logs to empty")

    for path, content in backup.items():
        path.write_bytes(content)

    wait_until(lambda: not (state / "memory.db-wal").exists(), 20, "the service to stop")
    assert found(home, "loom") == ["The loom has 8 shafts"]
