"""Notices when newer Hermes, or the model's provider, shortens a chat without calling a hook."""

from collections.abc import Mapping, Sequence
from typing import Any

Messages = Sequence[Mapping[str, Any]]


class CompactionWatch:
    def __init__(self) -> None:
        self._blocks: set[int] = set()  # A hash of each message that was sent with recalled notes.

    def reset(self) -> None:
        self._blocks = set()

    def lost_notes(self, messages: Messages) -> bool:
        """Whether the turn that ends `messages` has put earlier notes out of the model's sight."""
        sent = (str(message.get("api_content") or "") for message in messages if message.get("role") == "user")
        before, self._blocks = self._blocks, {hash(text) for text in sent if "<memory-context>" in text}
        return not before <= self._blocks or _provider_compacted(messages)


def _provider_compacted(messages: Messages) -> bool:
    """The messages then stay as they are, and a reply carries a checkpoint that stands for all before it."""
    for message in reversed(messages):
        if message.get("role") == "user":
            break
        items = message.get("codex_reasoning_items") or []
        if any(isinstance(item, dict) and item.get("type") == "compaction" for item in items):
            return True
    return False
