"""Gathers a query's candidates from the loaded indexes of its spaces, as `SearchIndex.gather` describes."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satchel.visibility import Visibility
from satchel_server.index.base import (
    DEPTH,
    ESSAY_DEPTH,
    PERIOD_DEPTH,
    REACH,
    SOURCE_DEPTH,
    Flags,
    Floats,
    Integers,
    Lookup,
    Pool,
    rarity,
)
from satchel_server.index.passages import Trait, checksum
from satchel_server.store.sqlite.loaded import ERASED, LoadedIndex
from satchel_server.store.sqlite.rows import to_micros

TYPES = ("fact", "preference", "emotion", "episode", "knowledge", "profile")  # Stored by position: only append.


def thread_number(space: str, session: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{space}\n{session}".encode(), digest_size=8).digest()) >> 1


def gather(
    indexes: dict[str, LoadedIndex], visibility: Visibility, lookup: Lookup, vector: Floats | None
) -> Pool | None:
    checksums = np.array([checksum(term) for term in lookup.terms], dtype=np.uint64)
    views = [_View(index, _visible(space, index, visibility), checksums) for space, index in indexes.items()]
    if not (total := sum(np.count_nonzero(view.visible) for view in views)):
        return None
    frequencies = np.array([[len(rows) for rows in view.holding] for view in views], dtype=np.int64).sum(axis=0)
    worth = lookup.weights * rarity(frequencies, int(total))

    # From here on, the indexes are one array laid end to end.
    visible = _joined([view.visible for view in views])
    essay = _joined([view.index.columns["traits"] & Trait.ESSAY.value != 0 for view in views])
    plain = visible & ~essay
    groups = [(np.flatnonzero(plain), DEPTH), (np.flatnonzero(visible & essay), ESSAY_DEPTH)]
    seeds = []
    if lookup.periods:
        said_at = _joined([view.index.columns["said_at"] for view in views])
        spans = [(said_at >= to_micros(p.start)) & (said_at < to_micros(p.end)) for p in lookup.periods]
        within = np.flatnonzero(plain & np.any(spans, axis=0))
        groups.append((within, PERIOD_DEPTH))
        seeds.append(_top(within, said_at, PERIOD_DEPTH))
    words = _joined([view.word_scores(worth) for view in views])
    seeds += [_top(rows[words[rows] > 0], words, depth) for rows, depth in groups]
    if vector is not None:
        cosines = _joined([view.index.cosines(vector) for view in views])
        seeds += [_top(rows, cosines, depth) for rows, depth in groups]

    if lookup.sources:
        memories = _joined([view.index.columns["memory"] for view in views])
        seeds.append(np.flatnonzero(np.isin(memories, lookup.sources, kind="table") & visible)[-SOURCE_DEPTH:])

    chosen, parts = np.concatenate(seeds), []
    for view in views:
        if len(rows := chosen[(chosen >= 0) & (chosen < len(view.index))]):
            parts.append(view.describe(view.widen(rows), 0 if vector is None else len(vector)))
        chosen = chosen - len(view.index)
    if not parts:
        return None
    columns = {name: _joined([part[name] for part in parts]) for name in parts[0]}
    return Pool(**columns, frequencies=frequencies, total=int(total))


class _View:
    """An index as one query sees it."""

    def __init__(self, index: LoadedIndex, visible: Flags, checksums: NDArray[np.uint64]) -> None:
        self.index = index
        self.visible = visible
        self.holding = index.holding(checksums, visible)

    def word_scores(self, worth: Floats) -> Floats:
        scores = np.zeros(len(self.index))
        for rows, value in zip(self.holding, worth.tolist(), strict=True):
            scores[rows] += value + self.index.columns["passage"][rows] * 1e-14  # Of equals, the newest.
        return scores

    def widen(self, seeds: Integers) -> Integers:
        found = [seeds]
        for links in (self.index.before, self.index.after):
            rows = seeds
            for _ in range(REACH):
                rows = links[rows]
                rows = rows[rows >= 0]
                found.append(rows)
        rows = np.sort(np.concatenate(found))
        return rows[self.visible[rows] & (np.diff(rows, prepend=-1) > 0)]

    def describe(self, rows: Integers, dimension: int) -> dict[str, NDArray[Any]]:
        columns, before = self.index.columns, self.index.before[rows]
        holds = np.zeros((len(self.holding), len(rows)), dtype=bool)
        for held, holding in zip(holds, self.holding, strict=True):
            if len(holding):
                held[:] = holding.take(holding.searchsorted(rows), mode="clip") == rows
        return {
            "numbers": columns["passage"][rows],
            "memories": columns["memory"][rows],
            "starts": columns["start"][rows],
            "previous": np.where(before >= 0, columns["passage"][before], 0),
            "threads": columns["thread"][rows],
            "said_at": columns["said_at"][rows],
            "chars": columns["chars"][rows],
            "traits": columns["traits"][rows],
            "active": columns["active"][rows] == 1,
            "vectors": self.index.vectors(rows, dimension),
            "holds": holds.T,
        }


def _visible(space: str, index: LoadedIndex, visibility: Visibility) -> Flags:
    columns = index.columns
    visible: Flags = columns["active"] == 1 if visibility.active_only else columns["type"] != ERASED
    if visibility.types:
        visible &= np.isin(columns["type"], [TYPES.index(name) for name in visibility.types])
    if visibility.since:
        visible &= columns["said_at"] >= to_micros(visibility.since)
    if visibility.until:
        visible &= columns["said_at"] < to_micros(visibility.until)
    if visibility.hidden_session:
        rows = np.flatnonzero(columns["thread"] == thread_number(space, visibility.hidden_session))
        if visibility.hidden_since:
            rows = rows[columns["said_at"][rows] >= to_micros(visibility.hidden_since)]
        visible[rows[columns["turn"][rows] == 1]] = False
    return visible


def _top(rows: Integers, values: NDArray[Any], count: int) -> Integers:
    return rows[np.argpartition(values[rows], -count)[-count:]] if len(rows) > count else rows


def _joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)
