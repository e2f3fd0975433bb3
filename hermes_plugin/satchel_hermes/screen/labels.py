"""How a memory is labelled and measured wherever it is shown."""

from satchel import Memory


def source_of(memory: Memory) -> str:
    kinds = {"mirror": "built-in memory", "import": "imported", "derived": "derived"}
    return memory.origin.role or kinds.get(memory.origin.kind, "saved")


def date_of(memory: Memory) -> str:
    has_local_time = memory.said_at.year > 1970  # Windows knows no earlier time zones.
    return (memory.said_at.astimezone() if has_local_time else memory.said_at).date().isoformat()


def size_of(text: str) -> int:
    """The size in quarters of a token: one for a character of English, about three for one of other scripts."""
    return len(text) if text.isascii() else max(len(text), len(text.encode()) - text.count("’") * 2)
