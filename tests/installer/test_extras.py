import re
import tomllib

import pytest

from satchel_installer import extras
from support.environments import ROOT


def test_every_package_that_the_service_needs_is_known_to_come_with_its_extra():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    packages = [re.match(r"[\w-]+", line)[0] for line in project["optional-dependencies"]["server-portable"]]
    modules = [package.replace("-", "_").replace("PyStemmer", "Stemmer") for package in packages]

    assert {module: extras.providing(module) for module in modules} == dict.fromkeys(modules, "server")


@pytest.mark.parametrize(
    ("mark", "start", "end"),
    [
        ("pyvenv.cfg", "pip install ", '[mcp]"'),
        ("pipx_metadata.json", "pipx install --force ", '[server,mcp]"'),
        ("uv-receipt.toml", "uv tool install --force ", '[server,mcp]"'),
    ],
)
def test_an_extra_is_added_by_the_tool_that_installed_satchel(tmp_path, monkeypatch, mark, start, end):
    (tmp_path / mark).touch()
    monkeypatch.setattr("sys.prefix", str(tmp_path))
    monkeypatch.setattr(extras, "is_installed", lambda extra: extra == "server")

    line = extras.install_line("mcp")

    assert line.startswith(start) and line.endswith(end)
