"""Runs the API under uvicorn."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from types import FrameType

import uvicorn
from starlette.types import ASGIApp

_CHECK_SECONDS = 1
_KEEP_ALIVE_SECONDS = 120


def answer_requests(
    app: ASGIApp,
    listener: socket.socket,
    grace_seconds: int,
    should_stop: Callable[[], bool],
    before_closing: Callable[[], None],
) -> None:
    """Serve until a signal arrives or `should_stop` says so."""
    # Accepted connections inherit this. Without it, each reply's body waits for the acknowledgement of its head.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app,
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
