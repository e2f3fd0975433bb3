"""Checks on what a caller gives, and the wording of their failures."""

import ipaddress
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pydantic import ValidationError

from satchel import errors

if TYPE_CHECKING:
    import httpx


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
        problems.append(f"{'.'.join(map(str, problem['loc'])) or 'value'}: {reason.removeprefix('Value error, ')}")
    return "; ".join(problems) + "."


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host in ("localhost", "localhost.")


def fits_header(value: str) -> bool:
    return value.isascii() and value.isprintable() and " " not in value


def http_url(text: str) -> "httpx.URL | None":
    """None unless a request could be sent there."""
    import httpx  # The service seldom needs it.

    try:
        url = httpx.URL(text.strip())
        url.host.encode("idna")  # Fails on an empty or overlong label, as the look-up would.
    except (httpx.InvalidURL, UnicodeError):
        return None
    usable = url.scheme in ("http", "https") and url.host and "%" not in url.host and (url.port or 0) <= 65535
    return url if usable else None
