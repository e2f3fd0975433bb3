"""The service's HTTP API."""

from functools import cache

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Router
from starlette.types import ASGIApp

from satchel_server.api import openapi
from satchel_server.api.gate import Gate
from satchel_server.api.routes import routes_of
from satchel_server.operations.service import Service


def create_app(service: Service, *, rate_limit: int = 0, monitored: bool = False) -> ASGIApp:
    """`rate_limit` is in requests a minute for each key, and 0 means none."""
    routes = routes_of(service)
    router = Router(redirect_slashes=False)
    for route in routes:
        router.add_route(route.path, route.answer, [route.method])

    document = cache(lambda: openapi.document(routes))

    async def schema(request: Request) -> Response:
        return JSONResponse(document())

    router.add_route("/openapi.json", schema)
    record = None
    if monitored:
        from satchel_server.api.monitoring import Monitor  # A private service starts sooner without it.

        monitor = Monitor(service)
        router.add_route("/metrics", monitor.metrics)
        record = monitor.record
    return Gate(router, service, rate_limit, record)
