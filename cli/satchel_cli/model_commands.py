"""`satchel reflect`."""

from argparse import Namespace

from satchel import Capability, Memory, UnsupportedError
from satchel_hermes.commands.arguments import Subparsers, add_json, add_spaces, command, runtime_of
from satchel_hermes.commands.memories import spaces_of
from satchel_hermes.commands.output import counted, say_memories, tell
from satchel_hermes.commands.sync import deliver_all
from satchel_hermes.connection import Deadline
from satchel_hermes.gist import adds_nothing, gist
from satchel_hermes.runtime import Runtime

_LOOKUP_SECONDS = 30
_REFLECT_SECONDS = 900  # The service gives up on its model sooner, unless it was told to be more patient.


def register(subparsers: Subparsers) -> None:
    summary = "Have the service's model propose patterns, open intentions and lessons, for `satchel review`."
    reflect = command(subparsers, "reflect", _reflect, summary, "reflect", "reflect --space telegram:101")
    add_spaces(reflect)
    add_json(reflect)


def _reflect(options: Namespace) -> int:
    runtime = runtime_of(options)
    if not runtime.config().can(Capability.REFLECT):
        raise UnsupportedError(f"{runtime.config().service_title} cannot reflect. Only Satchel's own service can.")
    deliver_all(runtime)
    held: list[Memory] = []
    for space in spaces_of(runtime, options, Deadline(_LOOKUP_SECONDS)):
        proposals = runtime.connection.client(Deadline(_REFLECT_SECONDS), retries=0).reflect(spaces=[space])
        fresh = [proposal for proposal in proposals if not _waits(runtime, proposal)]
        held += (write.memory() for write in runtime.writer.store(fresh, "model"))
    say_memories(held, as_json=options.json, with_space=options.all_spaces)
    tell(f"{counted(len(held), 'proposal')} held for `satchel review`." if held else "Nothing new to propose.")
    return 0


def _waits(runtime: Runtime, proposal: Memory) -> bool:
    """Whether the outbox has it already, in these words or in others about the same messages."""
    waiting = (write.memory() for write in runtime.outbox.everything_in([proposal.space]) if write.stores)
    return any(
        adds_nothing(gist(proposal.text), gist(other.text))
        or (other.tags, set(other.origin.sources)) == (proposal.tags, set(proposal.origin.sources))
        for other in waiting
        if other.type != "episode"
    )
