"""A typed client for long-term memory services. The names exported here are the whole public API.

Modules without a leading underscore are shared with Satchel's other packages, and may change between releases.
"""

from typing import TYPE_CHECKING

from satchel._version import __version__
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

if TYPE_CHECKING:
    from satchel.client import AsyncClient, Client
else:

    def __getattr__(name: str) -> type:
        """The clients load on first use, so that neither Hermes nor the service waits for them as it starts."""
        if name not in ("AsyncClient", "Client"):
            raise AttributeError(f"module 'satchel' has no attribute {name!r}")
        from satchel import client

        return getattr(client, name)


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
