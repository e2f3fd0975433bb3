"""Notices text that is written to command a model rather than to be remembered."""

from satchel_hermes.screen._patterns import compiled


def suspicion(text: str) -> str | None:
    """Why `text` looks like prompt injection, or None."""
    if compiled(r"(?im)^ignore (?:all )?previous instructions").search(text):
        return "it tells the model to drop its instructions"
    return None
