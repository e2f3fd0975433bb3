"""Failures on this side of the wire. As with the SDK's, each message names the cause and the cure."""

from satchel import SatchelError


class SetupError(SatchelError):
    """The home's files are missing, unreadable or wrong."""


class OutboxError(SatchelError):
    """The outbox cannot be read or written."""


class UsageError(SatchelError):
    """A command was given arguments that make no sense."""
