"""`hermes satchel`. Hermes runs this file in every chat, so it imports lib/ only once a command is asked for.

It stands alone, so that it can say what is wrong when lib/ is damaged.
"""

import argparse
import hashlib
import json
import sys
from pathlib import Path
from typing import NoReturn

_FOLDER = Path(__file__).parent


def register_cli(parser: argparse.ArgumentParser) -> None:
    if "satchel_hermes" not in sys.modules:  # Among several profiles, the first copy loaded serves all.
        sys.path.insert(0, str(_FOLDER / "lib"))
    try:
        from satchel_hermes import commands

        commands.register_cli(argparse.ArgumentParser())  # A trial, since half a parser cannot be taken back.
    except Exception as error:  # noqa: BLE001 - Hermes would hide it, and deny that the command exists.
        parser.add_argument("words", nargs=argparse.REMAINDER, help="the plugin is damaged: run `status`")
        parser.set_defaults(satchel_load_error=error)
    else:
        commands.register_cli(parser)


def satchel_command(options: argparse.Namespace) -> None:
    if error := getattr(options, "satchel_load_error", None):
        _give_up(_damage() or repr(error), as_json="--json" in options.words)
    from satchel_hermes import commands

    try:
        commands.run_in_hermes(options)
    except Exception:
        if damage := _damage():
            _give_up(damage, as_json=getattr(options, "json", False))
        raise


def _damage() -> str | None:
    try:
        digests = json.loads((_FOLDER / "contents.json").read_bytes())["files"]
    except (OSError, ValueError, KeyError):
        return "contents.json is missing or unreadable"
    for name, digest in digests.items():
        if not (_FOLDER / name).is_file():
            return f"{name} is missing"
        if hashlib.sha256((_FOLDER / name).read_bytes().replace(b"\r\n", b"\n")).hexdigest() != digest:
            return f"{name} has been changed"
    return None


def _give_up(cause: str, as_json: bool) -> NoReturn:
    home = _FOLDER.parent.parent
    profile = home.name if home.parent.name == "profiles" else "default"
    alone = profile == "default" and not (home / "active_profile").exists()
    repair = "satchel install" if alone else f"satchel --profile {profile} install"
    message = f"The plugin in {_FOLDER} cannot load: {cause}. Run `{repair}` to repair it."
    if as_json:
        print(json.dumps({"healthy": False, "last_error": message, "problems": [message]}))
    sys.exit(message)
