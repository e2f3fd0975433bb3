"""How a text is cut up for searching."""

from satchel._text import keywords, split

_PASSAGE_CHARS = 420


def spans(text: str) -> list[tuple[int, int]]:
    found = []
    stop = 0
    for part in split(text, _PASSAGE_CHARS):
        start = text.index(part, stop)
        stop = start + len(part)
        found.append((start, stop))
    return found


def terms(text: str) -> list[str]:
    return sorted(keywords(text))
