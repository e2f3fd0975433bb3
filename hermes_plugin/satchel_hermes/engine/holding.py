"""Decides which writes wait for a person's review."""

from typing import Literal

from satchel_hermes.home.config import Config
from satchel_hermes.screen.injection import suspicion
from satchel_hermes.state.outbox import Write

# Who stands behind a write. "unprompted" is the agent, saving for every chat what the user did not say.
Author = Literal["person", "conversation", "import", "agent", "unprompted", "unknown", "model"]

_ALWAYS_HELD: dict[Author, str] = {
    "unknown": "Nobody was seen writing it, and other people use this profile.",
    "unprompted": "The agent saved it for every chat, and nothing that the user typed in that chat says so.",
    "model": "A model proposed it.",
}


def hold_reason(text: str, author: Author, config: Config) -> str | None:
    """Why a write of `text` must wait, or None if it may go."""
    review = config.settings.review
    if author == "person" or (review == "off" and author != "model"):
        return None
    if author == "agent" and review == "all":
        return "The agent wrote it, and `review` is `all`."
    if author in _ALWAYS_HELD:
        return _ALWAYS_HELD[author]
    reason = suspicion(text)
    return reason and f"It looks like prompt injection: {reason.rstrip('.')}."


def late_hold_reason(write: Write, config: Config) -> str | None:
    """`hold_reason` for a captured turn, which is checked on its way out so that no chat waits for the check."""
    return None if write.vetted else hold_reason(write.text, "conversation", config)
