"""Gathers the commands, and turns what they raise into a sentence and an exit status."""

import argparse
import logging
import os
import sys
import warnings
from collections.abc import Callable

from pydantic import ValidationError

from satchel import SatchelError, __version__
from satchel.validation import describe
from satchel_hermes.commands import config, memories, pause, review, status, sync
from satchel_hermes.commands.arguments import Subparsers
from satchel_hermes.commands.output import tell
from satchel_hermes.errors import UsageError
from satchel_hermes.runtime import close_databases


def register(subparsers: Subparsers) -> None:
    for module in (status, memories, sync, review, pause, config):
        module.register(subparsers)


def register_cli(parser: argparse.ArgumentParser) -> None:
    # Hermes has a `--version` of its own, which would also be set if this one shared its destination.
    parser.add_argument("--version", action="version", version=f"satchel {__version__}", dest="satchel_version")
    register(parser.add_subparsers(title="commands", metavar="COMMAND", required=True))


def run_in_hermes(options: argparse.Namespace) -> None:
    """Hermes has chosen the profile already, and ignores what a command returns."""
    from satchel_hermes.host import current_home

    options.satchel_home = current_home()
    sys.exit(run(options))


def run(options: argparse.Namespace) -> int:
    return _exit_status(lambda: options.run(options))


def run_and_exit_on_failure(action: Callable[[], None]) -> None:
    if failure := _exit_status(action):
        sys.exit(failure)


def _exit_status(action: Callable[[], int | None]) -> int:
    warnings.showwarning = lambda message, *_, **__: tell(f"warning: {message}")
    logging.getLogger("satchel_hermes").addHandler(logging.NullHandler())  # Commands say it in their own words.
    try:
        return action() or 0
    except SatchelError as error:
        tell(f"error: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except ValidationError as error:
        tell(f"error: {describe(error)}")
        return 2
    except UnicodeEncodeError:
        tell("error: An argument is not valid text. Check the terminal's encoding.")
        return 2
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # The reader has all that it wanted.
        return 0
    except OSError as error:
        tell(f"error: {error}. Check the path, its permissions and the disk's free space.")
        return 1
    except KeyboardInterrupt:
        tell("\nInterrupted.")
        return 130
    finally:
        close_databases()
