"""Writes the reference pages from the code, and adds what is new to the record of the public surface."""

import argparse
import json

from satchel_hermes import commands as everyday
from satchel_hermes.home import settings
from support import surface
from support.environments import ROOT

MARK = "<!-- scripts/reference writes the rest of this page from the code. -->\n"


def pages():
    """Each page as it should be: its own introduction, then the generated part."""
    for name, lines in (("commands.md", _commands()), ("settings.md", _settings())):
        path = ROOT / "docs" / name
        yield path, path.read_text(encoding="utf-8").partition(MARK)[0] + MARK + "\n".join(lines) + "\n"


def _commands():
    everyday.register_cli(in_hermes := argparse.ArgumentParser())
    also_in_hermes = {name for name, _, _ in surface.commands(in_hermes)}
    for name, parser, actions in [*surface.commands()][1:]:
        also = f" Also `hermes {name}`." if name in also_in_hermes else ""
        yield f"\n## {name}\n\n{' '.join(parser.description.split())}{also}"
        if own := [action for action in actions if action.dest != "profile"]:
            yield "\n| Argument | Meaning |\n|---|---|"
            yield from (f"| `{_spelled(action)}` | {_meaning(action)} |" for action in own)
        examples = "\n".join(line.strip() for line in parser.epilog.splitlines()[1:])
        yield f"\n```sh\n{examples}\n```"


def _spelled(action):
    value = "" if action.nargs == 0 else action.metavar or action.dest.upper()
    return " ".join([*action.option_strings[-1:], value]).strip()


def _meaning(action):
    choices = f": {', '.join(action.choices)}" if action.choices and action.choices[0] not in action.help else ""
    return (action.help + choices).replace("|", "\\|")


def _settings():
    yield "\n| Key | Default | Meaning |\n|---|---|---|"
    properties = settings.Settings.model_json_schema()["properties"]
    for key in settings.KEYS:
        schema = properties[key]
        default = f"`{json.dumps(schema['default'])}`" if "default" in schema else "from install"
        choices = settings.SERVICES if key == "service" else schema.get("items", schema).get("enum", ())
        values = f" Values: {', '.join(f'`{choice}`' for choice in choices)}." if choices else ""
        yield f"| `{key}` | {default} | {schema['description']}{values} |"


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, encoding="utf-8", newline="\n")
    lines = sorted(surface.recorded() | surface.current())
    surface.RECORD.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")
