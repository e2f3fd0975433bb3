"""What a change of model needs from a database."""

from collections.abc import Sequence
from typing import Protocol

from satchel_server.index.base import Floats, VectorModel


class Staging(Protocol):
    """Holds the next model's vectors beside those that serve. They are erased with their passages, like those."""

    def model(self) -> VectorModel | None:
        """The model that the store is changing to, if any."""

    def begin(self, model: VectorModel) -> None:
        """Start a change to this model, unless the store has it or is changing to it. Any other change is given up."""

    def discard(self) -> None:
        """Give up any change."""

    def take(self, limit: int) -> dict[int, str]:
        """The texts of passages that have no staged vector. Callers get different ones, until only those are left."""

    def save(self, numbers: Sequence[int], vectors: Floats, made_by: VectorModel) -> None:
        """Passages that were erased meanwhile stay erased. Saves nothing unless the change is to `made_by`."""

    def swap(self, model: VectorModel) -> None:
        """If the change is to this model, make it the store's, at one stroke. Passages not staged wait for a vector."""

    def backlog(self, account: int | None = None) -> int:
        """How many passages of the account, or of all accounts, have no staged vector."""
