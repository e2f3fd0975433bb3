"""What the definitions of commands have in common."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING

from satchel import Capability
from satchel_hermes.errors import SetupError, UsageError
from satchel_hermes.home.paths import Home, find_home
from satchel_hermes.memory import Deadline, HomeMemory, memory_for
from satchel_hermes.spaces import OWNER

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
        allow_abbrev=False,  # Or `forget --all` would be read as `--all-spaces`.
    )
    if run:
        parser.set_defaults(run=run)
    return parser


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_spaces(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--space", type=not_blank, metavar="NAME", help="another space, or an identity from `satchel status`"
    )
    group.add_argument("--all-spaces", action="store_true", help="every space of this profile, other people's too")


def not_blank(text: str) -> str:
    """An empty value, as from a variable that is not set, must not pass for an option that was left out."""
    if not text.strip():
        raise argparse.ArgumentTypeError("give a value that is not blank")
    return text


def whole_number(least: int, most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isdecimal() and len(text) <= 20 and least <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"give a whole number from {least} to {most}")
        return int(text)

    return read


def home_of(options: argparse.Namespace) -> Home:
    return getattr(options, "satchel_home", None) or find_home(getattr(options, "profile", None))


def memory_of(options: argparse.Namespace) -> HomeMemory:
    """The memory of the home named. Unlike a chat, a command does not go on with settings that are wrong."""
    memory = memory_for(home_of(options))
    if problem := memory.config().problem:
        raise SetupError(problem)
    return memory


def spaces_of(options: argparse.Namespace, deadline: Deadline, *, all_by_default: bool = False) -> list[str]:
    """The spaces that `--space` or `--all-spaces` name, or else the owner's."""
    memory = memory_of(options)
    config = memory.config()
    if (options.space or options.all_spaces) and not config.can(Capability.SPACES):
        raise UsageError(f"{config.service_title} has no spaces. Leave out --space and --all-spaces.")
    if options.space:
        by_identity = {caller.identity: caller.space for caller in memory.access.callers()}
        return [by_identity.get(options.space, options.space)]
    if options.all_spaces or all_by_default:
        return memory.access.all_spaces(deadline)
    return list(memory.access.visible_to(OWNER).reads)
