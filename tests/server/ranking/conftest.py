from datetime import timedelta

import pytest

from satchel import Memory, Turn
from support import life
from support.service import wait_until_indexed


class Asker:
    def __init__(self, client):
        self.client = client
        self._day = life.TODAY - timedelta(days=200)

    def save(self, *texts, **fields):
        self.client.store_many([Memory(text=text, said_at=self._next_day(), **fields) for text in texts])
        wait_until_indexed(self.client)

    def say(self, *messages, answer=""):
        """Each message in a chat of its own, on a later day than the last."""
        days = [self._next_day() for _ in messages]
        self.client.capture(
            Turn(user=text, assistant=answer, session=str(day.date()), said_at=day)
            for text, day in zip(messages, days, strict=True)
        )
        wait_until_indexed(self.client)

    def matches(self, text, **fields):
        return self.client.search(text, **{"now": life.TODAY, **fields})

    def search(self, text, **fields):
        return [match.text for match in self.matches(text, **fields)]

    def recall(self, text, **fields):
        return self.search(text, **{"purpose": "recall", "limit": 40, "max_chars": 3900, **fields})

    def _next_day(self):
        self._day += timedelta(days=1)
        return self._day


@pytest.fixture
def empty(client):
    return Asker(client)


@pytest.fixture(scope="session")
def full(service):
    """The chats of `support.life`. Only to be read."""
    client = service.client()
    client.capture(life.turns())
    wait_until_indexed(client)
    return Asker(client)
