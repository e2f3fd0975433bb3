"""What Hermes would be given for a message of the owner's, worked out as in a chat but without Hermes or a record."""

from satchel.wire import NearMiss
from satchel_hermes.hermes.wrappers import read_message
from satchel_hermes.memory import Deadline, HomeMemory, RecallResult
from satchel_hermes.setup import hermes_config
from satchel_hermes.spaces import OWNER


def rehearse(memory: HomeMemory, message: str, seconds: float, session: str = "") -> RecallResult:
    """The block for the next message of the chat `session`, or for the first of a new one."""
    return memory.recall.preview(
        read_message(message, memory.home).request,
        memory.access.visible_to(OWNER, session or None),
        seconds,
        builtin_targets=hermes_config.builtin_targets_in_prompt(memory.home),
        session=session,
    )


def near_misses(memory: HomeMemory, recalled: RecallResult, seconds: float) -> list[NearMiss]:
    builtin = memory.contexts.builtin(hermes_config.builtin_targets_in_prompt(memory.home))
    return memory.near_misses.of(recalled, builtin, Deadline(seconds))
