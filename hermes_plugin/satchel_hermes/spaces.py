"""Who is speaking, and so which spaces they write to and read. All of Satchel's privacy between people is here."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal
from urllib.parse import quote

from satchel import Capability
from satchel.models import SHARED, WORKSPACE
from satchel_hermes.home.config import Config, digest

_OWNERS_OWN = {"cli", "tui", "desktop", "acp"}
_UNATTENDED = {"cron", "subagent", "curator", "kanban"}
_WEBHOOKS = {"webhook", "msgraph_webhook"}
_LONGEST_ID = 100

Kind = Literal["owner", "person", "group", "api", "unattended", "webhook", "unknown"]


@dataclass(frozen=True)
class Caller:
    """The other end of a chat. `identity` is how `owners` and `status` name it."""

    kind: Kind
    platform: str
    identity: str = ""
    key: str = ""  # What sets its space apart from others of its kind.
    name: str | None = None

    @classmethod
    def of(cls, arguments: Mapping[str, Any], *, kanban: bool = False) -> "Caller":
        """From the keywords that Hermes passes to `initialize`."""
        platform, user, chat, chat_type, session_key, context = (
            str(arguments.get(name) or "").strip()
            for name in ("platform", "user_id", "chat_id", "chat_type", "gateway_session_key", "agent_context")
        )
        platform, chat_type = platform.lower(), chat_type.lower()
        if platform in _WEBHOOKS or chat_type == "webhook":
            return cls("webhook", "webhook")
        if kanban or platform in _UNATTENDED or context not in ("", "primary"):
            label = "kanban" if kanban else platform if platform in _UNATTENDED else context
            return cls("unattended", label)
        if platform == "api_server":
            return cls("api", platform, f"{platform}:{session_key}" if session_key else platform, session_key)
        if not _is_direct(platform, chat_type, chat, user):
            key = chat or session_key
            kind: Kind = "group" if key else "unknown"
            return cls(kind, platform, f"{platform} chat {key}", key, arguments.get("chat_name"))
        if platform in _OWNERS_OWN:
            return OWNER
        if platform and user:
            return cls("person", platform, f"{platform}:{user}", user, arguments.get("user_name"))
        return cls("unknown", platform)


OWNER = Caller("owner", "cli")


@dataclass(frozen=True)
class Reach:
    """What one caller may do. With nothing in `reads` it has no memory at all."""

    reads: tuple[str, ...] = ()
    edits: tuple[str, ...] = ()
    turns_to: str | None = None
    saves_to: str | None = None
    is_owner: bool = False
    tags: tuple[str, ...] = ()


def reach_of(caller: Caller, config: Config, session: str | None = None, *, others_present: bool = True) -> Reach:
    if caller.kind == "owner" or (caller.kind in ("person", "api") and caller.identity in config.settings.owners):
        return _owner(config, session)
    if caller.kind == "unattended" and not others_present:
        return replace(_owner(config, session), turns_to=None, tags=(caller.platform,))
    space = own_space(caller, config)
    if space is None or not config.can(Capability.SPACES):
        return Reach()
    if caller.kind in ("unattended", "webhook"):
        return Reach((space, SHARED), (space,), None, space, tags=(caller.platform,))
    return Reach((space, SHARED), (space,), space, space)


def own_space(caller: Caller, config: Config) -> str | None:
    """The space of someone who is not the owner, or was not before being linked."""
    profile = config.settings.space
    if caller.kind in ("unattended", "webhook"):
        return f"{profile}/{caller.kind}"
    if caller.kind == "unknown" or not caller.key:
        return None
    return f"{profile}/{'chat/' if caller.kind == 'group' else ''}{_escaped(caller.platform)}:{_escaped(caller.key)}"


def belongs_to_profile(space: str, config: Config) -> bool:
    return space in (config.settings.space, WORKSPACE, SHARED) or space.startswith(f"{config.settings.space}/")


def _is_direct(platform: str, chat_type: str, chat: str, user: str) -> bool:
    if platform == "slack" and chat.startswith(("C", "G")):
        return False  # Hermes calls Slack's group messages "dm" too. Only its id tells one from a chat of two.
    return chat_type == "dm" or (not chat_type and chat in ("", user))


def _owner(config: Config, session: str | None) -> Reach:
    own = config.settings.space
    if not config.can(Capability.SPACES):
        return Reach((own,), (own,), own, own, is_owner=True)
    scope = config.settings.write_scope
    this_session = f"{own}/session/{_escaped(session)}" if session and scope == "session" else own
    saves_to = {"workspace": WORKSPACE, "shared": SHARED}.get(scope, this_session)
    identities = (identity.partition(":") for identity in config.settings.owners)
    linked = (own_space(Caller("person", platform, key=user), config) for platform, _, user in identities)
    reads = tuple(dict.fromkeys(space for space in (own, this_session, *linked, WORKSPACE, SHARED) if space))
    return Reach(reads, reads, own, saves_to, is_owner=True)


def _escaped(part: str) -> str:
    """No id can spell another's space, however it is written."""
    escaped = quote(part, safe="@+", errors="surrogatepass")
    return escaped if len(escaped) <= _LONGEST_ID else f"={digest(part)}"
