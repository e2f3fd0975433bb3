import io

import pytest
from dotenv import dotenv_values

from satchel_hermes.errors import SetupError
from satchel_hermes.home import envfile
from satchel_hermes.home.files import MAX_SETTINGS_BYTES

EDITS = {
    "empty": (b"", b"SATCHEL_API_KEY=new\n"),
    "no last newline": (b"A=1", b"A=1\nSATCHEL_API_KEY=new\n"),
    "in place": (b"# a\n\nSATCHEL_API_KEY=old\nB = 2 # b\n", b"# a\n\nSATCHEL_API_KEY=new\nB = 2 # b\n"),
    "repeated": (b"export SATCHEL_API_KEY=1\nB=2\n satchel_api_key = '2'\n", b"export SATCHEL_API_KEY=new\nB=2\n"),
    "commented out": (b"# SATCHEL_API_KEY=old\n", b"# SATCHEL_API_KEY=old\nSATCHEL_API_KEY=new\n"),
    "inside a value": (b'A="x\nSATCHEL_API_KEY=y"\n', b'A="x\nSATCHEL_API_KEY=y"\nSATCHEL_API_KEY=new\n'),
    "unparsable line": (b"what is this\nA=1\n", b"what is this\nA=1\nSATCHEL_API_KEY=new\n"),
    "crlf": (b"A=1\r\n", b"A=1\r\nSATCHEL_API_KEY=new\r\n"),
    "bom": (b"\xef\xbb\xbfSATCHEL_API_KEY=old\n", b"SATCHEL_API_KEY=new\n"),
    "latin-1": (b"A=caf\xe9\n", b"A=caf\xe9\nSATCHEL_API_KEY=new\n"),
    "utf-16": ("A=é\n".encode("utf-16"), "A=é\nSATCHEL_API_KEY=new\n".encode()),
}


@pytest.fixture
def path(tmp_path):
    return tmp_path / ".env"


@pytest.mark.parametrize(("before", "after"), EDITS.values(), ids=EDITS)
def test_the_key_is_defined_once_and_other_lines_stay(path, before, after):
    path.write_bytes(before)

    assert envfile.edited(path, {envfile.API_KEY: "new"}) == after


def test_removing_the_key_gives_the_file_back(path):
    path.write_bytes(b"A=1\n\n# b\nSATCHEL_API_KEY=k\n")

    assert envfile.edited(path, {envfile.API_KEY: None}) == b"A=1\n\n# b\n"


@pytest.mark.parametrize("value", ["a b", "a #b", "it's", 'a"b', "a\\nb", "pä$s", "x\nB=2", "ends\\"])
def test_any_value_reads_back_here_and_in_hermes(path, value):
    path.write_bytes(b"SATCHEL_PASSWORD=old\nZ='z'\n")
    path.write_bytes(envfile.edited(path, {envfile.PASSWORD: value}))

    assert envfile.read(path) == {envfile.PASSWORD: value, "Z": "z"}
    assert dotenv_values(stream=io.StringIO(path.read_text(encoding="utf-8"))) == {envfile.PASSWORD: value, "Z": "z"}


def test_the_last_definition_wins(path):
    path.write_bytes(b"SATCHEL_API_KEY=a\r\nexport SATCHEL_API_KEY=b # c\r\n")

    assert envfile.read(path) == {envfile.API_KEY: "b"}


@pytest.mark.parametrize(
    ("content", "cause"), [(b"A\0=1", "not UTF-8"), (b"#" * (MAX_SETTINGS_BYTES + 1), "larger")], ids=["binary", "huge"]
)
def test_what_is_no_env_file_is_refused_by_name(path, content, cause):
    path.write_bytes(content)

    with pytest.raises(SetupError, match=rf"\.env is {cause}"):
        envfile.read(path)
