"""A home's settings and credentials together, as they stand at this moment."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import Any

import satchel
from satchel import Capability, services
from satchel_hermes.errors import SetupError
from satchel_hermes.home import aliases, envfile, first_release, settings
from satchel_hermes.home.paths import Home, find_home
from satchel_hermes.home.settings import Settings
from satchel_hermes.home.timezone import zone_of

_from_hermes: dict[Home, Mapping[str, str]] = {}


@dataclass(frozen=True)
class Config:
    home: Home
    settings: Settings
    variables: Mapping[str, str] = field(repr=False)  # All of `.env`, and Satchel's own from the environment.
    key_source: str = ".env"
    problem: str | None = None  # Set when these are the last good settings, standing in for a broken file.

    @property
    def api_key(self) -> str | None:
        return self.variables.get(envfile.API_KEY, "").strip() or None

    @property
    def is_private(self) -> bool:
        return self.settings.service == settings.PRIVATE

    @property
    def service_title(self) -> str:
        return services.protocol(self.settings.protocol).title

    @property
    def zone(self) -> tzinfo | None:
        """Hermes's time zone, or None for the machine's."""
        return zone_of(self.home, self.variables)

    def now(self) -> datetime:
        return datetime.now(UTC).astimezone(self.zone)

    def owner_ids(self) -> list[tuple[str, str]]:
        """The platform and the id of each form in which one of `owners` can arrive."""
        named = (identity.partition(":") for identity in self.settings.owners)
        return [(platform, each) for platform, _, user in named for each in aliases.ids_of(platform, user, self.home)]

    def is_owner(self, identity: str) -> bool:
        platform, _, user = identity.partition(":")
        return aliases.plain_identity(platform, user) in {aliases.plain_identity(*each) for each in self.owner_ids()}

    def can(self, capability: Capability) -> bool:
        return capability in services.protocol(self.settings.protocol).capabilities

    def client(self, url: str | None = None) -> "satchel.Client":
        """A new client for the configured service. The private service's `url` changes, so the caller gives it."""
        return satchel.Client(
            self.api_key,
            url or self.settings.url,
            service=self.settings.protocol,
            email=self.variables.get(envfile.EMAIL) or None,
            password=self.variables.get(envfile.PASSWORD) or None,
            user_id=self.settings.user_id,
            agent_id=self.settings.agent_id,
            workspace_id=self.settings.workspace_id,
            owner_space=self.settings.space,
        )

    @cached_property
    def address(self) -> str:
        return digest(self.settings.service, self.settings.url, self.settings.install.service_home)

    @cached_property
    def login(self) -> str:
        return digest(*(self.variables.get(name) for name in envfile.CREDENTIALS[:2]))

    @cached_property
    def scope(self) -> str:
        return digest(self.settings.workspace_id, self.settings.user_id, self.settings.agent_id)

    @cached_property
    def route(self) -> str:
        """A digest of everything that decides where a write goes."""
        return digest(self.address, self.login, self.scope)


def load_config(home: Home) -> Config:
    found = settings.load(home.settings)
    if found is None:
        raise not_installed(home)
    return with_credentials(home, found)


def stored_values(home: Home) -> dict[str, Any]:
    values = settings.read_values(home.settings)
    if values is None:
        raise not_installed(home)
    return values


def change_setting(home: Home, key: str, value: object) -> object:
    """Save one setting, or with None its default. A file that is wrong elsewhere can be repaired a key at a time."""
    before = stored_values(home)
    after = {name: kept for name, kept in before.items() if name != key}
    if value is not None:
        after[key] = settings.parse_value(key, value)
    if _is_sound(before):
        changed = settings.parse(after, "Nothing was changed")
        if key == "url" and changed.service != settings.PRIVATE:
            with_credentials(home, changed).client().close()  # Refuses a malformed URL, or one with a password in it.
    version = settings.FORMAT_VERSION
    if first_release.is_plugin_of(home):
        version = first_release.FORMAT_VERSION
        if key in after:
            first_release.check_setting(home, key, after[key])
    settings.save_values(home.settings, after, version)
    return after.get(key)


def _is_sound(values: Mapping[str, Any]) -> bool:
    try:
        settings.parse(values, "")
    except SetupError:
        return False
    return True


def not_installed(home: Home) -> SetupError:
    return SetupError(f"Satchel is not installed in {home.path}. Run `{home.command('install')}`.")


def with_credentials(home: Home, found: Settings, problem: str | None = None) -> Config:
    in_file = envfile.of_home(home)
    inherited = {name: value for name, value in os.environ.items() if name.startswith("SATCHEL_")}
    if inherited and not _owns_environment(home):
        inherited = {}
    inherited |= lent_credentials(home)
    from_environment = any(name in inherited and name not in in_file for name in envfile.CREDENTIALS)
    source = "the environment" if from_environment else str(home.env)
    return Config(home, found, inherited | in_file, source, problem)


def lend_credentials(home: Home, credentials: Mapping[str, str]) -> None:
    """Have this process use credentials that Hermes holds for `home`, where its `.env` lacks them."""
    _from_hermes[home] = credentials


def lent_credentials(home: Home) -> Mapping[str, str]:
    return _from_hermes.get(home, {})


def digest(*parts: str | None) -> str:
    """Hash `parts`. Stored ids, space names and export files are made from this, so it must never change."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


def _owns_environment(home: Home) -> bool:
    """Whether the environment is this home's. A process may serve several profiles, and has only one."""
    try:
        return find_home() == home
    except SetupError:
        return False
