"""Lets a search go ahead of the indexer. Python's threads take turns, so beside it a search takes twice as long."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_LONGEST_WAIT_SECONDS = 0.1
_REPLY_SECONDS = 0.005  # For the search's reply to be written and read.
_FIRST_SEARCH_SECONDS = 0.5

_changed = threading.Condition()
_searches = 0
_is_past_start = threading.Event()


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
        _is_past_start.set()


def await_first_search() -> None:
    """Wait a moment for the search for which the service was most likely started."""
    _is_past_start.wait(_FIRST_SEARCH_SECONDS)
    _is_past_start.set()


def giving_way(texts: Iterable[str]) -> Iterator[str]:
    """After each text, wait for a lone search to end. With several, the indexer might never get its turn."""
    for text in texts:
        yield text
        with _changed:
            is_searching = _searches == 1
            _changed.wait_for(lambda: _searches != 1, _LONGEST_WAIT_SECONDS)
        if is_searching:
            time.sleep(_REPLY_SECONDS)
