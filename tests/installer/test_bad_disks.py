import json
import sys

import pytest

from satchel_hermes.hermes.chat import OUTAGE_NOTICE
from satchel_hermes.home.paths import Home
from satchel_hermes.service.private_service import PrivateService
from support.disk import Disk
from support.installing import satchel

pytestmark = pytest.mark.usefixtures("no_model")

LOOM = "The loom has 8 shafts"
ASK = """
from agent.memory_manager import MemoryManager
from satchel_hermes.provider import SatchelProvider

manager = MemoryManager()
manager.add_provider(SatchelProvider())
manager.initialize_all("session", platform="cli", agent_context="primary")
manager.on_turn_start(1, "How many shafts has the loom?")
print(manager.prefetch_all("How many shafts has the loom?"))
"""


class HomeOnDisk:
    def __init__(self, disk):
        self.disk = disk
        self.service = PrivateService(Home(disk.outside / "home"))

    def run(self, *words, status=0, program=("-m", "satchel_cli")):
        program = (*self.disk.enter, sys.executable, *program)
        return satchel(self.disk.path / "home", *words, status=status, program=program)

    def shown_to_the_model(self):
        return self.run(program=("-c", ASK)).stdout

    def status(self):
        return json.loads(self.run("status", "--json", status=1).stdout)


@pytest.fixture
def home(tmp_path):
    with Disk(tmp_path / "disk") as disk:
        (disk.outside / "home").mkdir()
        home = HomeOnDisk(disk)
        home.run("install")
        home.run("config", "recall_deadline", "7.5")
        home.run("store", LOOM)
        yield home
        home.service.stop()


@pytest.mark.parametrize("service", ["running", "stopped"])
def test_reading_and_pausing_go_on_when_the_disk_is_full(home, service):
    if service == "stopped":
        home.service.stop()
    (home.disk.outside / "home" / "memories").mkdir(exist_ok=True)
    (home.disk.outside / "home" / "memories" / "MEMORY.md").write_text("Not mirrored yet")
    home.disk.fill()

    assert LOOM in home.shown_to_the_model()
    assert LOOM in home.run("list", "--all-spaces").stdout
    home.run("pause")
    assert home.shown_to_the_model().strip() == ""
    report = home.status()
    assert report["paused"]
    if service == "stopped":  # One that runs frees some room whenever it empties its log.
        assert any("Turns cannot be kept" in problem for problem in report["problems"])
    assert not any("repair" in problem for problem in report["problems"])
    home.run("resume")
    assert LOOM in home.run("search", "loom").stdout

    home.disk.make_room()
    home.run("store", "The loom is from Sweden")
    assert "Delivered" in home.run("sync", status=1).stderr  # It fails only for want of a model.


def test_a_read_only_home_with_the_service_down_gives_the_notice_and_a_report(home):
    home.service.stop()
    home.disk.make_read_only()

    assert OUTAGE_NOTICE in home.shown_to_the_model()
    report = home.status()
    assert not report["reachable"] and "is read-only" in report["problems"][0]
    assert not any("Errno" in problem for problem in report["problems"])
