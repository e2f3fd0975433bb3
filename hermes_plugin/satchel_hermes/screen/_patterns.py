"""Patterns are compiled on first use, which keeps the plugin quick to load."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest of `words` that matches.

    Words that begin alike share a branch, so a search costs little more for hundreds of words than for ten.
    """
    ordered = sorted(set(words))
    branches = [
        re.escape(first) + any_of(word[1:] for word in group)
        for first, group in groupby(filter(None, ordered), key=lambda word: word[0])
    ]
    if not branches:
        return ""
    if "" in ordered:
        return f"(?:{'|'.join(branches)})?"
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
