"""Failures that the service can explain. Their sentences go to clients, so they never quote input."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from satchel.errors import SatchelError


class Refusal(SatchelError):
    """A request that is answered with `status` and this sentence."""

    status: int

    def __init__(self, status: int, sentence: str, headers: dict[str, str] | None = None) -> None:
        super().__init__(sentence, status=status)
        self.headers = headers or {}


class ModelError(SatchelError):
    """A model is set up wrongly, or cannot be reached. The sentence names the cure."""


class UnusableError(ModelError):
    """The model is there, but made nothing of this one request."""


class SlowModelError(ModelError):
    """The model took a request, and did not answer in time."""


def no_such_memory() -> Refusal:
    return Refusal(404, "There is no such memory in the spaces named.")


def account_erased() -> Refusal:
    return Refusal(401, "The account has been erased.")


def frames_of(error: Exception) -> str:
    """Where an unexpected error was raised, for the log. Its message is left out, since it could quote a memory."""
    return "" if isinstance(error, SatchelError) else "\n" + "".join(traceback.format_tb(error.__traceback__))


@contextmanager
def unless_erased() -> Iterator[None]:
    """For background work on an account, which may be erased at any moment."""
    try:
        yield
    except Refusal as refusal:
        if refusal.status != account_erased().status:
            raise
