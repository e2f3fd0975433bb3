"""A typed client for long-term memory services. The names exported here are the whole public API."""

from satchel._version import __version__
from satchel.client import AsyncClient, Client
from satchel.errors import (
    AuthenticationError,
    DeadlineError,
    InsecureTransportWarning,
    InvalidRequestError,
    NotFoundError,
    QuotaError,
    RateLimitError,
    SatchelError,
    UnavailableError,
    UnsupportedError,
)
from satchel.models import Account, Match, Memory, Origin, Page, Receipt, Space, Turn
from satchel.services.base import Capability

__all__ = [
    "Account",
    "AsyncClient",
    "AuthenticationError",
    "Capability",
    "Client",
    "DeadlineError",
    "InsecureTransportWarning",
    "InvalidRequestError",
    "Match",
    "Memory",
    "NotFoundError",
    "Origin",
    "Page",
    "QuotaError",
    "RateLimitError",
    "Receipt",
    "SatchelError",
    "Space",
    "Turn",
    "UnavailableError",
    "UnsupportedError",
    "__version__",
]
