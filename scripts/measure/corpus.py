"""Invented chat messages in any number, with vectors that take no time to make.

A message is three sentences from a fixed stock, and its vector is the sum of the model's vectors for those.
"""

import random
import re
from datetime import UTC, datetime, timedelta
from functools import cache
from types import SimpleNamespace

import numpy as np

from satchel import Turn

_PEOPLE = "Ines Tomas Priya Okafor Marta Jun Leila Henrik Sofia Mateo Anouk Ravi".split()  # noqa: SIM905
_DEEDS = "repaired ordered painted borrowed measured sold cleaned tested moved insured".split()  # noqa: SIM905
_THINGS = """bicycle router kiln piano tent camera boiler laptop canoe greenhouse printer sofa telescope violin van oven
    loom fence drone bookshelf""".split()  # noqa: SIM905
_PLACES = "workshop office harbour library market studio garage clinic school allotment".split()  # noqa: SIM905
_REASONS = (
    "because the old one broke", "before the winter", "for the family visit", "after a long delay",
    "to save some money", "as we had agreed", "despite the rain", "with help from a neighbour",
)  # fmt: skip
_STOCK = 1500
_TURNS_A_SESSION = 10


class Corpus:
    def __init__(self, embedder):
        self._random = random.Random(0)
        self._turns = 0
        self.embedder = embedder
        self._sentence_vector = cache(embedder.embed_query)
        self._stock = [self._sentence() for _ in range(_STOCK)]
        self._known = set(self._stock)

    def turns(self, messages, space="default"):
        """The next turns of one long history. Each message is one passage."""
        first, self._turns = self._turns, self._turns + messages // 2
        return [
            Turn(
                user=self._message(),
                assistant=self._message(),
                session=f"chat-{number // _TURNS_A_SESSION}",
                space=space,
                said_at=datetime(2023, 1, 1, tzinfo=UTC) + timedelta(minutes=15 * number),
            )
            for number in range(first, self._turns)
        ]

    def questions(self, count):
        """Each has many answers, so that its block is full."""
        pick = self._random.choice
        return [
            f"Why was the {pick(_THINGS)} {pick(_DEEDS)} by {pick(_PEOPLE)} at the {pick(_PLACES)}?"
            for _ in range(count)
        ]

    def vector(self, text):
        """A message's vector; for any other text, the model's own."""
        sentences = [part for part in re.split(r"[.\]] ?", text) if part in self._known]
        if not sentences:
            return self._sentence_vector(text)
        total = np.sum([self._sentence_vector(sentence) for sentence in sentences], axis=0)
        return total / np.linalg.norm(total)

    def quick_embedder(self):
        """The model, but with `vector` for its passages."""
        model = self.embedder
        return SimpleNamespace(
            name=model.name,
            dimension=model.dimension,
            embed_passages=lambda texts: np.array([self.vector(text) for text in texts]),
        )

    def _sentence(self):
        pick = self._random.choice
        return f"{pick(_PEOPLE)} {pick(_DEEDS)} the {pick(_THINGS)} at the {pick(_PLACES)} {pick(_REASONS)}"

    def _message(self):
        return ". ".join(self._random.sample(self._stock, 3)) + "."
