"""An argument parser that answers a slip with the usage of the command at hand, and with what was probably meant."""

import argparse
from collections.abc import Iterable
from typing import Any


class Parser(argparse.ArgumentParser):
    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        options, unknown = super().parse_known_args(args, namespace)
        if flags := [word.partition("=")[0] for word in unknown if word.startswith("-")]:  # A value may be a key.
            self.error(f"there is no option {flags[0]}.{_suggestion(flags[0], self._option_string_actions)}")
        if unknown:
            self.error(f"too many arguments. `{self.prog} --help` has examples.")
        return options, unknown

    def _check_value(self, action: argparse.Action, value: Any) -> None:
        if action.choices and value not in action.choices:
            cure = _suggestion(value, action.choices) or f" Choose from {', '.join(action.choices)}."
            raise argparse.ArgumentError(action, f"there is no such choice.{cure}")  # It may be a misplaced key.


def _suggestion(typed: str, known: Iterable[str]) -> str:
    import difflib

    nearest = difflib.get_close_matches(typed, list(known), n=1, cutoff=0.7)
    return f" Did you mean {nearest[0]}?" if nearest else ""
