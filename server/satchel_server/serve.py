"""Runs a service on a socket until it is told to stop."""

import gc
import logging
import socket
from collections.abc import Callable, Mapping
from contextlib import closing

from satchel.errors import SatchelError
from satchel_server.operations.service import Service
from satchel_server.store import open_store

logger = logging.getLogger(__name__)


def serve(
    database: str,
    host: str,
    port: int,
    settings: Mapping[str, str],
    *,
    connections: int,
    rate_limit: int,
    grace_seconds: int,
) -> None:
    """Run a shared service until it is signalled to stop. This is `satchel serve`."""
    start_logging()
    with (
        listen(host, port) as listener,
        closing(Service(open_store(database, connections=connections), settings)) as service,
    ):
        if fault := service.misconfigured or service.search.misconfigured:
            raise SatchelError(fault)
        address = f"[{host}]" if ":" in host else host
        logger.info("Serving on http://%s:%d", address, listener.getsockname()[1])
        if not service.store.accounts.keys():
            logger.warning("There is no key yet. Make one with: satchel keys create NAME --database DATABASE")
        run(service, listener, grace_seconds=grace_seconds, rate_limit=rate_limit, monitored=True)
    logger.info("Stopped")


def listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise SatchelError(f"Cannot listen on {host} port {port} ({cause}). Give another --host or --port.") from error


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("satchel_server").setLevel(logging.INFO)


def run(
    service: Service,
    listener: socket.socket,
    *,
    grace_seconds: int,
    rate_limit: int = 0,
    monitored: bool = False,
    should_stop: Callable[[], bool] = lambda: False,
    before_closing: Callable[[], None] = lambda: None,
) -> None:
    """Answer requests until a signal arrives or `should_stop` says so, then let those under way finish."""
    service.start()
    # The model loads meanwhile, mostly without Python's lock.
    from satchel_server.api import create_app
    from satchel_server.api.server import answer_requests

    app = create_app(service, rate_limit=rate_limit, monitored=monitored)
    gc.freeze()  # What has been loaded stays, so no collection need look through it again.
    gc.enable()
    answer_requests(app, listener, grace_seconds, should_stop, before_closing)
