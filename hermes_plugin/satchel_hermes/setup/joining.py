"""Joining the memory that an account already has, as a second machine does."""

from satchel import Capability, SatchelError
from satchel.models import SHARED, WORKSPACE
from satchel_hermes.errors import SetupError, UsageError
from satchel_hermes.home.config import Config
from satchel_hermes.home.settings import Settings, earlier_settings, parse_value
from satchel_hermes.setup import proof
from satchel_hermes.terminal.output import ask, counted, is_interactive, tell

_MOST_SHOWN = 10


def checked_name(name: str, service: str | None) -> str:
    """`name`, if it can be the space of a home that uses `service`."""
    if service not in ("satchel", "local"):
        raise UsageError(f"{service} has no spaces. Give both machines the same --user-id and --agent-id instead.")
    try:
        return str(parse_value("space", name.strip()))
    except SetupError:
        raise UsageError("Name the space that `satchel config space` shows on the other machine.") from None


def joinable(config: Config, earlier: Settings | None) -> dict[str, int]:
    """The other machines' spaces with their sizes, largest first. Empty unless the home is new to its service."""
    settings = config.settings
    is_known = earlier is not None and (earlier.service, earlier.url) == (settings.service, settings.url)
    if is_known or config.is_private or not config.can(Capability.BATCH):
        return {}
    sizes: dict[str, int] = {}
    for space in proof.spaces(config):
        owner = space.name.partition("/")[0]
        sizes[owner] = sizes.get(owner, 0) + space.memories
    if settings.space in sizes:
        return {}
    left_out = {SHARED, WORKSPACE, *_spaces_of_siblings(config)}
    names = sorted((name for name in sizes if sizes[name] and name not in left_out), key=lambda name: -sizes[name])
    return {name: sizes[name] for name in names[:_MOST_SHOWN]}


def offer(spaces: dict[str, int]) -> str | None:
    """The space that the user picks, if there is anyone to ask. Joining is never the default."""
    if not (spaces and is_interactive()):
        return None
    tell("This account already has memory. Join it to share one memory with your other machine.")
    for number, (name, size) in enumerate(spaces.items(), 1):
        tell(f"  {number}. {name} ({counted(size, 'memory', 'memories')})")
    choices = {str(number): name for number, name in enumerate(spaces, 1)} | {name: name for name in spaces}
    while answer := ask("Join which? A number, or Enter to keep this home's memory apart:"):
        if answer in choices:
            return choices[answer]
        tell("That is not on the list.")
    return None


def hint(spaces: dict[str, int], command: str) -> str:
    """Names the spaces that were not joined, and the `command` that joins one."""
    listed = ", ".join(f"{name} ({counted(size, 'memory', 'memories')})" for name, size in spaces.items())
    return f"This account also has {listed}, which this home does not read. To join it, run `{command}`."


def outcome(config: Config) -> str:
    """What a home finds in the space that it is joining. A mistyped name shows as an empty one."""
    name = config.settings.space
    size = sum(space.memories for space in proof.spaces(config) if space.name.partition("/")[0] == name)
    if size:
        return f"This home has joined {name}, which holds {counted(size, 'memory', 'memories')}."
    return f"The space {name} is empty so far. Check its name with `satchel config space` on the other machine."


def _spaces_of_siblings(config: Config) -> set[str]:
    spaces = set()
    for sibling in config.home.siblings():
        try:
            theirs = earlier_settings(sibling)
        except SatchelError:
            continue  # Another profile's broken file is no reason to fail this one.
        if theirs:
            spaces.add(theirs.space)
    return spaces
