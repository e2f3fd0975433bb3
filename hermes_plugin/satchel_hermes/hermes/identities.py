"""Tells who is at the other end of a chat, from what Hermes says about it."""

from collections.abc import Mapping
from typing import Any

from satchel_hermes.home.aliases import plain_identity
from satchel_hermes.spaces import OWNER, Caller, Kind

_OWNERS_OWN = {"cli", "tui", "desktop", "acp", "oneshot", "gui"}
_UNATTENDED = {"cron", "subagent", "curator", "kanban"}
_WEBHOOKS = {"webhook", "msgraph_webhook"}


def caller_of(arguments: Mapping[str, Any], *, kanban: bool = False) -> Caller:
    """The caller that the keywords of `initialize` describe."""

    def given(name: str) -> str:
        return str(arguments.get(name) or "").strip()

    platform, chat_type = given("platform").lower(), given("chat_type").lower()
    user, chat, session_key = given("user_id"), given("chat_id"), given("gateway_session_key")
    if platform in _WEBHOOKS or chat_type == "webhook":
        return Caller("webhook", "webhook")
    if kanban:
        return Caller("unattended", "kanban")
    if platform in _UNATTENDED:
        return Caller("unattended", platform)
    if given("agent_context") not in ("", "primary"):
        return Caller("unattended", given("agent_context"))
    if platform == "api_server":
        return Caller("api", platform, f"{platform}:{session_key}" if session_key else platform, session_key)
    if not _is_direct(platform, chat_type, chat, user):
        key = chat or session_key
        kind: Kind = "group" if key else "unknown"
        channel = given("parent_chat_id") if given("parent_chat_id") != key else ""
        return Caller(kind, platform, f"{platform} chat {key}", key, arguments.get("chat_name"), channel)
    if platform in _OWNERS_OWN or (platform == "local" and user.startswith(("uid:", "sid:"))):
        return OWNER
    if platform and user:
        return Caller("person", platform, plain_identity(platform, user), user, arguments.get("user_name"))
    return Caller("unknown", platform, platform)


def _is_direct(platform: str, chat_type: str, chat: str, user: str) -> bool:
    if platform == "slack" and chat.startswith(("C", "G")):
        return False  # Hermes calls Slack's group messages "dm" too. Only its id tells one from a chat of two.
    return chat_type == "dm" or (not chat_type and chat in ("", user))
