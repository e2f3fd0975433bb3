from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satchel_hermes.home.files import decode, write_atomically


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path, monkeypatch):
    refusals, replace = [PermissionError(), PermissionError()], Path.replace

    def as_on_windows(draft, target):
        if refusals:
            raise refusals.pop()
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    write_atomically(tmp_path / "satchel.json", b"{}")

    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"satchel.json": b"{}"}


@settings(derandomize=True, database=None, deadline=None)
@given(st.text().filter(lambda text: not text.startswith("\ufeff")), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_text_reads_back_however_short_or_odd(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("content", [b"caf\xe9", b"caf\xe9 au lait", b"\xef\xbb\xbfcaf\xe9"])
def test_another_encoding_is_not_guessed_at(content):
    assert decode(content) is None
