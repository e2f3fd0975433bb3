"""The options of the commands that host a service. Each is also an environment variable."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable

from satchel.model_settings import LANGUAGES

_MAX_NAME = 256
_MODEL_OPTIONS = {
    "embedding_model": ("NAME_OR_FOLDER", "the embedding model: on Hugging Face, on disk, or at --embedding-url"),
    "embedding_url": ("URL", "an OpenAI-compatible API to embed with"),
    "llm_url": ("URL", "an OpenAI-compatible API, which turns distilling on"),
    "llm_model": ("NAME", "the language model there"),
}


def add_option(
    parser: ArgumentParser,
    flag: str,
    metavar: str,
    meaning: str,
    default: object = None,
    read: Callable[[str], object] = str,
) -> None:
    """`--rate-limit` falls back on SATCHEL_RATE_LIMIT, and that on `default`. Without either, it is required."""
    variable = f"SATCHEL_{flag.removeprefix('--').replace('-', '_').upper()}"
    preset = os.environ.get(variable, "").strip() or default

    def checked(text: str) -> object:
        try:
            return read(text)
        except ArgumentTypeError as error:
            raise ArgumentTypeError(f"{error}, here or in {variable}") from None

    # The help shows the built-in default only: a variable may hold a password.
    sources = variable if default in (None, "") else f"{variable}, or {default}"
    parser.add_argument(
        flag, metavar=metavar, type=checked, default=preset, required=preset is None, help=f"{meaning} ({sources})"
    )


def add_database(parser: ArgumentParser) -> None:
    add_option(parser, "--database", "PATH_OR_URL", "an SQLite file, or postgresql://USER@HOST/NAME")


def add_models(parser: ArgumentParser, *kinds: str) -> None:
    """Keys have no flags, since other users of a machine can read a command line."""
    for name, (metavar, meaning) in _MODEL_OPTIONS.items():
        if name.startswith(kinds):
            add_option(parser, f"--{name.replace('_', '-')}", metavar, meaning, "")


def add_languages(parser: ArgumentParser) -> None:
    meaning = "when to use the multilingual model, unless a model is named: auto (the default), english or many"
    add_option(parser, "--languages", "WHICH", meaning, "", _languages)


def model_settings(options: Namespace) -> dict[str, str]:
    names = (*_MODEL_OPTIONS, "languages")
    given = {f"SATCHEL_{name.upper()}": getattr(options, name) for name in names if name in options}
    return {**os.environ, **given}


def _languages(text: str) -> str:
    if text.strip().lower() not in ("", *LANGUAGES):
        raise ArgumentTypeError(f"give one of {', '.join(LANGUAGES)}")
    return text


def address(text: str) -> str:
    if not text.strip():  # As from a variable that is not set. A socket would take it for every interface.
        raise ArgumentTypeError("give an address, such as 127.0.0.1")
    return text.strip()


def account_name(text: str) -> str:
    if not text.strip() or not text.isprintable() or len(text) > _MAX_NAME:
        raise ArgumentTypeError(f"give a name of 1 to {_MAX_NAME} printable characters")
    return text.strip()
