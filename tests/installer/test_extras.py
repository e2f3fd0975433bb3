import pytest

from satchel_installer import extras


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
