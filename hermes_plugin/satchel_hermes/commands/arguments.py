"""What the definitions of commands have in common."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

from satchel_hermes.errors import SetupError
from satchel_hermes.home.paths import Home, find_home
from satchel_hermes.runtime import Runtime, runtime_for

if TYPE_CHECKING:
    Subparsers = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Subparsers = argparse._SubParsersAction

Run = Callable[[argparse.Namespace], int]


def command(
    subparsers: Subparsers, name: str, run: Run | None, summary: str, *examples: str
) -> argparse.ArgumentParser:
    parser = subparsers.add_parser(
        name,
        help=summary,
        description=summary,
        epilog="examples:\n" + "\n".join(f"  satchel {example}" for example in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    if run:
        parser.set_defaults(run=run)
    return parser


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_spaces(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--space", metavar="NAME", help="one space, or an identity from `satchel status`, not your own")
    group.add_argument("--all-spaces", action="store_true", help="every space of this profile, other people's too")


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isdecimal() and len(text) <= 20 and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"give a whole number from {least} to {most}")
        return int(text)

    return read


def home_of(options: argparse.Namespace) -> Home:
    return getattr(options, "satchel_home", None) or find_home(getattr(options, "profile", None))


def runtime_of(options: argparse.Namespace) -> Runtime:
    """Unlike a chat, a command does not go on with settings that are wrong."""
    runtime = runtime_for(home_of(options))
    if problem := runtime.config().problem:
        raise SetupError(problem)
    return runtime
