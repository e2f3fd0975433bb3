"""The `satchel` command. It imports the rest only once it can answer Ctrl-C without a traceback."""

import argparse
import sys
from collections.abc import Sequence

from satchel_cli.parser import Parser

_EXAMPLES = """examples:
  satchel install                           keep memories on this machine
  satchel install --api-key KEY --url URL   keep them with a service
  satchel status
  satchel search "kiln day"
"""


def build_parser() -> argparse.ArgumentParser:
    from satchel import __version__
    from satchel_cli import install_commands, mcp_server, model_commands, service_commands, transfer, viewer
    from satchel_hermes import commands
    from satchel_hermes.commands import overview

    parser: argparse.ArgumentParser = Parser(prog="satchel", epilog=_EXAMPLES)
    parser.add_argument("--version", action="version", version=f"satchel {__version__}")
    parser.add_argument("-p", "--profile", metavar="NAME", help="the Hermes profile (the active one)")
    subparsers = overview.add_commands(parser)
    for group in (install_commands, commands, transfer, viewer, mcp_server, model_commands, service_commands):
        group.register(subparsers)
    for command in subparsers.choices.values():
        command.add_argument("-p", "--profile", metavar="NAME", default=argparse.SUPPRESS, help="the Hermes profile")
    overview.describe(parser, subparsers)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        return _run(arguments)
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return 130


def _run(arguments: Sequence[str] | None) -> int:
    from satchel_hermes import commands
    from satchel_hermes.terminal.output import tell

    parser = build_parser()
    options = parser.parse_args(arguments)
    if "run" not in options:
        parser.print_help(sys.stderr)
        return 2
    try:
        return commands.run(options)
    except ModuleNotFoundError as error:
        from satchel_installer import extras

        if (extra := extras.providing(error.name or "")) is None:
            raise
        tell(f"error: This needs the `{extra}` extra. Install it with:\n  {extras.install_line(extra)}")
        return 1
