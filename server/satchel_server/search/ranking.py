"""Fuses keyword and vector scores into one list of matches."""

import numpy as np

from satchel.models import Match, Query
from satchel_server.search.embedder import Embedder
from satchel_server.search.index import Passage, SearchIndex
from satchel_server.search.passages import terms

_CANDIDATES = 200
_FLOOR = 0.36
_SEARCH_FLOOR = 0.25
_KEYWORD_WEIGHT = 0.3


def search(index: SearchIndex, embedder: Embedder | None, account: int, query: Query) -> list[Match]:
    words = terms(query.text)
    keyword = index.by_keyword(account, query, words, _CANDIDATES) if words else {}
    cosine = _cosines(index, embedder, account, query) if embedder else {}
    nearest = sorted(cosine, key=cosine.__getitem__, reverse=True)[:_CANDIDATES]
    best_keyword = max(keyword.values(), default=0) or 1

    scored = []
    for passage in index.passages([*{*keyword, *nearest}]):
        shared = len(set(words) & set(terms(passage.text))) / max(1, len(words))
        # Until a passage has a vector, the share of the query's words in it stands in for its meaning.
        meaning = cosine.get(passage.number, 0.8 * shared)
        if meaning >= _FLOOR or (query.purpose != "recall" and (shared or meaning >= _SEARCH_FLOOR)):
            lexical = keyword.get(passage.number, 0) / best_keyword
            scored.append(((1 - _KEYWORD_WEIGHT) * max(0, meaning) + _KEYWORD_WEIGHT * lexical, passage))
    scored.sort(key=lambda entry: (entry[0], entry[1].memory.said_at), reverse=True)
    return _pack(scored, query)


def _cosines(index: SearchIndex, embedder: Embedder, account: int, query: Query) -> dict[int, float]:
    vectors = index.vectors(account, query)
    if not vectors:
        return {}
    matrix = np.frombuffer(b"".join(vectors.values()), dtype=np.float32).reshape(len(vectors), -1)
    return dict(zip(vectors, (matrix @ embedder.embed([query.text])[0]).tolist(), strict=True))


def _pack(scored: list[tuple[float, Passage]], query: Query) -> list[Match]:
    """The best passage of each memory, while there is room."""
    matches: dict[tuple[str, str], Match] = {}
    used = 0
    for score, passage in scored:
        memory, text = passage.memory, passage.text
        if len(matches) == query.limit or score < (query.min_score or 0):
            break
        if (memory.space, memory.id) in matches or (query.max_chars and used + len(text) > query.max_chars):
            continue
        used += len(text)
        fields = {**dict(memory), "text": text}
        matches[memory.space, memory.id] = Match(**fields, score=min(1, score), excerpt=text != memory.text)
    return list(matches.values())
