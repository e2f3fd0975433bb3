"""One service at one URL: how requests are built and how failures are worded. No I/O."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar

import httpx

from satchel import errors, services
from satchel._version import __version__
from satchel.certificates import trusted_certificates
from satchel.services.base import Access, Reply, Request
from satchel.validation import fits_header, http_url, is_loopback

MAX_REPLY_BYTES = 128 * 1024 * 1024
_MAX_MESSAGE = 400
# httpx drops an idle connection after five seconds, which is less than the pause between two messages of a chat.
_LIMITS = httpx.Limits(max_connections=100, max_keepalive_connections=20, keepalive_expiry=60)

Pool = TypeVar("Pool", httpx.Client, httpx.AsyncClient)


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
            warnings.warn(message, errors.InsecureTransportWarning, stacklevel=3)

    def open_pool(self, kind: type[Pool]) -> Pool:
        try:
            return kind(limits=_LIMITS, **self._pool_options())
        except OSError as error:
            raise errors.UnavailableError(
                "The certificates could not be loaded. Check SSL_CERT_FILE and SSL_CERT_DIR."
            ) from error
        except (ValueError, ImportError, httpx.InvalidURL):
            # The cause quotes the proxy's URL, which may hold a password.
            raise errors.UnavailableError(
                "The proxy settings cannot be used. Check HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY; "
                "a SOCKS proxy needs `pip install httpx[socks]`."
            ) from None

    def _pool_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"base_url": self.url, "headers": {"User-Agent": f"satchel/{__version__}"}}
        # On loopback there is no proxy; and no certificates to load for plain HTTP, which saves tens of milliseconds.
        is_plain = self.is_loopback and self.url.scheme == "http"
        return options | {"trust_env": not self.is_loopback, "verify": not is_plain and trusted_certificates()}

    def build(self, pool: httpx.Client | httpx.AsyncClient, request: Request, timeout: float) -> httpx.Request:
        return pool.build_request(
            request.method,
            _absolute(pool.base_url, request.path),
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
        exchange = f"({self.host} answered {reply.status} to {request.method} {request.path}.)"
        message = " ".join(map(self._showable, (explanation, exchange))).strip()
        request_id = response.headers.get("x-request-id")
        raise kind(message, status=reply.status, request_id=request_id, retry_after=retry_after)

    def _showable(self, text: str) -> str:
        for secret in filter(None, (self.service.access.api_key, self.service.access.password)):
            text = text.replace(secret, "[hidden]")
        return text.strip()[:_MAX_MESSAGE]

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
        except httpx.ConnectError as error:
            raise self._unreachable(str(error)) from error
        except httpx.RequestError as error:
            # Neither quoted nor chained: these can repeat the headers or the reply.
            raise self._unreachable(f"the connection broke: {type(error).__name__}") from None

    def _unreachable(self, cause: str) -> errors.UnavailableError:
        return errors.UnavailableError(
            f"Could not reach {self.host} ({cause}). Check the URL and that the service is running."
        )


@lru_cache(maxsize=64)
def _absolute(base: httpx.URL, path: str) -> httpx.URL:
    """`path` under `base`, as httpx joins them. It would parse both anew for each request."""
    return base.copy_with(raw_path=base.raw_path + httpx.URL(path).raw_path.lstrip(b"/"))


def _parse_url(url: str | None, title: str) -> httpx.URL:
    if not url:
        raise errors.InvalidRequestError(f"{title} has no default address. Give the URL of the service.")
    if (parsed := http_url(url)) is None:
        raise errors.InvalidRequestError("The URL must look like https://memory.example.com or http://127.0.0.1:8765.")
    if parsed.userinfo or parsed.query:
        raise errors.InvalidRequestError("The URL must hold no credentials or query. Give the key separately.")
    return parsed


def _check_credentials(access: Access, needed: bool) -> None:
    key = access.api_key
    if needed and not key and not (access.email and access.password):
        raise errors.AuthenticationError("There is no API key. Give one for this service.")
    if key and not fits_header(key):
        raise errors.AuthenticationError("The API key holds spaces or characters that no key has. Copy it again.")
