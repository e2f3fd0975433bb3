import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from satchel import AuthenticationError, Client, UnavailableError, __version__
from satchel.filelock import FileLock
from satchel_server.repair import repair
from satchel_server.state_folder import StateFolder
from support.service import wait_until, without_model


class Home:
    def __init__(self, folder):
        self.state = folder / "Café Test"
        self.state.mkdir()
        self.processes = []

    def launch(self, *flags, key="satchel_one", **env):
        command = [sys.executable, "-m", "satchel_server.private", self.state, *flags]
        env = {**os.environ, **without_model(self.state), "SATCHEL_API_KEY": key, **env}
        self.processes.append(subprocess.Popen(command, env=env, stderr=subprocess.PIPE, encoding="utf-8"))
        return self.processes[-1]

    def serving(self):
        return FileLock(self.state / "service.lock").is_held()

    def address(self):
        wait_until(self.serving)
        return json.loads((self.state / "service.json").read_text(encoding="utf-8"))

    def client(self, key="satchel_one"):
        return Client(key, f"http://127.0.0.1:{self.address()['port']}", retries=0)


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path)
    yield home
    for process in home.processes:
        process.kill()
        process.wait()
        process.stderr.close()


def test_of_several_starts_one_serves_from_the_moment_it_holds_the_lock(home):
    launched = [home.launch() for _ in range(3)]

    with home.client() as client:
        client.store("The boat is called Wren")

    wait_until(lambda: [process.poll() for process in launched].count(0) == 2)
    (winner,) = (process for process in launched if process.poll() is None)
    assert home.address()["version"] == __version__
    if sys.platform != "win32":
        assert home.address()["pid"] == winner.pid
        assert {file.stat().st_mode & 0o777 for file in home.state.iterdir()} == {0o600}
        winner.terminate()
        assert winner.wait(10) == 0
        assert not home.serving()


def test_the_first_key_holds_until_a_new_one_is_asked_for_and_memories_outlive_both(home):
    def relaunch(*flags):
        home.processes[-1].kill()
        home.processes[-1].wait()
        home.launch(*flags, key="satchel_two")

    home.launch()
    with home.client() as client:
        memory, account = client.store("The boat is called Wren"), client.check()

    relaunch()
    with home.client("satchel_two") as client, pytest.raises(AuthenticationError):
        client.check()

    relaunch("--new-key")
    with home.client("satchel_two") as client:
        assert (list(client.list()), client.check().id) == ([memory], account.id)
    with home.client() as client, pytest.raises(AuthenticationError):
        client.check()


def test_it_exits_when_idle(home):
    process = home.launch(SATCHEL_IDLE_SECONDS="0.5")

    with home.client() as client:
        client.store("The boat is called Wren")

        assert process.wait(30) == 0


def test_it_exits_when_its_folder_is_gone(home):
    process = home.launch()
    with home.client() as client:
        client.check()

    shutil.rmtree(home.state)

    assert process.wait(30) == 0
    assert not home.state.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [({}, "damaged"), ({"key": ""}, "SATCHEL_API_KEY"), ({"SATCHEL_IDLE_SECONDS": "soon"}, "number of seconds")],
)
def test_a_start_that_fails_ends_with_one_plain_line(home, options, cause):
    (home.state / "memory.db").write_bytes(b"not a database " * 100)

    process = home.launch(**options)
    _, said = process.communicate(timeout=60)

    assert process.returncode == 1
    assert cause in said.splitlines()[-1]
    assert "Traceback" not in said


@pytest.mark.parametrize("loss", ["missing", "empty"])
def test_it_stops_when_its_database_is_lost_and_does_not_start_afresh(home, loss):
    database = home.state / "memory.db"
    process = home.launch()
    with home.client() as client:
        account = client.check()
        client.store("The boat is called Wren")
        wait_until(lambda: not (home.state / "memory.db-wal").stat().st_size)

        database.unlink() if loss == "missing" else database.write_bytes(b"")

        with pytest.raises(UnavailableError):
            client.store("This must not be taken")
    assert process.wait(30) == 0
    _, said = home.launch().communicate(timeout=60)
    assert f"is {loss}" in said and "`satchel repair`" in said

    assert repair(StateFolder(home.state))["fault"] == loss
    home.launch()
    with home.client() as client:
        assert client.check().id == account.id


def fetch_model(**env):
    command = [sys.executable, "-m", "satchel_server.fetch_model"]
    return subprocess.run(command, env={**os.environ, **env}, capture_output=True, encoding="utf-8")


def test_fetching_the_model_names_a_cache_that_then_serves_offline():
    cache = fetch_model().stdout.strip()

    assert list(Path(cache).glob("models--*/snapshots/*/onnx/*.onnx"))
    assert fetch_model(HF_HUB_CACHE=cache, HF_HUB_OFFLINE="1").returncode == 0


def test_a_model_that_cannot_be_fetched_is_one_sentence(tmp_path):
    result = fetch_model(**without_model(tmp_path))

    assert (result.returncode, result.stdout) == (1, "")
    (sentence,) = result.stderr.splitlines()
    assert "huggingface.co" in sentence
