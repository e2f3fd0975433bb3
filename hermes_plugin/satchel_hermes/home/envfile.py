"""A home's `.env`, read as Hermes reads it and edited one variable at a time."""

import io
import re
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import parse_stream

from satchel_hermes.errors import SetupError
from satchel_hermes.home.files import decode, not_text, read_bytes
from satchel_hermes.home.paths import Home

API_KEY = "SATCHEL_API_KEY"
EMAIL = "SATCHEL_EMAIL"
PASSWORD = "SATCHEL_PASSWORD"
CREDENTIALS = (API_KEY, EMAIL, PASSWORD)

_NEEDS_NO_QUOTES = re.compile(r"[\w.@:/+=-]*", re.ASCII)


def read(path: Path) -> dict[str, str]:
    """The variables, by upper-case name. The last definition wins, and nothing is expanded."""
    bindings = parse_stream(io.StringIO(_text(path)))
    return {binding.key.upper(): binding.value or "" for binding in bindings if binding.key}


def of_home(home: Home) -> dict[str, str]:
    """The variables of a home's `.env`, with the spare copy of the credentials if the file has lost them."""
    variables = read(home.env)
    if any(map(variables.get, CREDENTIALS)) or not home.spare_env.is_file():
        return variables
    return variables | read(home.spare_env)


def edited(path: Path, values: Mapping[str, str | None]) -> bytes:
    """The file with exactly one definition of each of `values`, or none for None, and every other line as it was.

    The result has no byte-order mark, which would hide the first variable from Hermes.
    """
    text = _text(path)
    newline = "\r\n" if "\r\n" in text else "\n"
    unwritten = {name: f"{name}={_quoted(value)}{newline}" for name, value in values.items() if value is not None}
    result = ""
    for binding in parse_stream(io.StringIO(text, newline="")):
        line, name = binding.original.string, (binding.key or "").upper()
        if name in values:
            blank_lines = line[: len(line) - len(line.lstrip())].rstrip(" \t")
            export = "export " if name in unwritten and line.lstrip().startswith("export ") else ""
            line = blank_lines + export + unwritten.pop(name, "")
        result += line
    if unwritten and result and not result.endswith("\n"):
        result += newline
    return (result + "".join(unwritten.values())).encode("utf-8", "surrogateescape")


def _text(path: Path) -> str:
    content = read_bytes(path) or b""
    text = decode(content)
    if text is None:  # Hermes also loads Latin-1. Such bytes are escaped, so that `edited` writes them back unchanged.
        text = content.decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        raise not_text(path)
    return text


def _quoted(value: str) -> str:
    if _NEEDS_NO_QUOTES.fullmatch(value):
        return value
    if value.endswith("\\"):  # python-dotenv takes the closing quote after any backslash for an escaped one.
        if re.search(r"""^[\s'"]|\s#|[\r\n]""", value):
            raise SetupError("A .env file cannot hold that password, since it ends in a backslash. Choose another.")
        return value
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
