"""Runs a service on a socket until it is told to stop."""

import asyncio
import logging
import socket
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from types import FrameType

import uvicorn

from satchel.errors import SatchelError
from satchel_server.operations.service import Service
from satchel_server.store import open_store

logger = logging.getLogger(__name__)

_CHECK_SECONDS = 1
_KEEP_ALIVE_SECONDS = 120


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
    # The model loads meanwhile.
    from satchel_server.api import create_app

    # Accepted connections inherit this. Without it, each reply's body waits for the acknowledgement of its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        create_app(service, rate_limit=rate_limit, monitored=monitored),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=grace_seconds,
    )
    _Server(config, should_stop, before_closing).run([listener])


class _Server(uvicorn.Server):
    """A uvicorn server that wakes once a second rather than ten times, and returns after a signal."""

    def __init__(self, config: uvicorn.Config, should_stop: Callable[[], bool], before_closing: Callable[[], None]):
        super().__init__(config)
        self._should_stop = should_stop
        self._before_closing = before_closing
        self._wake: Callable[[], object] = lambda: None

    async def main_loop(self) -> None:
        loop, signalled = asyncio.get_running_loop(), asyncio.Event()
        self._wake = lambda: loop.call_soon_threadsafe(signalled.set)
        while not self.should_exit:
            with suppress(TimeoutError):
                await asyncio.wait_for(signalled.wait(), _CHECK_SECONDS)
            if self._should_stop():
                return

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self.should_exit = True
        self._wake()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._before_closing()
        await super().shutdown(sockets)
