"""Tells what a person said from what Hermes wrapped around it, and from filler."""

from satchel._text import words
from satchel_hermes.screen._patterns import compiled

_MACHINE = (
    "[IMPORTANT: Background process",
    "[IMPORTANT: MCP servers",
    "[IMPORTANT: You are running as a scheduled cron job",
    "[Background process ",
    "[ASYNC DELEGATION",
    "[CONTEXT COMPACTION",
    "[CONTEXT SUMMARY]",
    "[Session was just handed off",
)


def spoken(text: str) -> str:
    """What the person said in a message that Hermes passes on as the user's. Empty if no person spoke."""
    return "" if text.startswith(_MACHINE) else compiled(r"^\[\d+ images?\]").sub("", text).strip()


def is_filler(text: str) -> bool:
    """Whether `text` is only a greeting, thanks or an acknowledgement."""
    return set(words(text)) <= {"ok", "okay", "thanks", "hi", "hello"}
