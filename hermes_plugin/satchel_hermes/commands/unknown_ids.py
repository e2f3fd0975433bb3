"""What to say of an id that stands for no memory."""

from argparse import Namespace

from satchel import SatchelError
from satchel_hermes.commands.arguments import memory_of
from satchel_hermes.commands.printing import printed_ids
from satchel_hermes.memory import Deadline
from satchel_hermes.spaces import OWNER

_SECONDS = 5


def explain_unknown_id(options: Namespace, typed: str) -> str:
    """`satchel about` prints a sentence's id first on each line, so that is easily taken for a memory's."""
    memory = memory_of(options)
    visible = memory.access.visible_to(OWNER)
    try:
        source = memory.about.find(typed, visible, Deadline(_SECONDS)).source
    except SatchelError:
        elsewhere = "" if options.all_spaces else " Add --all-spaces if it is someone else's."
        return f"No memory has the id {typed}. `satchel search` prints ids.{elsewhere}"
    memory_id = printed_ids(memory, [source], visible.reads)[source]
    return (
        f"{typed} is a sentence in `satchel about`. Give the id of the memory that it is from: {memory_id}. "
        f"To take back only the sentence, run `satchel about --dismiss {typed}`."
    )
