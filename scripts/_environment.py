"""Gives a script its own virtual environment under `.cache/`, on a machine that has only Python."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

try:
    import tomllib
except ImportError:
    sys.exit(f"Satchel needs Python 3.11 or later. Run this script with one, such as: python3.11 {sys.argv[0]}")

ROOT = Path(__file__).resolve().parents[1]


def project():
    return tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def prepare(name, extras, requirements=()):
    """The Python of an environment with this checkout in it. It is made again when the dependencies change."""
    folder = ROOT / ".cache" / name
    python = folder / "Scripts" / "python.exe" if sys.platform == "win32" else folder / "bin" / "python"
    recipe = repr((sys.version, str(ROOT), project()["project"], extras, requirements))
    stamp = folder / "recipe"
    if stamp.exists() and stamp.read_text(encoding="utf-8") == recipe:
        return python
    print(f"Making an environment in {folder}. This happens once.", file=sys.stderr)
    shutil.rmtree(folder, ignore_errors=True)
    packages = ["--quiet", "--editable", f".[{','.join(extras)}]" if extras else ".", *requirements]
    run(sys.executable, "-m", "venv", folder)
    run(python, "-m", "pip", "install", "--quiet", "uv")
    # uv is several times faster, but does not read pip's settings, which some networks need.
    if subprocess.call([python, "-m", "uv", "pip", "install", "--compile-bytecode", *packages], cwd=ROOT):
        run(python, "-m", "pip", "uninstall", "--quiet", "--yes", "uv")
        run(python, "-m", "pip", "install", *packages)
    stamp.write_text(recipe, encoding="utf-8")
    return python


def for_development():
    settings = project()
    return prepare("dev", list(settings["project"]["optional-dependencies"]), settings["dependency-groups"]["dev"])


def run(*command):
    """Run a command from the project's root, and exit as it did if it fails."""
    if status := subprocess.call(list(map(os.fspath, command)), cwd=ROOT):
        sys.exit(status)
