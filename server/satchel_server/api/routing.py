"""How a function becomes a route: its arguments are validated, and it runs off the event loop.

FastAPI does the same, but importing it takes longer than loading the model, and a chat waits for that.
"""

import asyncio
import json
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from enum import Enum
from inspect import iscoroutinefunction
from typing import Any, TypeVar

from pydantic import ValidationError
from starlette.requests import Request
from starlette.responses import Response

from satchel.models import Model
from satchel.validation import describe
from satchel_server.errors import Refusal

Handler = TypeVar("Handler", bound=Callable[..., Any])
T = TypeVar("T")

# Not the event loop's own pool, which is small, and for which a stopping service would wait.
_THREADS = ThreadPoolExecutor(40, "satchel-request")


async def in_thread(function: Callable[..., T], *arguments: object) -> T:
    return await asyncio.get_running_loop().run_in_executor(_THREADS, function, *arguments)


class Place(Enum):
    PATH = "path"
    QUERY = "query"  # Its value is a list, since it may be repeated.
    HEADER = "header"


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    handler: Callable[..., Any]
    parameters: type[Model] | None
    body: type[Model] | None
    reply: type[Model]
    idempotent: bool  # Whether it honours an `Idempotency-Key`.
    internal: bool  # Only Satchel's own packages call it, so it is no part of the public API.

    async def answer(self, request: Request) -> Response:
        request.scope["matched"] = f"{self.method} {self.path}"
        if iscoroutinefunction(self.handler):  # It is answered even while every thread is busy.
            reply = (await self.handler(request)).model_dump_json()
        else:
            reply = await in_thread(self._call, request, await request.body())
        return Response(reply, media_type="application/json")

    def _call(self, request: Request, content: bytes) -> str:
        arguments = {}
        try:
            if self.parameters:
                arguments["parameters"] = self.parameters.model_validate(_parameters(request, self.parameters))
            if self.body:
                arguments["body"] = self.body.model_validate(_parsed(content))
        except ValidationError as error:
            raise Refusal(422, describe(error)) from None
        reply: Model = self.handler(request, **arguments)
        return reply.model_dump_json()


class Routes(list[Route]):
    def add(self, route: str, *, idempotent: bool = False, internal: bool = False) -> Callable[[Handler], Handler]:
        """A decorator that declares a route, such as "GET /health".

        The handler takes the request, and any `parameters` and `body`. Its annotations name the models.
        """
        method, path = route.split()

        def declare(handler: Handler) -> Handler:
            models = handler.__annotations__
            parameters, body = models.get("parameters"), models.get("body")
            self.append(Route(method, path, handler, parameters, body, models["return"], idempotent, internal))
            return handler

        return declare


def places(parameters: type[Model]) -> dict[str, Place]:
    """Where each parameter travels, by its name on the wire. Each field is annotated with its `Place`."""
    return {
        field.alias or name: next(note for note in field.metadata if isinstance(note, Place))
        for name, field in parameters.model_fields.items()
    }


def _parameters(request: Request, model: type[Model]) -> dict[str, object]:
    sent: dict[Place, Mapping[str, object]] = {
        Place.PATH: request.path_params,
        Place.QUERY: {name: request.query_params.getlist(name) for name in request.query_params},
        Place.HEADER: request.headers,
    }
    return {name: sent[place][name] for name, place in places(model).items() if name in sent[place]}


def _parsed(content: bytes) -> Any:
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        raise Refusal(422, f"The body is not valid JSON (at character {error.pos}).") from None
    except ValueError:
        raise Refusal(400, "The body is not JSON in UTF-8.") from None
