"""Lets a search go ahead of the indexer. Python's threads take turns, so beside it a search takes twice as long."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_LONGEST_WAIT_SECONDS = 0.1

_changed = threading.Condition()
_searches = 0


@contextmanager
def searching() -> Iterator[None]:
    global _searches
    with _changed:
        _searches += 1
    try:
        yield
    finally:
        with _changed:
            _searches -= 1
            _changed.notify_all()


def giving_way(texts: Iterable[str]) -> Iterator[str]:
    """After each text, wait for a lone search to end. With several, the indexer might never get its turn."""
    for text in texts:
        yield text
        with _changed:
            _changed.wait_for(lambda: _searches != 1, _LONGEST_WAIT_SECONDS)
