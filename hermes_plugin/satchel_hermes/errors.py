"""Failures on this side of the wire. As with the SDK's, each message names the cause and the cure."""

from satchel import NotFoundError, SatchelError


class SetupError(SatchelError):
    """The home's files are missing, unreadable or wrong."""


class OutboxError(SatchelError):
    """The outbox cannot be read or written."""


class UsageError(SatchelError):
    """A command was given arguments that make no sense."""


class UnknownIdError(NotFoundError):
    """Says which of several ids stands for no memory."""

    def __init__(self, memory_id: str) -> None:
        super().__init__(f"No memory has the id {memory_id}.")
        self.memory_id = memory_id
