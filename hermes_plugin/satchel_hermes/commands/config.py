"""`config`: show or change settings. It also works on a file with a wrong value, so that it can repair one."""

import json
from argparse import Namespace

from satchel_hermes.commands.arguments import Subparsers, command, home_of
from satchel_hermes.errors import UsageError
from satchel_hermes.home import settings
from satchel_hermes.home.config import change_setting, stored_values
from satchel_hermes.setup import consent
from satchel_hermes.terminal.output import say, tell


def register(subparsers: Subparsers) -> None:
    examples = ("config", "config recall_deadline 2", "config owners telegram:101,discord:7", "config owners --unset")
    parser = command(subparsers, "config", _config, "Show or change settings.", *examples)
    parser.add_argument("key", nargs="?", metavar="KEY", help="a setting's name")
    parser.add_argument("value", nargs="?", metavar="VALUE", help="its new value; separate a list with commas")
    parser.add_argument("--unset", action="store_true", help="return KEY to its default")


def _config(options: Namespace) -> int:
    home = home_of(options)
    values = stored_values(home)
    key = (options.key or "").lower().replace("-", "_")
    if options.unset and (not key or options.value is not None):
        raise UsageError("--unset takes a key and no value.")
    # A misspelt key that is in the file can be unset, though it is no setting.
    is_removing_from_file = options.unset and key in values and key != "install"
    if key and not is_removing_from_file:
        settings.check_key(key)
    if options.value is None and not options.unset:
        current = settings.parse(values, home.settings)
        if key:
            say(_spelled(getattr(current, key)))
            return 0
        width = max(map(len, settings.KEYS))
        for name in settings.KEYS:
            note = "" if name in values else "  (default)"
            say(f"{name:<{width}} {_spelled(getattr(current, name))}{note}")
        return 0

    saved = change_setting(home, key, None if options.unset else _read(options.value))
    say(f"{key} is back to its default." if saved is None else f"{key} = {_spelled(saved)}")
    if key in ("service", "url", "space"):
        tell("Memories stay where they are; they do not move with this setting.")
    if key == "distill" and saved == "hermes":
        say(consent.notice(home, values.get("distill_daily_requests")))
        if not consent.is_possible(values.get("service")):
            tell(f"Warning: {consent.ONLY_SATCHEL} Nothing is sent while this profile uses another.")
    return 0


def _read(typed: str) -> object:
    """Parse a typed list, string or null. The rest is left to the setting's type, so that an id of 007 stays text."""
    if typed.startswith(("[", '"')) or typed == "null":
        try:
            return json.loads(typed)
        except (ValueError, RecursionError):
            return typed
    return typed


def _spelled(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
