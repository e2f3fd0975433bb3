"""Gathers the commands, and runs one."""

import argparse
import sys

from satchel import __version__
from satchel_hermes.commands import (
    about,
    config,
    distill,
    forget,
    memories,
    one_memory,
    overview,
    pause,
    repair,
    review,
    status,
    sync,
)
from satchel_hermes.commands.arguments import Subparsers
from satchel_hermes.terminal.exit_status import exit_status


def register(subparsers: Subparsers) -> None:
    for module in (status, memories, one_memory, about, forget, sync, distill, repair, review, pause, config):
        module.register(subparsers)


def register_cli(parser: argparse.ArgumentParser) -> None:
    # Hermes has a `--version` of its own, which would also be set if this one shared its destination.
    parser.add_argument("--version", action="version", version=f"satchel {__version__}", dest="satchel_version")
    subparsers = overview.add_commands(parser, required=True)
    register(subparsers)
    overview.describe(parser, subparsers)


def run_in_hermes(options: argparse.Namespace) -> None:
    """Run a command in the profile that Hermes has chosen, and exit: Hermes ignores what a command returns."""
    from satchel_hermes.hermes.host import current_home

    options.satchel_home, options.in_hermes = current_home(), True
    sys.exit(run(options))


def run(options: argparse.Namespace) -> int:
    return exit_status(lambda: options.run(options))
