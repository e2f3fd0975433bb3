"""Request logging and Prometheus metrics. Neither holds what a client wrote."""

import logging

from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Scope

from satchel_server.operations.service import Service

logger = logging.getLogger(__name__)


class Monitor:
    def __init__(self, service: Service) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter("satchel_requests", "Requests answered.", ["route", "status"], registry=registry)
        self._seconds = Histogram("satchel_request_seconds", "Time taken to answer.", ["route"], registry=registry)
        by_meaning = Gauge("satchel_model_ready", "1 if search by meaning works, else 0.", registry=registry)
        by_meaning.set_function(lambda: service.search.state == "ready")

    async def metrics(self, request: Request) -> Response:
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_LATEST)

    def record(self, scope: Scope, request_id: str, status: int, seconds: float) -> None:
        # The route's pattern, never the path. A request that was refused before routing has none.
        route = scope.get("matched", "none")
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
        key_id = scope["caller"].key_id if "caller" in scope else "none"
        logger.info('request=%s route="%s" status=%d ms=%.1f key=%s', request_id, route, status, seconds * 1000, key_id)
