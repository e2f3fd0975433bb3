"""The public surface as lines of text, each one a thing that a user's program may rely on."""

import argparse
import inspect
import tempfile
from contextlib import closing
from dataclasses import fields
from enum import Enum
from pathlib import Path
from typing import get_args, get_type_hints

from pydantic import BaseModel

import satchel
from satchel_cli.main import build_parser
from satchel_hermes.hermes import tool_schemas
from satchel_hermes.home import settings
from satchel_hermes.memory import Report
from satchel_server.api import openapi
from satchel_server.api.routes import routes_of
from satchel_server.operations.service import Service
from satchel_server.store import open_store
from support.environments import ROOT

RECORD = ROOT / "tests" / "compatibility" / "surface.txt"


def recorded():
    return set(RECORD.read_text(encoding="utf-8").splitlines())


def current():
    return {*_python(), *_commands(), *_settings(), *_tools(), *_routes()}


def broken(promised, offered):
    """The promised lines that no longer hold. To require less than before breaks nobody."""
    demands = dict(filter(None, map(_demand_in, offered)))

    def still_holds(line):
        subject, required = _demand_in(line) or (None, set())
        return line in offered or (subject in demands and demands[subject] <= required)

    return sorted(line for line in promised if not still_holds(line))


def _demand_in(line):
    subject, found, required = line.partition(" requires: ")
    return (subject, set(required.split(", ")) - {"nothing"}) if found else None


def commands(parser=None, name="satchel"):
    """Each command's full name, parser and own arguments."""
    parser = parser or build_parser()
    groups = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    yield name, parser, [action for action in parser._actions if action not in groups and action.dest != "help"]
    for group in groups:
        for word, subparser in group.choices.items():
            yield from commands(subparser, f"{name} {word}")


def _demands(subject, required):
    """Demanding more than before breaks callers too, so the whole set is one line."""
    return f"{subject} requires: {', '.join(sorted(required)) or 'nothing'}"


def _python():
    for name in satchel.__all__:
        value, subject = getattr(satchel, name), f"python {name}"
        yield subject
        if not inspect.isclass(value):
            continue
        if issubclass(value, Enum):
            yield from (f"{subject}.{member.name}" for member in value)
        elif issubclass(value, Exception):
            yield from (f"{subject} is a {base.__name__}" for base in value.__mro__[1:-3])
        elif issubclass(value, BaseModel):
            yield from (f"{subject}.{field}" for field in value.model_fields)
            yield _demands(subject, [field for field, info in value.model_fields.items() if info.is_required()])
        else:
            for member, function in inspect.getmembers(value):
                if not member.startswith("_") or member == "__init__":
                    yield f"{subject}.{member}"
                    yield from _parameters(f"{subject}.{member}", function) if callable(function) else ()


def _parameters(subject, function):
    parameters = [*inspect.signature(function).parameters.values()][1:]
    yield _demands(subject, [p.name for p in parameters if p.default is p.empty and p.kind is not p.VAR_KEYWORD])
    for position, parameter in enumerate(parameters, 1):
        if parameter.kind is parameter.VAR_KEYWORD:
            yield from (f"{subject}({keyword}=)" for keyword in get_type_hints(get_args(parameter.annotation)[0]))
        else:
            yield f"{subject}({parameter.name}=)"
            if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
                yield f"{subject}({parameter.name}=) is argument {position}"


def _commands():
    for name, _, actions in commands():
        yield f"command {name}"
        yield _demands(f"command {name}", [action.metavar or action.dest for action in actions if _is_needed(action)])
        for action in actions:
            for spelling in action.option_strings or [action.metavar or action.dest]:
                yield f"command {name} {spelling}"
                yield from (f"command {name} {spelling} {choice}" for choice in action.choices or ())
    yield from (f"status {field.name}" for field in fields(Report))


def _is_needed(action):
    return action.required and action.nargs not in ("*", "?")


def _settings():
    yield from (f"setting service = {name}" for name in settings.SERVICES)
    properties = settings.Settings.model_json_schema()["properties"]
    for key in settings.KEYS:
        yield from _shape(f"setting {key}", properties[key])


def _tools():
    for schema in vars(tool_schemas).values():
        if isinstance(schema, dict) and "parameters" in schema:
            yield from _shape(f"tool {schema['name']}", schema["parameters"])


def _routes():
    with tempfile.TemporaryDirectory() as folder, closing(open_store(str(Path(folder) / "memory.db"))) as store:
        document = openapi.document([route for route in routes_of(Service(store, {})) if not route.internal])
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            subject, parameters = f"route {method.upper()} {path}", operation.get("parameters", [])
            yield _demands(subject, [parameter["name"] for parameter in parameters if parameter.get("required")])
            yield from (f"{subject} {parameter['in']} {parameter['name']}" for parameter in parameters)
            for verb, body in (("takes", operation.get("requestBody", {})), ("gives", operation["responses"]["200"])):
                if reference := body.get("content", {}).get("application/json", {}).get("schema", {}).get("$ref"):
                    yield f"{subject} {verb} {reference.rpartition('/')[2]}"
    for name, schema in document["components"]["schemas"].items():
        yield from _shape(f"body {name}", schema)


def _shape(subject, schema):
    yield subject
    for option in (schema, schema.get("items", {}), *schema.get("anyOf", [])):
        yield from (f"{subject} = {value}" for value in option.get("enum", []))
    if "properties" in schema:
        yield _demands(subject, schema.get("required", []))
        for name, inner in schema["properties"].items():
            yield from _shape(f"{subject}.{name}", inner)
