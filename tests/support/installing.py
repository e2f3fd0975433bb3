"""Running the `satchel` command on a home, and seeing what it did there."""

import json
import os
import subprocess
import sys

from satchel_hermes.home import envfile

CONFIG = "# Mine.\nmodel:\n  default:   scripted   # spaced\nmemory:\n  provider: holographic  # for now\n"
ENV = "# Keys\nOPENAI_API_KEY=sk-unrelated\n"


def lived_in_home(path):
    path.mkdir(parents=True, exist_ok=True)
    (path / "config.yaml").write_bytes(CONFIG.encode())
    (path / ".env").write_bytes(ENV.encode())
    return path


def environment(home, **variables):
    """No `hermes` is on its PATH, which spares each install the second that it takes to try the plugin."""
    return os.environ | {"HERMES_HOME": str(home), "PATH": str(home), "PYTHONUTF8": "1"} | variables


def satchel(home, *words, status=0, env=None, folder=None, program=(sys.executable, "-m", "satchel_cli")):
    """Run the command without a terminal, and insist on its exit status."""
    done = subprocess.run(
        [*program, *words],
        env=environment(home, **(env or {})),
        cwd=folder or home.anchor,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == status, f"{done.stdout}\n{done.stderr}"
    assert "Traceback" not in done.stderr, done.stderr
    return done


def found(home, query, *words, **options):
    return [memory["text"] for memory in json.loads(satchel(home, "search", query, "--json", *words, **options).stdout)]


def snapshot(folder):
    """Every file and folder, with its content and mode."""
    return {
        path.relative_to(folder).as_posix(): (path.is_file() and path.read_bytes(), path.lstat().st_mode)
        for path in folder.rglob("*")
    }


def settings_of(home):
    return json.loads((home / "satchel.json").read_bytes())


def key_of(home):
    return envfile.read(home / ".env").get(envfile.API_KEY)
