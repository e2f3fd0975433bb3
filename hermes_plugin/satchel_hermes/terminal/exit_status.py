"""Turns what a command raises into a sentence and an exit status."""

import logging
import os
import sys
import warnings
from collections.abc import Callable

from pydantic import ValidationError

from satchel import SatchelError
from satchel.validation import describe
from satchel_hermes.errors import UsageError
from satchel_hermes.memory import close_databases
from satchel_hermes.terminal.output import tell


def run_and_exit_on_failure(action: Callable[[], None]) -> None:
    if failure := exit_status(action):
        sys.exit(failure)


def exit_status(action: Callable[[], int | None]) -> int:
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
