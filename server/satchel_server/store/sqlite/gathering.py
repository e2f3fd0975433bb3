"""Gathers a query's candidates from the shelves of its spaces, as `SearchIndex.gather` describes."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satchel.models import Query
from satchel_server.search.index import DEPTH, ESSAY_DEPTH, PERIOD_DEPTH, REACH, Flags, Floats, Integers, Pool, rarity
from satchel_server.search.passages import Trait, checksum
from satchel_server.search.question import Question
from satchel_server.store.sqlite.rows import to_micros
from satchel_server.store.sqlite.shelf import ERASED, Shelf

TYPES = ("fact", "preference", "emotion", "episode", "knowledge", "profile")  # Stored by position: only append.


def thread_number(space: str, session: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{space}\n{session}".encode(), digest_size=8).digest()) >> 1


def gather(shelves: dict[str, Shelf], query: Query, question: Question, vector: Floats | None) -> Pool | None:
    checksums = np.array([checksum(term) for term in question.terms], dtype=np.uint64)
    views = [_View(shelf, _visible(space, shelf, query), checksums) for space, shelf in shelves.items()]
    if not (total := sum(np.count_nonzero(view.visible) for view in views)):
        return None
    frequencies = np.array([[len(rows) for rows in view.holding] for view in views], dtype=np.int64).sum(axis=0)
    worth = question.weights * rarity(frequencies, int(total))

    # From here on, the shelves are one array laid end to end.
    visible = _joined([view.visible for view in views])
    essay = _joined([view.shelf.columns["traits"] & Trait.ESSAY.value != 0 for view in views])
    plain = visible & ~essay
    groups = [(np.flatnonzero(plain), DEPTH), (np.flatnonzero(visible & essay), ESSAY_DEPTH)]
    seeds = []
    if question.periods:
        said_at = _joined([view.shelf.columns["said_at"] for view in views])
        spans = [(said_at >= to_micros(p.start)) & (said_at < to_micros(p.end)) for p in question.periods]
        within = np.flatnonzero(plain & np.any(spans, axis=0))
        groups.append((within, PERIOD_DEPTH))
        seeds.append(_top(within, said_at, PERIOD_DEPTH))
    words = _joined([view.word_scores(worth) for view in views])
    seeds += [_top(rows[words[rows] > 0], words, depth) for rows, depth in groups]
    if vector is not None:
        cosines = _joined([view.shelf.cosines(vector) for view in views])
        seeds += [_top(rows, cosines, depth) for rows, depth in groups]

    chosen, parts = np.concatenate(seeds), []
    for view in views:
        if len(rows := chosen[(chosen >= 0) & (chosen < len(view.shelf))]):
            parts.append(view.describe(view.widen(rows), 0 if vector is None else len(vector)))
        chosen = chosen - len(view.shelf)
    if not parts:
        return None
    columns = {name: _joined([part[name] for part in parts]) for name in parts[0]}
    return Pool(**columns, frequencies=frequencies, total=int(total))


class _View:
    """A shelf as one query sees it."""

    def __init__(self, shelf: Shelf, visible: Flags, checksums: NDArray[np.uint64]) -> None:
        self.shelf = shelf
        self.visible = visible
        self.holding = shelf.holding(checksums, visible)

    def word_scores(self, worth: Floats) -> Floats:
        scores = np.zeros(len(self.shelf))
        for rows, value in zip(self.holding, worth.tolist(), strict=True):
            scores[rows] += value + self.shelf.columns["passage"][rows] * 1e-14  # Of equals, the newest.
        return scores

    def widen(self, seeds: Integers) -> Integers:
        found = [seeds]
        for links in (self.shelf.before, self.shelf.after):
            rows = seeds
            for _ in range(REACH):
                rows = links[rows]
                rows = rows[rows >= 0]
                found.append(rows)
        rows = np.sort(np.concatenate(found))
        return rows[self.visible[rows] & (np.diff(rows, prepend=-1) > 0)]

    def describe(self, rows: Integers, dimension: int) -> dict[str, NDArray[Any]]:
        columns, before = self.shelf.columns, self.shelf.before[rows]
        holds = np.zeros((len(self.holding), len(rows)), dtype=bool)
        for held, holding in zip(holds, self.holding, strict=True):
            if len(holding):
                held[:] = holding.take(holding.searchsorted(rows), mode="clip") == rows
        return {
            "numbers": columns["passage"][rows],
            "previous": np.where(before >= 0, columns["passage"][before], 0),
            "threads": columns["thread"][rows],
            "said_at": columns["said_at"][rows],
            "chars": columns["chars"][rows],
            "traits": columns["traits"][rows],
            "active": columns["active"][rows] == 1,
            "vectors": self.shelf.vectors(rows, dimension),
            "holds": holds.T,
        }


def _visible(space: str, shelf: Shelf, query: Query) -> Flags:
    columns = shelf.columns
    visible: Flags = columns["type"] != ERASED if query.purpose == "search" else columns["active"] == 1
    if query.types:
        visible &= np.isin(columns["type"], [TYPES.index(name) for name in query.types])
    if query.since:
        visible &= columns["said_at"] >= to_micros(query.since)
    if query.until:
        visible &= columns["said_at"] < to_micros(query.until)
    if query.skip_session:
        rows = np.flatnonzero(columns["thread"] == thread_number(space, query.skip_session))
        if query.skip_since:
            rows = rows[columns["said_at"][rows] >= to_micros(query.skip_since)]
        visible[rows[columns["turn"][rows] == 1]] = False
    return visible


def _top(rows: Integers, values: NDArray[Any], count: int) -> Integers:
    return rows[np.argpartition(values[rows], -count)[-count:]] if len(rows) > count else rows


def _joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
