"""Decides which service a home is to use, and with what credentials. Nothing here sends or writes anything."""

import os
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field

from satchel import services
from satchel_hermes.errors import SetupError
from satchel_hermes.home import envfile, settings
from satchel_hermes.home.paths import Home
from satchel_hermes.home.settings import PRIVATE, Settings
from satchel_hermes.service.private_service import host_of
from satchel_hermes.terminal.output import ask, ask_hidden, tell

URL_VARIABLE = "SATCHEL_URL"


@dataclass(frozen=True)
class Destination:
    """A service and the way into it. As a user's wish, any part may be left out; `choose` fills it in."""

    service: str | None = None
    url: str | None = None
    credentials: Mapping[str, str] = field(default_factory=dict, repr=False)  # By their names in `.env`.
    settings: Mapping[str, object] = field(default_factory=dict)  # What else belongs in `satchel.json`.


def choose(home: Home, wish: Destination, earlier: Settings | None, *, key_prompt: str) -> Destination:
    """Complete `wish` from what the home has, then from the environment, then by asking on a terminal."""
    saved = _saved(home)
    names_a_place = bool(wish.service or wish.url)
    if wish.service == PRIVATE or (saved.service == PRIVATE and not names_a_place and not wish.credentials):
        return private(home, wish.settings)
    fits = saved.service != PRIVATE and (not wish.service or saved.service in (None, wish.service))
    kept = saved if fits else Destination()
    url = wish.url or (None if kept.service else os.environ.get(URL_VARIABLE))
    credentials = wish.credentials or _at_hand(kept, saved, prefer_environment=names_a_place)
    if not credentials and _needs_credentials(wish.service or kept.service):
        has_a_place = bool(url or wish.service or kept.service)
        credentials = _credentials({envfile.API_KEY: ask_hidden("API key: " if has_a_place else key_prompt) or ""})
        if not credentials and not has_a_place:
            return private(home, wish.settings)
    service = wish.service or _service_for(credentials, url, kept)
    if not credentials and _needs_credentials(service):
        raise SetupError(f"There is no API key for that service. Pass --api-key, or set {envfile.API_KEY}.")
    url = url or next((known.url for known in (kept, earlier) if known and service and known.service == service), None)
    if not url and not (service and services.protocol(service).default_url):
        url = _ask_for_url(service)
    return Destination(service or "satchel", url and url.strip(), credentials, wish.settings)


def private(home: Home, further: Mapping[str, object]) -> Destination:
    """The home's own service. Its key stays the same for as long as this profile, or one that shares it, has it."""
    holders = [home, *(sibling for sibling in home.siblings() if shares_service_of(sibling, home))]
    keys = [stored_credentials(holder).get(envfile.API_KEY) for holder in holders if _is_private(holder)]
    key = next(filter(None, keys), None) or services.KEY_PREFIX + secrets.token_urlsafe(32)
    return Destination(PRIVATE, None, {envfile.API_KEY: key}, further)


def shares_service_of(guest: Home, host: Home) -> bool:
    found = _readable_settings(guest)
    return found is not None and found.service == PRIVATE and host_of(guest, found.install.service_home) == host


def stored_credentials(home: Home) -> dict[str, str]:
    return _credentials(envfile.of_home(home))


def _saved(home: Home) -> Destination:
    """What the home has now. A cloned profile has its source's `.env` but no settings to say what that opens."""
    credentials = stored_credentials(home)
    found = settings.load(home.settings)
    for sibling in home.siblings() if credentials and not found else []:
        if (theirs := _readable_settings(sibling)) and stored_credentials(sibling) == credentials:
            found = theirs
    return Destination(found.service, found.url, credentials) if found else Destination(credentials=credentials)


def _at_hand(kept: Destination, saved: Destination, *, prefer_environment: bool) -> Mapping[str, str]:
    inherited = _credentials(os.environ)
    if inherited.items() <= saved.credentials.items():  # Hermes puts `.env` into the environment.
        return kept.credentials
    if prefer_environment or not kept.credentials:
        return inherited
    tell("Keeping the key in .env, not the one in the environment. Pass --api-key or --url to change it.")
    return kept.credentials


def _service_for(credentials: Mapping[str, str], url: str | None, kept: Destination) -> str | None:
    same_place = kept.service if url in (None, kept.url) else None
    detected = services.detect(credentials.get(envfile.API_KEY))
    return (kept.service or detected) if credentials == kept.credentials else (detected or same_place)


def _needs_credentials(service: str | None) -> bool:
    return service is None or services.protocol(service).needs_credentials


def _ask_for_url(service: str | None) -> str:
    if url := ask("URL of the service:"):
        return url
    cause = "The service has no default address" if service else "The API key is of no known kind"
    raise SetupError(
        f"{cause}, so the key was sent nowhere. Pass --url (or set {URL_VARIABLE}), "
        "or --service; or pass --local for the private service."
    )


def _credentials(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: variables[name].strip() for name in envfile.CREDENTIALS if variables.get(name, "").strip()}


def _is_private(home: Home) -> bool:
    found = _readable_settings(home)
    return found is not None and found.service == PRIVATE


def _readable_settings(home: Home) -> Settings | None:
    """The home's settings, or None if they are broken: that is no reason to fail another profile."""
    try:
        return settings.load(home.settings)
    except SetupError:
        return None
