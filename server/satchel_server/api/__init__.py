"""The service's HTTP API."""

import warnings
from functools import partial
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from starlette.exceptions import HTTPException

from satchel import __version__
from satchel.models import MAX_BATCH, MAX_REQUEST_BYTES, MAX_TEXT
from satchel.validation import describe
from satchel_server.api import routes
from satchel_server.api.gate import MAX_NESTING, Gate, refuse
from satchel_server.errors import Refusal
from satchel_server.operations.service import Service

_DESCRIPTION = f"""Long-term memory. A key opens one account, and a request sees only the spaces that it names.

A request holds at most {MAX_REQUEST_BYTES:,} bytes, nested at most {MAX_NESTING} deep; a batch {MAX_BATCH} memories;
a memory {MAX_TEXT:,} characters. A write sent again with the same `Idempotency-Key` and body has no second effect."""

_ROUTING = {404: "There is no such route. Check the URL.", 405: "This route does not take that method."}


def create_app(service: Service, *, rate_limit: int = 0, monitored: bool = False) -> FastAPI:
    """`rate_limit` is in requests a minute for each key, and 0 means none."""
    # FastAPI silences this itself, but not for models that are built on first use, as the SDK's are.
    warnings.filterwarnings("ignore", "The 'alias' attribute with value 'body'")
    # The interactive pages are off because they load scripts from another host.
    app = FastAPI(
        title="Satchel",
        version=__version__,
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        # Newer releases would hand requests and errors to any OpenTelemetry exporter that the environment names.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    routes.add(app, service)
    app.openapi = partial(_openapi, app)  # type: ignore[method-assign]
    record = None
    if monitored:
        from satchel_server.api.monitoring import Monitor  # A private service starts sooner without it.

        record = Monitor(app, service).record
    app.add_middleware(Gate, service=service, rate_limit=rate_limit, record=record)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        return refuse(Refusal(422, describe(error)))  # type: ignore[arg-type]

    @app.exception_handler(HTTPException)
    async def misdirected(request: Request, error: HTTPException) -> Response:
        sentence = _ROUTING.get(error.status_code, "The body is not JSON in UTF-8.")
        return refuse(Refusal(error.status_code, sentence, dict(error.headers or {})))

    return app


def _openapi(app: FastAPI) -> dict[str, Any]:
    schema = FastAPI.openapi(app)
    schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    return schema
