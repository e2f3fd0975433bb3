"""Runs a protocol's flows over HTTP, with retries, inside one wall-clock deadline."""

import threading
import time
import weakref
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import httpx
import tenacity

from satchel._endpoint import Endpoint
from satchel.errors import RateLimitError, SatchelError, UnavailableError
from satchel.services.base import Flow, Reply, Request

T = TypeVar("T")

_JITTER = tenacity.wait_random_exponential(multiplier=0.25, max=8)
_LONGEST_CALL = 7 * 24 * 3600  # Locks and sockets refuse an endless timeout.


class _Call:
    """What the two transports share for one call: its clock, its retry policy and the stepping of its flow."""

    def __init__(self, endpoint: Endpoint, seconds: float, retries: int) -> None:
        self._endpoint = endpoint
        self._ends = time.monotonic() + min(seconds, _LONGEST_CALL)
        self._retries = retries

    def time_left(self) -> float:
        left = self._ends - time.monotonic()
        if left <= 0:
            raise self._endpoint.late()
        return left

    def retry_policy(self, request: Request) -> dict[str, Any]:
        return {
            "retry": tenacity.retry_if_exception(lambda error: _worth_retrying(request, error)),
            "wait": _pause,
            "stop": tenacity.stop_after_attempt(self._retries + 1) | tenacity.stop_before_delay(self.time_left()),
            "reraise": True,
        }

    def step(self, flow: Flow[Any], outcome: Reply | SatchelError | None) -> Request:
        """The flow's next request. Raises StopIteration, with the result, when it has none."""
        if outcome is None:
            return next(flow)
        with self._parsing():
            return flow.throw(outcome) if isinstance(outcome, SatchelError) else flow.send(outcome)

    @contextmanager
    def _parsing(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise self._endpoint.foreign_reply() from error


class Transport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._pool = endpoint.open_pool(httpx.Client)
        weakref.finalize(self, self._pool.close).atexit = False

    def run(self, flow: Flow[T], seconds: float, retries: int) -> T:
        call = _Call(self._endpoint, seconds, retries)
        outcome: Reply | SatchelError | None = None
        while True:
            try:
                request = call.step(flow, outcome)
            except StopIteration as finished:
                result: T = finished.value
                return result
            try:
                outcome = tenacity.Retrying(**call.retry_policy(request))(self._send, request, call)
            except SatchelError as error:
                outcome = error

    def close(self) -> None:
        self._pool.close()

    def _send(self, request: Request, call: _Call) -> Reply:
        # Socket timeouts bound neither a name look-up nor a reply that drips, so the caller waits on a thread.
        reply: Future[Reply] = Future()
        timeout = call.time_left()
        thread = threading.Thread(target=self._fulfil, args=(reply, request, call), name="satchel-request", daemon=True)
        try:
            thread.start()
        except RuntimeError:  # Python 3.12 starts no threads once it is exiting.
            thread.run()
        with self._endpoint.network_errors():
            return reply.result(timeout)

    def _fulfil(self, reply: Future[Reply], request: Request, call: _Call) -> None:
        try:
            outgoing = self._endpoint.build(self._pool, request, call.time_left())
            content = bytearray()
            with closing(self._pool.send(outgoing, stream=True)) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    self._endpoint.check_size(content)
                    call.time_left()
            reply.set_result(self._endpoint.accept(request, response, bytes(content)))
        except Exception as error:  # noqa: BLE001 - raised again in the calling thread
            reply.set_exception(error)


class AsyncTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._pool = endpoint.open_pool(httpx.AsyncClient)

    async def run(self, flow: Flow[T], seconds: float, retries: int) -> T:
        call = _Call(self._endpoint, seconds, retries)
        outcome: Reply | SatchelError | None = None
        while True:
            try:
                request = call.step(flow, outcome)
            except StopIteration as finished:
                result: T = finished.value
                return result
            try:
                outcome = await tenacity.AsyncRetrying(**call.retry_policy(request))(self._send, request, call)
            except SatchelError as error:
                outcome = error

    async def close(self) -> None:
        await self._pool.aclose()

    async def _send(self, request: Request, call: _Call) -> Reply:
        import asyncio  # Slow to import, and the plugin never needs it.

        timeout = call.time_left()
        content = bytearray()
        with self._endpoint.network_errors():
            async with asyncio.timeout(timeout):
                response = await self._pool.send(self._endpoint.build(self._pool, request, timeout), stream=True)
                try:
                    async for chunk in response.aiter_bytes():
                        content += chunk
                        self._endpoint.check_size(content)
                finally:
                    await response.aclose()
        return self._endpoint.accept(request, response, bytes(content))


def _worth_retrying(request: Request, error: BaseException) -> bool:
    if isinstance(error, RateLimitError) or (isinstance(error, UnavailableError) and error.status == 408):
        return True
    if not isinstance(error, UnavailableError) or (error.status or 500) < 500:
        return False
    return request.repeatable or isinstance(error.__cause__, httpx.ConnectError)


def _pause(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.retry_after if isinstance(error, SatchelError) else None
    return (asked or 0) + _JITTER(state)
