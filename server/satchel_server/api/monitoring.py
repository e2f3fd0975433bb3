"""Request logging and Prometheus metrics. Neither holds what a client wrote."""

import logging

from fastapi import FastAPI, Response
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.types import Scope

from satchel_server.operations.service import Service

logger = logging.getLogger(__name__)


class Monitor:
    def __init__(self, app: FastAPI, service: Service) -> None:
        registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._requests = Counter("satchel_requests", "Requests answered.", ["route", "status"], registry=registry)
        self._seconds = Histogram("satchel_request_seconds", "Time taken to answer.", ["route"], registry=registry)
        by_meaning = Gauge("satchel_model_ready", "1 if search by meaning works, else 0.", registry=registry)
        by_meaning.set_function(lambda: service.search.state == "ready")

        @app.get("/metrics", include_in_schema=False)
        async def metrics() -> Response:
            return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    def record(self, scope: Scope, request_id: str, status: int, seconds: float) -> None:
        # The route's pattern, never the path. A request that was refused before routing has none.
        matched = scope.get("route")
        route = f"{scope['method']} {matched.path}" if matched and scope["method"] in matched.methods else "none"
        self._requests.labels(route, status).inc()
        self._seconds.labels(route).observe(seconds)
        key_id = scope["caller"].key_id if "caller" in scope else "none"
        logger.info('request=%s route="%s" status=%d ms=%.1f key=%s', request_id, route, status, seconds * 1000, key_id)
