"""The plugin folder in a real Hermes whose environment has no Satchel."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from support import environments, host
from support.environments import ROOT
from support.installing import found, key_of, satchel

MARKER = "Remember that my test marker is satchel-001"


@pytest.fixture
def mid_turn():
    """Things to do while Hermes waits for the model's next reply."""
    return []


@pytest.fixture
def model(mid_turn):
    def reply(request):
        while mid_turn:
            mid_turn.pop()()
        return "Noted."

    with host.ScriptedModel(reply) as scripted:
        yield scripted


@pytest.fixture
def home(tmp_path, model):
    return host.make_home(tmp_path / "home", model.url)


@pytest.fixture
def hermes(hermes_exe, home, model):
    def run(*words, status=0, env=None):
        variables = host.hermes_env(hermes_exe, home, model) | (env or {})
        done = subprocess.run(
            [hermes_exe, *words], env=variables, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
        )
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def shown(hermes_exe, home, model):
    return lambda prompt: host.chat(hermes_exe, home, prompt, model=model).requests[0].user_text


def commit_all(folder):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for words in (("init", "--quiet"), ("add", "."), (*identity, "commit", "--quiet", "-m", "Test")):
        subprocess.run(["git", *words], cwd=folder, check=True)
    return folder.as_uri()


def source_copy(folder):
    ignored = shutil.ignore_patterns(".*", "__pycache__", "dist", "tests")
    return shutil.copytree(ROOT, folder, ignore=ignored)


def test_from_a_wheel_the_private_service_carries_a_fact_and_a_paraphrase_between_chats(
    tmp_path, home, mid_turn, shown
):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path / "dist"]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = (tmp_path / "dist").iterdir()
    program = [environments.executable(environments.create(tmp_path / "venv", f"{wheel}[server]"), "satchel")]

    satchel(home, "install", program=program)
    satchel(home, "store", "I am allergic to peanuts", program=program)
    assert found(home, "peanuts", program=program) == ["I am allergic to peanuts"]
    mid_turn.append(lambda: satchel(home, "install", program=program))
    shown(MARKER)
    assert not mid_turn
    satchel(home, "sync", program=program)

    assert "satchel-001" in shown("What is my test marker?")
    assert "peanuts" in shown("Which foods trigger a bad reaction?")


def test_from_git_the_plugin_outlives_the_environment_that_installed_it(tmp_path, home, remote, hermes, shown):
    url = commit_all(source_copy(tmp_path / "source"))
    program = [environments.executable(environments.create(tmp_path / "venv", f"git+{url}"), "satchel")]

    assert (
        f'pip install "hermes-satchel[server] @ git+{url}' in satchel(home, "install", program=program, status=1).stderr
    )
    satchel(home, "install", *remote, program=program)
    satchel(home, "store", "The loom has 8 shafts", program=program)
    assert found(home, "loom", program=program) == ["The loom has 8 shafts"]
    shutil.rmtree(tmp_path / "venv")

    assert "8 shafts" in hermes("satchel", "search", "loom").stdout
    shown(MARKER)
    assert "satchel-001" in shown("What is my test marker?")


def test_status_names_a_missing_piece_and_the_repair(home, remote, hermes):
    satchel(home, "install", *remote)
    plugin = home / "plugins" / "satchel"

    (plugin / "lib/satchel/services/native.py").unlink()  # Imported only once it is used.
    assert "native.py is missing. Run `satchel install`" in hermes("satchel", "status", status=1).stderr
    (plugin / "lib/satchel/client.py").unlink()
    report = json.loads(hermes("satchel", "status", "--json", status=1).stdout)
    assert not report["healthy"] and "client.py is missing. Run `satchel install`" in report["last_error"]
    assert "client.py is missing" in satchel(home, "status", status=1).stdout

    satchel(home, "install")
    hermes("satchel", "status")


def test_status_asks_the_hermes_on_the_path_whether_it_loads_the_plugin(home, remote, hermes_exe):
    path = {"PATH": os.fspath(hermes_exe.parent)}
    assert "Warning" not in satchel(home, "install", *remote, env=path).stderr
    # A package that shadows one of the plugin's dependencies, as a broken Hermes environment would.
    (home / "plugins/satchel/lib/dotenv.py").write_text("raise ImportError('no dotenv here')", encoding="utf-8")

    assert "no dotenv here" in satchel(home, "status", env=path, status=1).stdout


def test_hermes_installs_the_built_tree_and_sets_it_up(tmp_path, home, service, key, hermes):
    subprocess.run([sys.executable, ROOT / "scripts" / "build-plugin", tmp_path / "tree"], check=True)
    hermes("plugins", "install", commit_all(tmp_path / "tree"), "--no-enable")

    assert "no API key" in hermes("memory", "setup", "satchel", status=1).stderr
    assert not (home / "satchel.json").exists()
    hermes(
        "memory", "setup", "satchel", env={"SATCHEL_API_KEY": key, "SATCHEL_URL": service.url, "SATCHEL_SPACE": "desk"}
    )

    assert key_of(home) == key
    assert "Network" in (home / "plugins/satchel/README.md").read_text(encoding="utf-8")
    assert json.loads((home / "satchel.json").read_bytes())["space"] == "desk"
    hermes("satchel", "store", "The boat is called Wren")
    assert found(home, "boat") == ["The boat is called Wren"]
    assert json.loads(hermes("satchel", "status", "--json").stdout)["healthy"] is True


def test_memory_setup_switches_an_installed_home_back_on(home, no_model, hermes):
    satchel(home, "install")
    config = home / "config.yaml"
    installed = config.read_bytes()
    config.write_bytes(installed.replace(b"provider: satchel", b"provider: holographic"))

    assert "Stored, recalled and deleted" in hermes("memory", "setup", "satchel").stdout
    assert config.read_bytes() == installed
