"""The OpenAPI document, made from the routes' models and docstrings."""

import re
from collections.abc import Sequence
from inspect import getdoc
from typing import Any

from pydantic.json_schema import JsonSchemaMode, models_json_schema

from satchel import __version__
from satchel.models import MAX_BATCH, MAX_REQUEST_BYTES, MAX_TEXT, Model
from satchel_server.api.gate import MAX_NESTING, OPEN_PATHS
from satchel_server.api.routing import Route, places

_DESCRIPTION = f"""Long-term memory. A key opens one account, and a request sees only the spaces that it names.

A request holds at most {MAX_REQUEST_BYTES:,} bytes, nested at most {MAX_NESTING} deep; a batch {MAX_BATCH} memories;
a memory {MAX_TEXT:,} characters. A write sent again with the same `Idempotency-Key` and body has no second effect.

Routes tagged `internal` serve Satchel's own programs, and may change between releases."""

Use = tuple[type[Model], JsonSchemaMode]  # A model, as it is read or as it is written.


class Problem(Model):
    detail: str


def document(routes: Sequence[Route]) -> dict[str, Any]:
    uses: list[Use] = [(Problem, "serialization")]
    for route in routes:
        uses.append((route.reply, "serialization"))
        if route.body:
            uses.append((route.body, "validation"))
    references, schemas = models_json_schema(uses, ref_template="#/components/schemas/{model}")
    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, references)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Satchel", "version": __version__, "description": _DESCRIPTION},
        "paths": paths,
        "components": {"schemas": schemas["$defs"], "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(route: Route, references: dict[Any, dict[str, Any]]) -> dict[str, Any]:
    def content(*use: object) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": references[use]}}}

    name = route.handler.__name__
    operation: dict[str, Any] = {
        # Generated clients name their methods after this, so it must stay as it is.
        "operationId": re.sub(r"\W", "_", f"{name}{route.path}_{route.method.lower()}"),
        "summary": name.replace("_", " ").title(),
        "description": getdoc(route.handler),
        "responses": {
            "200": {"description": "Successful Response", **content(route.reply, "serialization")},
            "4XX": {"description": "Client Error", **content(Problem, "serialization")},
            "5XX": {"description": "Server Error", **content(Problem, "serialization")},
        },
    }
    if parameters := _parameters(route):
        operation["parameters"] = parameters
    if route.body:
        operation["requestBody"] = {"required": True, **content(route.body, "validation")}
    if route.internal:
        operation["tags"] = ["internal"]
    if route.path not in OPEN_PATHS:
        operation["security"] = [{"key": []}]
    return operation


def _parameters(route: Route) -> list[dict[str, Any]]:
    found = []
    if route.parameters:
        schema = route.parameters.model_json_schema()
        for name, place in places(route.parameters).items():
            is_required = name in schema["required"]
            found.append(
                {"name": name, "in": place.value, "required": is_required, "schema": schema["properties"][name]}
            )
    if route.idempotent:
        found.append({"name": "Idempotency-Key", "in": "header", "schema": {"type": "string"}})
    return found
