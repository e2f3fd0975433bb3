"""The parts of a query that other services cannot apply themselves."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, zip_longest

from satchel.models import Match, Memory, Query
from satchel.text import keywords, split
from satchel.visibility import Visibility

_SHORTEST_PASSAGE = 400


def scored(memory: Memory, score: float | None) -> Match:
    return Match(**(dict(memory) | {"score": min(1.0, max(0.0, score or 0.0))}))


def floor(query: Query, for_recall: float, otherwise: float) -> float:
    if query.min_score is not None:
        return query.min_score
    return for_recall if query.purpose == "recall" else otherwise


def by_rank(rankings: Iterable[Sequence[Match]]) -> list[Match]:
    """Merge the results of separate searches, whose scores cannot be compared: all firsts, then all seconds."""
    return [match for match in chain.from_iterable(zip_longest(*rankings)) if match is not None]


def select(query: Query, matches: Iterable[Match]) -> list[Match]:
    """The first matches that answer `query`, each text once, and cut to a passage where room is short."""
    visibility = Visibility.of(query)
    distinct: dict[str, Match] = {}
    for match in matches:
        if visibility.admits(match):
            distinct.setdefault(match.text, match)
    chosen = list(distinct.values())[: query.limit]
    if query.max_chars is None or sum(len(match.text) for match in chosen) <= query.max_chars:
        return chosen
    share = min(query.max_chars, max(_SHORTEST_PASSAGE, query.max_chars // len(chosen)))
    passages = [_passage(match, query.text, share) for match in chosen]
    used = accumulate(len(passage.text) for passage in passages)
    return [passage for passage, chars in zip(passages, used, strict=True) if chars <= query.max_chars]


def _passage(match: Match, asked: str, length: int) -> Match:
    if len(match.text) <= length:
        return match
    wanted = keywords(asked)
    best = max(split(match.text, length), key=lambda passage: len(wanted & keywords(passage)))
    return match.model_copy(update={"text": best, "excerpt": True})
