"""Goes through the labels of a text, looking for the secret that each announces."""

from collections.abc import Iterator

from satchel_hermes.screen._patterns import compiled
from satchel_hermes.screen.secrets import assigned, nearby, values, weighing
from satchel_hermes.screen.secrets.labels import Kind, Label
from satchel_hermes.screen.secrets.values import Span

_NO_PLAIN_WORD = r"\d(?:\w|(?<=\w\d))|\s(?:\S{16}|\w{4}(?: \w{4}){3})"


def find(text: str, labels: list[Label]) -> Iterator[Span]:
    covered = 0
    for label, limit in zip(labels, _limits(labels), strict=True):
        if label.kind not in weighing.LEAST_LOOK or label.end <= covered or _is_part_of_a_value(label):
            continue
        span = assigned.find(text, label)
        if span:
            covered = span[1]
            yield span
        elif label.kind is not Kind.SEED_PHRASE:
            # Only a password can be a plain word, so most sentences about keys need no closer look.
            if label.kind is Kind.PASSWORD or compiled(_NO_PLAIN_WORD).search(text, label.end, limit + 64):
                yield from nearby.further_on(text, label, limit)
            yield from nearby.just_before(text, label)
            yield from nearby.asked_about(text, label)


def _limits(labels: list[Label]) -> list[int]:
    """How far each label reaches. The next one of its kind takes over, so that no stretch is read many times."""
    limits = []
    next_end: dict[Kind, int] = {}
    for label in reversed(labels):
        farthest = label.end + weighing.REACH
        limits.append(min(farthest, next_end.get(label.kind, farthest)))
        next_end[label.kind] = label.end
    return limits[::-1]


def _is_part_of_a_value(label: Label) -> bool:
    return not label.is_exact and values.is_random(label.name)
