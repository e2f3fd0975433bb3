"""Who is speaking, and so which spaces they write to and read. All of Satchel's privacy between people is here."""

from dataclasses import dataclass, replace
from typing import Literal
from urllib.parse import quote

from satchel import Capability
from satchel.models import SHARED, WORKSPACE
from satchel_hermes.home import aliases
from satchel_hermes.home.config import Config, digest

MCP_SESSION = "mcp-"  # How the session of an MCP connection begins.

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
    channel: str = ""  # The id of the channel, if this chat is a thread with an id of its own.


OWNER = Caller("owner", "cli")


@dataclass(frozen=True)
class VisibleSpaces:
    """The spaces that one caller may use. With nothing in `reads` it has no memory at all."""

    reads: tuple[str, ...] = ()
    edits: tuple[str, ...] = ()  # Where it may change and forget memories.
    turns_to: str | None = None  # Where its turns are captured.
    saves_to: str | None = None  # Where what it stores on purpose goes.
    is_owner: bool = False
    tags: tuple[str, ...] = ()
    own: tuple[str, ...] = ()  # Where nobody else speaks, so that a rule there is this caller's wish.

    def may_be_wish(self, space: str, session: str | None) -> bool:
        """Whether a rule from there can be this caller's own. Over MCP, nobody is seen asking for what is saved."""
        return space in self.own and not (session or "").startswith(MCP_SESSION)


def visible_spaces(
    caller: Caller, config: Config, session: str | None = None, *, others_present: bool = True
) -> VisibleSpaces:
    if caller.kind == "owner" or (caller.kind in ("person", "api", "unknown") and config.is_owner(caller.identity)):
        return _owner(config, session)
    if caller.kind == "unattended" and not others_present:
        return replace(_owner(config, session), turns_to=None, tags=(caller.platform,))
    space = own_space(caller, config)
    if space is None or not config.can(Capability.SPACES):
        return VisibleSpaces()
    if caller.kind in ("unattended", "webhook"):
        return VisibleSpaces((space, SHARED), (space,), None, space, tags=(caller.platform,))
    spaces = _spaces_of(caller, config)
    return VisibleSpaces((*spaces, SHARED), spaces, space, space, own=() if caller.kind == "group" else spaces)


def own_space(caller: Caller, config: Config) -> str | None:
    """The space of someone who is not the owner, or was not before being linked."""
    profile = config.settings.space
    if caller.kind in ("unattended", "webhook"):
        return f"{profile}/{caller.kind}"
    if caller.kind == "unknown" or not caller.key:
        return None
    key = caller.channel if caller.channel and config.settings.share_threads else caller.key
    return f"{profile}/{'chat/' if caller.kind == 'group' else ''}{_escaped(caller.platform)}:{_escaped(key)}"


def _spaces_of(caller: Caller, config: Config) -> tuple[str, ...]:
    """Its own space, and those that it has under other ids or had before threads were shared."""
    keys = aliases.ids_of(caller.platform, caller.key, config.home) if caller.kind == "person" else [caller.key]
    forms = [caller, *(replace(caller, key=key, channel="") for key in keys)]
    return tuple(dict.fromkeys(space for form in forms if (space := own_space(form, config))))


def belongs_to_profile(space: str, config: Config) -> bool:
    return space in (config.settings.space, WORKSPACE, SHARED) or space.startswith(f"{config.settings.space}/")


def _owner(config: Config, session: str | None) -> VisibleSpaces:
    own = config.settings.space
    if not config.can(Capability.SPACES):
        return VisibleSpaces((own,), (own,), own, own, is_owner=True, own=(own,))
    scope = config.settings.write_scope
    this_session = f"{own}/session/{_escaped(session)}" if session and scope == "session" else own
    saves_to = {"workspace": WORKSPACE, "shared": SHARED}.get(scope, this_session)
    linked = (own_space(Caller("person", platform, key=user), config) for platform, user in config.owner_ids())
    reads = tuple(dict.fromkeys(space for space in (own, this_session, *linked, WORKSPACE, SHARED) if space))
    private = tuple(space for space in reads if space != SHARED)
    return VisibleSpaces(reads, reads, own, saves_to, is_owner=True, own=private)


def _escaped(part: str) -> str:
    """An id as part of a space's name. No id can spell another's space, however it is written."""
    escaped = quote(part, safe="@+", errors="surrogatepass")
    return escaped if len(escaped) <= _LONGEST_ID else f"={digest(part)}"
