"""Invented chats on many topics, with vectors that take no time to make.

The words are the commonest of the model's vocabulary, drawn by Zipf's law. A topic is a word and those nearest to it
in meaning. A passage's vector is the sum of the model's vectors for its words, less what all words have in common.
"""

import json
import random
import re
from datetime import UTC, datetime, timedelta
from itertools import accumulate

import numpy as np

from satchel import Turn
from satchel_server.embedding.embedder import OnnxEmbedder, model_files
from satchel_server.index.passages import spans

_WORDS = 6000
_TOPICS = 500
_WORDS_A_TOPIC = 40
_TURNS_A_SESSION = 10


class Topics:
    def __init__(self):
        self.embedder = OnnxEmbedder()
        vocabulary = json.loads(model_files().tokenizer.read_text(encoding="utf-8"))["model"]["vocab"]
        self._words = [word for word in sorted(vocabulary, key=vocabulary.get) if re.fullmatch("[a-z]{4,}", word)]
        del self._words[_WORDS:]
        self._rows = {word: row for row, word in enumerate(self._words)}
        self._vectors = self.embedder.embed_passages(self._words)
        self._vectors -= self._vectors.mean(axis=0)
        self._zipf = list(accumulate(1 / (rank + 10) for rank in range(_WORDS)))
        self._random = random.Random(0)
        centres = self._vectors[self._random.sample(range(_WORDS), _TOPICS)]
        nearest = np.argsort(-centres @ self._vectors.T)[:, :_WORDS_A_TOPIC]
        self._topics = [[self._words[row] for row in rows] for rows in nearest]
        self._sessions = 0

    def session(self):
        """The messages of a chat on one topic. A third of the answers run to several passages."""
        self._sessions += 1
        topic, began = self._random.choice(self._topics), datetime(2024, 1, 1, tzinfo=UTC)
        turns = [
            Turn(
                user=self._message(topic, 2),
                assistant=self._message(topic, self._random.choice([3, 3, 16])),
                session=f"chat-{self._sessions}",
                said_at=began + timedelta(minutes=self._sessions * _TURNS_A_SESSION + number),
            )
            for number in range(_TURNS_A_SESSION)
        ]
        return [memory for turn in turns for memory in turn.memories()]

    def question(self, memory):
        """A question with four of a memory's words."""
        return "What did I say about the {} {} and the {} {}?".format(*self._random.sample(_words(memory.text), 4))

    def vector(self, text):
        total = self._vectors[[self._rows[word] for word in _words(text) if word in self._rows]].sum(axis=0)
        return total / np.linalg.norm(total)

    def _message(self, topic, sentences):
        return " ".join(self._sentence(topic) for _ in range(sentences))

    def _sentence(self, topic):
        words = self._random.sample(topic, 3) + self._random.choices(self._words, cum_weights=self._zipf, k=6)
        self._random.shuffle(words)
        return "The {} {} of a {} {} is {} to {} {} in {} {}.".format(*words)


def count_passages(memories):
    return sum(len(spans(memory.text)) for memory in memories)


def _words(text):
    return re.findall("[a-z]{4,}", text)
