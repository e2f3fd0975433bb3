"""A copied or restored home bears the name of its original's space. That matters only where both use one service."""

from pathlib import Path

from satchel_hermes.errors import SetupError
from satchel_hermes.home.paths import Home
from satchel_hermes.home.settings import PRIVATE, Settings, earlier_settings
from satchel_hermes.service.private_service import host_of


def origin_of(home: Home, earlier: Settings) -> Home | None:
    """The home that this one is a copy of. One that has only been moved, or restored elsewhere, has none."""
    if earlier.install.home is None:
        return None
    origin = Home(Path(earlier.install.home))
    if not origin.path.is_dir() or origin.path.samefile(home.path):
        return None
    theirs = _settings_of(origin)
    return origin if theirs is None or theirs.space == earlier.space else None


def would_share_space(home: Home, earlier: Settings, service: str | None, host: str | None) -> bool:
    """Whether another home would read this one's chats if it kept its space on `service`, a private one at `host`."""
    origin = origin_of(home, earlier)
    if service != PRIVATE:
        return origin is not None
    if origin is None and host == earlier.install.service_home:
        return False  # Nothing changes, so a space that two profiles have was their user's choice.
    database = host_of(home, host)
    return any(
        (theirs := _settings_of(other))
        and (theirs.service, theirs.space) == (PRIVATE, earlier.space)
        and host_of(other, theirs.install.service_home) == database
        for other in filter(None, [origin, *home.siblings()])
    )


def _settings_of(other: Home) -> Settings | None:
    try:
        return earlier_settings(other)
    except SetupError:
        return None  # Another home's broken file is no reason to fail this one.
