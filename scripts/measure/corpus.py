"""Invented chats in any number, with vectors that take no time to make.

A chat keeps to one topic: a sentence of the classifiers' English examples, and those nearest to it in meaning. A
message is two sentences of its topic and a line of made-up names, drawn by Zipf's law. Its vector is the sum of the
model's vectors for the two sentences and, for each name, the difference between two more. So vectors gather in topics
and vary in the directions in which real ones do, and no two are the same.
"""

import random
import re
import zlib
from datetime import UTC, datetime, timedelta
from itertools import accumulate, product

import numpy as np

from satchel import Turn
from satchel.text import keywords, words
from satchel_server.classifiers import data
from satchel_server.embedding.embedder import unit

_STOCK = 4000
_TOPICS = 1000
_SENTENCES_A_TOPIC = 60
_TURNS_A_SESSION = 10
_NAME_WEIGHT = 0.35
_MESSAGE = re.compile(r"([^\n\]]+)\n([^\n]+)\nSee (\w+), (\w+), (\w+)\.")
_AMENDING = {"corrects", "withdraws", "frame", "closes", "changes"}
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aiou"]


class Corpus:
    def __init__(self, embedder, stock_vectors=None):
        self.embedder = embedder
        self._random = random.Random(0)
        self._turns = 0
        self.stock = self._stock()
        self.stock_vectors = embedder.embed_passages(self.stock) if stock_vectors is None else stock_vectors
        self._rows = {sentence: row for row, sentence in enumerate(self.stock)}
        nearest = np.argsort(-self.stock_vectors[:_TOPICS] @ self.stock_vectors.T)[:, :_SENTENCES_A_TOPIC]
        self._topics = [[self.stock[row] for row in rows] for rows in nearest]
        self._names = ["".join(parts).title() + "n" for parts in product(_SYLLABLES, repeat=3)]
        self._random.shuffle(self._names)
        self._zipf = list(accumulate(1 / (rank + 5) for rank in range(len(self._names))))

    def turns(self, messages, space="default"):
        """The next turns of one long history. Each message is one passage."""
        first, self._turns = self._turns, self._turns + messages // 2
        return [
            Turn(
                user=self._message(number),
                assistant=self._message(number),
                session=f"chat-{number // _TURNS_A_SESSION}",
                space=space,
                said_at=datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=5 * number),
            )
            for number in range(first, self._turns)
        ]

    def skip(self, messages):
        """Go on after a history that was stored earlier."""
        self._turns += messages // 2

    def questions(self, count):
        """Each is on a topic of the first thousand messages, so that its block is full at every size."""
        found = []
        while len(found) < count:
            sentence = self._random.choice(self._topic(self._random.randrange(500))[:10])
            subject = [word for word in words(sentence) if keywords(word)]
            if len(subject) >= 3:
                found.append(f"What did I tell you about my {' '.join(subject[:4])}?")
        return found

    def vector(self, text):
        """A message's vector; for any other text, the model's own."""
        if not (message := _MESSAGE.search(text)):
            return self.embedder.embed_query(text)
        rows = [self._rows[sentence.strip()] for sentence in message.groups()[:2]]
        return unit(self.stock_vectors[rows].sum(axis=0) + _NAME_WEIGHT * self.difference(*message.groups()[2:]))

    def difference(self, *names):
        """What these names add to a vector."""
        rows = [divmod(zlib.crc32(name.encode()) % _STOCK**2, _STOCK) for name in names]
        plus, minus = self.stock_vectors[np.transpose(rows)].sum(axis=1)
        return plus - minus

    def _stock(self):
        """Corrections and the like are a tenth as common as among the examples."""
        examples = [each for each in data.labelled("messages") if each.labels in ("task", "general", "remark")]
        for each in data.labelled("sentences"):
            if _AMENDING.isdisjoint(each.labels.split()) or self._random.random() < 0.1:
                examples.append(each)
        texts = {each.text for each in examples if each.language == "en" and 30 <= len(each.text) <= 170}
        return self._random.sample(sorted(text for text in texts if "]" not in text), _STOCK)

    def _topic(self, turn):
        return self._topics[zlib.crc32(b"%d" % (turn // _TURNS_A_SESSION)) % _TOPICS]

    def _message(self, turn):
        first, second = self._random.sample(self._topic(turn), 2)
        names = self._random.choices(self._names, cum_weights=self._zipf, k=3)
        return f"{first}\n{second}\nSee {', '.join(names)}."
