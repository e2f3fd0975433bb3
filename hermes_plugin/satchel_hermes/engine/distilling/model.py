"""What distilling needs of a language model."""

from collections.abc import Callable
from dataclasses import dataclass

from satchel import SatchelError


@dataclass(frozen=True)
class ModelReply:
    text: str
    tokens: int | None  # Those of the request and the reply together, if the provider counts them.
    is_cut_off: bool = False


class LentModelError(SatchelError):
    """The model gave no reply. With `blames_request`, the same request may fail for ever."""

    def __init__(self, message: str, *, blames_request: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message, retry_after=retry_after)
        self.blames_request = blames_request


# Takes the instructions and the prompt.
Ask = Callable[[str, str], ModelReply]
