"""`satchel.json`: what may stand in it, and how it is read and written. It never holds a secret."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError

from satchel import services
from satchel.models import SHARED, WORKSPACE, MemoryType, Model
from satchel.validation import describe
from satchel_hermes.errors import SetupError
from satchel_hermes.home.files import read_json_object, write_atomically
from satchel_hermes.home.paths import Home

FORMAT_VERSION = 2  # It only adds keys, so a file of version 1 is read as it is.
PRIVATE = "local"
SERVICES = (PRIVATE, *services.NAMES)
_NAME_THEIR_USERS = """
    bluebubbles dingtalk discord email feishu google_chat irc line matrix mattermost ntfy photon qqbot signal simplex
    slack sms teams telegram wecom weixin whatsapp whatsapp_cloud yuanbao
"""


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [item.strip() for item in value.split(",") if item.strip()] if isinstance(value, str) else value


def _known_service(name: str) -> str:
    if name not in SERVICES:
        raise ValueError(f"choose one of {', '.join(SERVICES)}")
    return name


def _own_space(name: str) -> str:
    if name.lower() in (SHARED, WORKSPACE):
        raise ValueError(
            f"others would read your chats there; to share what you save, set write_scope to {name.lower()}"
        )
    return name


def _identity(value: str) -> str:
    platform, colon, user = value.strip().partition(":")
    # A front end that names no user is linked by its own name.
    is_front_end = not colon and platform[:1].isalpha() and platform.lower() not in _NAME_THEIR_USERS.split()
    if not re.fullmatch(r"[\w-]+", platform) or not (user or is_front_end):
        raise ValueError("write a platform and an id, such as telegram:101")
    return platform.lower() + colon + user


_AnyCase = BeforeValidator(_lower)
_Commas = BeforeValidator(_listed)


class _Section(Model):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class Installation(_Section):
    """What the installer recorded."""

    home: str | None = None
    python: str | None = None
    model_cache: str | None = None
    service_home: str | None = None
    previous_provider: str | None = None
    guest: str | None = None  # In a space that it joined, what sets this home's mirrored entries apart.
    marked: bool | None = None  # Whether the home was given the marker that a clone lacks.


class Settings(_Section):
    service: Annotated[str, _AnyCase, AfterValidator(_known_service)] = Field(description="Where memories are kept.")
    url: str | None = Field(None, description="The service's address.")
    space: Annotated[str, AfterValidator(_own_space)] = Field(
        pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=100, description="The name of this profile's owner space."
    )
    auto_recall: bool = Field(True, description="Show the model what bears on each message.")
    auto_capture: bool = Field(True, description="Remember each turn.")
    mirror: bool = Field(True, description="Keep a copy of Hermes's built-in memory.")
    profile_warmup: bool = Field(True, description="Show the model the brief once in each chat.")
    cite_sources: bool = Field(True, description="Say beside each recalled note who said it.")
    recall_deadline: float = Field(3.0, gt=0, le=7.5, description="Seconds that a reply may wait for recall.")
    max_recall_tokens: int = Field(1000, ge=50, le=20_000, description="The size of one recalled block.")
    max_brief_tokens: int = Field(300, ge=50, le=10_000, description="The size of the brief; at most half a block.")
    recall_min_score: float | None = Field(None, ge=0, le=1, description="A score floor in place of the service's.")
    recall_top_k: int = Field(80, ge=1, le=200, description="The most notes in one block.")
    recall_types: Annotated[list[Annotated[MemoryType, _AnyCase]], _Commas] = Field(
        [], description="Recall only these types; empty means all."
    )
    min_prompt_length: int = Field(2, ge=0, description="Shorter messages get no recall.")
    write_scope: Annotated[Literal["per_agent", "session", "workspace", "shared"], _AnyCase] = Field(
        "per_agent", description="Who can read the owner's saved and mirrored memories."
    )
    workspace_id: str | None = Field(None, description="For services that scope by workspace.")
    agent_id: str | None = Field(None, description="For services that scope by agent.")
    user_id: str | None = Field(None, description="For services that scope by user.")
    owners: Annotated[list[Annotated[str, AfterValidator(_identity)]], _Commas] = Field(
        [], description="Gateway identities, such as telegram:101, that are you."
    )
    share_threads: bool = Field(False, description="Give a Discord channel and all its threads one memory.")
    review: Annotated[Literal["unattended", "all", "off"], _AnyCase] = Field(
        "unattended", description="Which writes wait for `satchel review`."
    )
    mirror_remove: Annotated[Literal["delete", "archive"], _AnyCase] = Field(
        "delete", description="What becomes of the copy of an entry removed from built-in memory."
    )
    languages: Annotated[Literal["auto", "english", "many"], _AnyCase] = Field(
        "auto", description="Whether the private service uses the multilingual model; auto follows what you write."
    )
    distill: Annotated[Literal["off", "hermes"], _AnyCase] = Field(
        "off", description="With hermes, Hermes's own model reads each chat and marks what matters."
    )
    distill_daily_requests: int = Field(50, ge=0, le=100_000, description="The most requests a day for that.")
    install: Installation = Field(default_factory=Installation)

    @property
    def protocol(self) -> str:
        """The SDK's name for the service."""
        return "satchel" if self.service == PRIVATE else self.service


KEYS = tuple(key for key in Settings.model_fields if key != "install")
_PANEL_KEYS = {"auto_recall", "auto_capture", "mirror"}


def read_values(path: Path) -> dict[str, Any] | None:
    """What the file says, not yet validated, or None if there is no file."""
    if (values := read_json_object(path)) is None:
        return None
    version = values.pop("version", FORMAT_VERSION)
    if version not in (1, "1", FORMAT_VERSION, str(FORMAT_VERSION)):
        raise SetupError(
            f"{path} is not in format {FORMAT_VERSION}, the newest that this Satchel reads. Upgrade Satchel."
        )
    return values


def parse(values: Mapping[str, Any], source: object) -> Settings:
    for key in values:
        if key != "install":
            check_key(key, f"{source}: ")
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise SetupError(f"{source}: {describe(error)} Set it with `satchel config KEY VALUE`.") from None


def parse_value(key: str, value: object) -> Any:
    """One setting, checked and in the form that the file keeps, whatever else may be wrong there."""
    checked = parse({"service": PRIVATE, "space": "any", key: value}, "Nothing was changed")
    return checked.model_dump(mode="json")[key]


def check_key(key: str, where: str = "") -> None:
    if key not in KEYS:
        import difflib

        nearest = difflib.get_close_matches(key, KEYS, n=1, cutoff=0.6)
        cure = f"Did you mean {nearest[0]!r}?" if nearest else f"The settings are {', '.join(KEYS)}."
        raise SetupError(f"{where}there is no setting {key[:80]!r}. {cure}")


def load(path: Path) -> Settings | None:
    values = read_values(path)
    if values is None or (values and values.keys() <= _PANEL_KEYS):
        return None  # Hermes's settings panel can write its switches before Satchel has been set up.
    return parse(values, path)


def earlier_settings(home: Home) -> Settings | None:
    """The settings of the last install, even if it has been uninstalled since."""
    return load(home.settings) or load(home.retired_settings)


def serialized(settings: Settings) -> bytes:
    """The file's content: only what was set, so that the rest follows the defaults of later releases."""
    return _serialized(settings.model_dump(mode="json", exclude_unset=True))


def save_values(path: Path, values: Mapping[str, Any], version: int = FORMAT_VERSION) -> None:
    write_atomically(path, _serialized(values, version))


def _serialized(values: Mapping[str, Any], version: int = FORMAT_VERSION) -> bytes:
    return (json.dumps({"version": version, **values}, indent=2) + "\n").encode()
