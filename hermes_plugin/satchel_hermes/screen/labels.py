"""How a memory is labelled and measured wherever it is shown."""

import re
from collections.abc import Iterable
from datetime import datetime, tzinfo

from satchel import Memory
from satchel.models import CUE_TAG, DISMISSED_TAG

FILE_TAG = "file:"  # Then the name of the attached file that the memory's text is from.
QUOTED_TAG = "quoted"  # The text is that of a message which the user replied to.
IMAGE_TAG = "described"  # The text is what a model saw in an image that the user sent.

_LONGEST_FILE_NAME = 60


def source_of(memory: Memory) -> str:
    if memory.origin.role:
        return memory.origin.role
    for tag in memory.tags if memory.type == "knowledge" else ():
        if tag.startswith(FILE_TAG):
            return f"file {file_name(tag.removeprefix(FILE_TAG))}"
        if tag == QUOTED_TAG:
            return "quoted message"
        if tag == IMAGE_TAG:
            return "image description"
    kinds = {"mirror": "built-in memory", "import": "imported", "derived": "derived"}
    return kinds.get(memory.origin.kind, "saved")


def file_name(name: str) -> str:
    """`name` with nothing that could pass for the end of a label."""
    return re.sub(r"[^\w.\- ]", "_", name)[:_LONGEST_FILE_NAME]


def plain_tags(tags: Iterable[str]) -> list[str]:
    """The tags that are labels, without those that speak to the service's marker."""
    return [tag for tag in tags if not tag.startswith((DISMISSED_TAG, CUE_TAG))]


def date_of(moment: datetime, zone: tzinfo | None) -> str:
    """The day in `zone`, or else in the machine's."""
    has_local_time = moment.year > 1970  # Windows knows no earlier time zones.
    return (moment.astimezone(zone) if has_local_time else moment).date().isoformat()


def size_of(text: str) -> int:
    """The size in quarters of a token: one for a character of English, about three for one of other scripts."""
    return len(text) if text.isascii() else max(len(text), len(text.encode()) - text.count("’") * 2)
