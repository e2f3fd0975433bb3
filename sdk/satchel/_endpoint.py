"""One service at one URL: how requests are built and how failures are worded. No I/O."""

import ipaddress
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx
from pydantic import ValidationError

from satchel import errors, services
from satchel._version import __version__
from satchel.services.base import Access, Reply, Request

MAX_REPLY_BYTES = 128 * 1024 * 1024
_MAX_MESSAGE = 400


class Endpoint:
    def __init__(self, access: Access, url: str | None, service: str | None) -> None:
        name = service or services.detect(access.api_key) or ("satchel" if url else None)
        if name is None:
            raise errors.InvalidRequestError(
                "The API key is of no known kind, so it was sent nowhere. Name the service or give its URL."
            )
        self.service = services.protocol(name)(access)
        self.url = _parse_url(url or self.service.default_url, self.service.title)
        self.host = self.url.netloc.decode()
        self.is_loopback = is_loopback(self.url.host)
        _check_credentials(access, self.service.needs_credentials)
        if self.url.scheme == "http" and not self.is_loopback:
            message = f"{self.host} is reached over plain HTTP, so the key and memories are not encrypted. Use https."
            warnings.warn(message, errors.InsecureTransportWarning, stacklevel=4)

    def pool_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"base_url": self.url, "headers": {"User-Agent": f"satchel/{__version__}"}}
        if self.is_loopback:
            # No proxy; and no certificates to load for plain HTTP, which saves tens of milliseconds.
            options |= {"trust_env": False, "verify": self.url.scheme == "https" and httpx.create_ssl_context()}
        return options

    def build(self, pool: httpx.Client | httpx.AsyncClient, request: Request, timeout: float) -> httpx.Request:
        return pool.build_request(
            request.method,
            request.path,
            json=request.body,
            params=dict(request.params) or None,
            headers={**self.service.headers(), **request.headers},
            timeout=timeout,
        )

    def accept(self, request: Request, response: httpx.Response, content: bytes) -> Reply:
        reply = Reply(response.status_code, response.headers, content)
        if response.is_success:
            return reply
        kind, explanation, retry_after = self.service.error(reply)
        if 300 <= reply.status < 400:
            explanation = "Redirects are not followed, so that the key goes nowhere else. Use the final URL."
        message = f"{self.host} answered {reply.status} to {request.method} {request.path}. {explanation}"
        for secret in (self.service.access.api_key, self.service.access.password):
            message = message.replace(secret, "[hidden]") if secret else message
        request_id = response.headers.get("x-request-id")
        raise kind(message.strip()[:_MAX_MESSAGE], status=reply.status, request_id=request_id, retry_after=retry_after)

    def check_size(self, content: bytearray) -> None:
        if len(content) > MAX_REPLY_BYTES:
            raise self.foreign_reply()

    def late(self) -> errors.DeadlineError:
        return errors.DeadlineError(f"{self.host} did not answer in time. Check the service and the network.")

    def foreign_reply(self) -> errors.UnavailableError:
        return errors.UnavailableError(
            f"{self.host} sent a reply that is not {self.service.title}'s. "
            "Check the URL, and any proxy or sign-in page in between."
        )

    @contextmanager
    def network_errors(self) -> Iterator[None]:
        try:
            yield
        except (httpx.TimeoutException, TimeoutError) as error:
            raise self.late() from error
        except httpx.RequestError as error:
            # Only a failure to connect is quoted: others can repeat the headers or the reply.
            cause = str(error) if isinstance(error, httpx.ConnectError) else "the connection broke"
            message = f"Could not reach {self.host} ({cause}). Check the URL and that the service is running."
            raise errors.UnavailableError(message) from error


@contextmanager
def validated() -> Iterator[None]:
    """Report the caller's invalid arguments as the SDK's own error."""
    try:
        yield
    except ValidationError as error:
        raise errors.InvalidRequestError(describe(error)) from None


def describe(error: ValidationError) -> str:
    """Name each wrong field without repeating its value, which may be private."""
    problems = []
    for problem in error.errors()[:5]:
        unfit = problem["type"] == "string_pattern_mismatch"
        reason = "must not be blank or hold characters that are not allowed there" if unfit else problem["msg"]
        problems.append(f"{'.'.join(map(str, problem['loc'])) or 'value'}: {reason}")
    return "; ".join(problems) + "."


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _parse_url(url: str | None, title: str) -> httpx.URL:
    if not url:
        raise errors.InvalidRequestError(f"{title} has no default address. Give the URL of the service.")
    try:
        parsed = httpx.URL(url.strip())
    except httpx.InvalidURL:
        parsed = httpx.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host or (parsed.port or 0) > 65535:
        raise errors.InvalidRequestError("The URL must look like https://memory.example.com or http://127.0.0.1:8765.")
    if parsed.userinfo or parsed.query:
        raise errors.InvalidRequestError("The URL must hold no credentials or query. Give the key separately.")
    return parsed


def _check_credentials(access: Access, needed: bool) -> None:
    key = access.api_key
    if needed and not key and not (access.email and access.password):
        raise errors.AuthenticationError("There is no API key. Give one for this service.")
    if key and not (key.isascii() and key.isprintable() and " " not in key):
        raise errors.AuthenticationError("The API key holds spaces or characters that no key has. Copy it again.")
