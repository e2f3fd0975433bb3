"""The list of commands that `--help` prints: in groups, the everyday ones first."""

import argparse
import textwrap

from satchel_hermes.commands.arguments import Subparsers
from satchel_hermes.terminal.layout import columns

_GROUPS = {
    "everyday commands": ("search", "list", "show", "about", "store", "edit", "pin", "unpin", "forget", "status", "ui"),
    "looking after it": ("pause", "resume", "review", "recall", "sync", "distill", "reflect", "repair", "reindex"),
    "setting up and moving": ("install", "config", "import", "export", "mcp", "uninstall"),
    "hosting a service": ("serve", "keys", "accounts"),
}
_INDENT = 13


def add_commands(parser: argparse.ArgumentParser, *, required: bool = False) -> Subparsers:
    """The commands of `parser`, which `describe` lists in place of argparse."""
    return parser.add_subparsers(metavar="COMMAND", required=required, help=argparse.SUPPRESS, prog=parser.prog)


def describe(parser: argparse.ArgumentParser, subparsers: Subparsers) -> None:
    """Put the list into the parser's description, once it has all its commands."""
    commands = subparsers.choices
    grouped = {name for names in _GROUPS.values() for name in names}
    groups = _GROUPS | {"other commands": tuple(name for name in commands if name not in grouped)}
    sections = ["Long-term memory for Hermes Agent."]
    for title, names in groups.items():
        if lines := [_line(name, commands[name].description or "") for name in names if name in commands]:
            sections.append("\n".join([f"{title}:", *lines]))
    # argparse leaves out of its usage what it is told not to list.
    parser.usage = f"{parser.format_usage().removeprefix('usage: ').rstrip()} COMMAND ..."
    parser.description = "\n\n".join(sections)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter


def _line(name: str, summary: str) -> str:
    start = f"  {name}".ljust(_INDENT)
    return textwrap.fill(summary, columns() - 2, initial_indent=start, subsequent_indent=" " * _INDENT)
