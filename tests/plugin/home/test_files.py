from pathlib import Path

from satchel_hermes.home.files import write_atomically


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], Path.replace

    def as_on_windows(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    write_atomically(tmp_path / "satchel.json", b"{}")

    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"satchel.json": b"{}"}
