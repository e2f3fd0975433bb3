"""The everyday commands. `satchel …` and `hermes satchel …` share these definitions."""

from satchel_hermes.commands.arguments import home_of
from satchel_hermes.commands.running import register, register_cli, run, run_in_hermes

__all__ = ["home_of", "register", "register_cli", "run", "run_in_hermes"]
