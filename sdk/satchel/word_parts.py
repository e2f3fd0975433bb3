"""Finding text by parts of words, as someone who is still typing expects. The search index knows only whole words."""

from collections.abc import Sequence

from satchel.text import STOP_WORDS, fold, is_unspaced, words

_SHORTEST_INSIDE = 4  # A shorter part stands inside too many words, so it must begin one.


def parts_of(query: str) -> list[str]:
    """The folded words of a query, without the function words unless it has no others."""
    typed = list(dict.fromkeys(words(query)))
    return [part for part in typed if part not in STOP_WORDS] or typed


def is_part_of(part: str, word: str) -> bool:
    return part in word if len(part) >= _SHORTEST_INSIDE or is_unspaced(part) else word.startswith(part)


def holds_all(text: str, parts: Sequence[str]) -> bool:
    folded = fold(text)
    if not all(part in folded for part in parts):  # Few texts pass this.
        return False
    written = set(words(text))
    return all(any(is_part_of(part, word) for word in written) for part in parts)
