"""What switches Satchel on in a home: its settings, its credentials and `memory.provider`."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from satchel import services
from satchel_hermes.home import clones, envfile, settings
from satchel_hermes.home.config import Config
from satchel_hermes.home.paths import Home
from satchel_hermes.home.settings import Settings
from satchel_hermes.setup import copies, hermes_config
from satchel_hermes.setup.changes import Change, Edit
from satchel_hermes.setup.destination import Destination

_OWNER_ONLY = 0o600
_IDS = ("user_id", "agent_id", "workspace_id")
_OF_ONE_SERVICE = ("url", *_IDS)


def configure(
    home: Home, destination: Destination, earlier: Settings | None, record: Mapping[str, str | None]
) -> Config:
    """The configuration that `home` is to have. `record` updates what the last install recorded."""
    values = earlier.model_dump(mode="json", exclude_unset=True) if earlier else {}
    if earlier and earlier.service != destination.service:
        values = {key: value for key, value in values.items() if key not in _OF_ONE_SERVICE}
    install = {**values.pop("install", {}), **record}
    host, install["marked"] = install.get("service_home"), True
    if earlier is None or clones.source_of(home) or copies.would_share_space(home, earlier, destination.service, host):
        values["space"], install["home"], install["guest"] = _new_space(home), str(home.path), None
    elif not copies.origin_of(home, earlier):  # A copy stays known as one, in case the two ever meet on one service.
        install["home"] = str(home.path)
    values |= _own_ids(home, destination, earlier, values)
    if (selected := hermes_config.selected_provider(home)) != hermes_config.PROVIDER:
        install["previous_provider"] = selected
    values = {"service": None, "url": None} | values | {"service": destination.service, "url": destination.url}
    values = _without_none({**values, **destination.settings, "install": _without_none(install)})
    others = {name: value for name, value in envfile.read(home.env).items() if name not in envfile.CREDENTIALS}
    return Config(home, settings.parse(values, "The settings"), others | dict(destination.credentials), str(home.env))


def joined(config: Config, space: str) -> Config:
    """`config` with a space that another home uses too."""
    current = config.settings
    if space == current.space:
        return config
    install = current.install.model_copy(update={"home": str(config.home.path), "guest": secrets.token_hex(4)})
    return replace(config, settings=current.model_copy(update={"space": space, "install": install}))


def changes_for(config: Config) -> list[Change]:
    """The changes that give a home `config`. `memory.provider` comes last, so Hermes never loads half a Satchel."""
    home, new = config.home, config.settings
    credentials = {name: config.variables.get(name) for name in envfile.CREDENTIALS}
    edits = (
        Edit(home.marker, clones.MARKER_TEXT),  # First, or an install that is killed could leave a seeming clone.
        Edit(home.settings, settings.serialized(new)),
        Edit(home.retired_settings, None),
    )
    owners = f", owners {', '.join(new.owners)}" if new.owners else ""
    languages = f", languages {new.languages}" if new.languages != "auto" else ""
    previous = new.install.previous_provider
    return [
        *(_keeping(home, credentials) if any(credentials.values()) or home.env.exists() else []),
        Change(
            home.settings,
            f"service {new.service}{f' at {new.url}' if new.url else ''}, space {new.space}{owners}{languages}",
            tuple(edit for edit in edits if edit.is_needed()),
        ),
        Change.of(
            Edit(home.hermes_config, hermes_config.selecting(home, hermes_config.PROVIDER)),
            f"memory.provider: {hermes_config.PROVIDER}{f' (was {previous})' if previous else ''}",
        ),
    ]


def _keeping(home: Home, credentials: Mapping[str, str | None]) -> list[Change]:
    """The changes that save `credentials`. A package manager owns the mode of `.env`, and rewrites the file."""
    names = ", ".join(name for name, value in credentials.items() if value)
    summary = f"set {names}" if names else "no key"
    in_env = envfile.edited(home.env, credentials)
    if not (home.is_managed() or home.spare_env.exists()):
        return [Change.of(Edit(home.env, in_env, _OWNER_ONLY), f"{summary}; only you can read the file")]
    spare = Edit(home.spare_env, envfile.edited(home.spare_env, credentials), _OWNER_ONLY)
    return [Change.of(Edit(home.env, in_env), summary), Change.of(spare, "a copy, for when .env is rewritten")]


def ids_in(values: Mapping[str, Any]) -> dict[str, str]:
    return {key: values[key] for key in _IDS if values.get(key)}


def _own_ids(
    home: Home, destination: Destination, earlier: Settings | None, values: Mapping[str, Any]
) -> dict[str, str]:
    """New ids for a new space. Some services know nothing of its name, and keep profiles apart by ids alone."""
    if destination.service not in services.NAMES or "user_id" in destination.settings:
        return {}
    protocol = services.protocol(destination.service)
    if earlier is None or earlier.service != destination.service:
        return protocol.ids_for(home.profile, {})
    return protocol.ids_for(values["space"], ids_in(values)) if values["space"] != earlier.space else {}


def _new_space(home: Home) -> str:
    name = re.sub(r"[^A-Za-z0-9_.-]", "-", home.profile).lstrip("_.-")[:64] or "profile"
    return f"{name}-{secrets.token_hex(3)}"


def _without_none(values: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in values.items() if value is not None}
