"""Shows that a service really works, by using it."""

import secrets
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from satchel import (
    Account,
    AuthenticationError,
    Capability,
    Client,
    InsecureTransportWarning,
    Origin,
    UnavailableError,
)
from satchel.models import Space
from satchel_hermes.home.config import Config
from satchel_hermes.service.private_service import PrivateService, service_home
from satchel_hermes.terminal.output import tell

_START_SECONDS = 60
_CHECK_SECONDS = 15
_STORE_SECONDS = 120  # Some services pass each memory through a model before they answer.
_INDEXING_SECONDS = 30
_POLL_SECONDS = 0.5


def check(config: Config) -> Account:
    """Prove that the credentials open the service, without writing to it."""
    with _connected(config, warn=True) as client:
        try:
            return client.with_options(deadline=_CHECK_SECONDS, retries=1).check()
        except AuthenticationError as error:
            cure = f"`{config.home.command('install --api-key KEY')}` takes another key."
            raise AuthenticationError(f"{error} {cure}", status=error.status) from error


def spaces(config: Config) -> list[Space]:
    with _connected(config) as client:
        return list(client.with_options(deadline=_CHECK_SECONDS, retries=1).spaces())


def round_trip(config: Config) -> str:
    """Store a memory, recall it and delete it, and say how that went. Where it could not be deleted, only search."""
    marker, spaces = f"satchelcheck{secrets.token_hex(4)}", [config.settings.space]
    text = f"My installation code is {marker}."
    with _connected(config) as client:
        read_only = client.check().read_only
        if read_only or not config.can(Capability.DELETE):
            client.search(text, spaces=spaces)
            reason = "the key is read-only" if read_only else f"{config.service_title} could not delete it again"
            return f"Searching works. No test memory was stored, because {reason}."
        stored = client.with_options(deadline=_STORE_SECONDS).store(text, space=spaces[0], origin=Origin(kind="cli"))
        ids = [stored.id]
        try:
            ids = _recalled(client, text, marker, spaces)
        finally:
            deleted = client.forget(ids, spaces=spaces, subject=text)
        if not deleted:
            raise UnavailableError(f"The service did not delete the test memory {marker}. Check its log.")
    return "Stored, recalled and deleted a test memory."


def _recalled(client: Client, text: str, marker: str, spaces: list[str]) -> list[str]:
    ends = time.monotonic() + _INDEXING_SECONDS
    while not (ids := [match.id for match in client.search(text, spaces=spaces, wait=0) if marker in match.text]):
        if time.monotonic() >= ends:
            raise UnavailableError("The service took a test memory but did not find it again. Check its log.")
        time.sleep(_POLL_SECONDS)
    return ids


@contextmanager
def _connected(config: Config, *, warn: bool = False) -> Iterator[Client]:
    url = PrivateService(service_home(config)).wait(config, _START_SECONDS) if config.is_private else None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", InsecureTransportWarning)
        client = config.client(url)
    for warning in caught if warn else []:
        tell(f"Warning: {warning.message}")
    with client:
        yield client
