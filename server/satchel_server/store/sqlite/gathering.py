"""Gathers a query's candidates from the segments of its spaces, as `SearchIndex` describes."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from satchel.visibility import Visibility
from satchel_server.index.base import (
    DEPTH,
    ESSAY_DEPTH,
    PERIOD_DEPTH,
    REACH,
    Flags,
    Floats,
    Integers,
    Lookup,
    Pool,
    rarity,
)
from satchel_server.index.passages import Trait, chat_number, checksum
from satchel_server.store.sql.rows import spans_of, to_micros
from satchel_server.store.sqlite.segments.loaded import Snapshot
from satchel_server.store.sqlite.segments.nearest import Nearest, Scan, start_scans
from satchel_server.store.sqlite.segments.postings import Keys
from satchel_server.store.sqlite.segments.segment import (
    ACTIVE,
    CHARS,
    ESSAY,
    MEMORY,
    PASSAGE,
    SAID_AT,
    START,
    THREAD,
    TRAITS,
    TURN,
    TYPE_SHIFT,
    TYPES,
    Segment,
)

_IN_PERIODS = 2  # The place of that group.


class _View:
    """A segment as one query sees it."""

    def __init__(self, segment: Segment, visible: Flags, terms: Keys, lookup: Lookup) -> None:
        self.segment = segment
        self.visible = visible[:-1]
        rows, counts = segment.terms.find(terms)
        # Each pair of a visible row and the place of a term that it holds.
        self.holders, self.held = rows, np.arange(len(terms)).repeat(counts)
        if not (seen := visible[rows]).all():
            self.holders, self.held = rows[seen], self.held[seen]
            counts = np.bincount(self.held, minlength=len(terms))
        self.frequencies = counts
        self.groups = _groups(segment, self.visible, lookup)

    def describe(self, rows: Integers, term_count: int, dimension: int) -> list[NDArray[Any]]:
        places = np.full(len(self.segment), len(rows), dtype=np.int32)  # Other rows go to a spare place.
        places[rows] = np.arange(len(rows))
        holds = np.zeros((len(rows) + 1, term_count), dtype=bool)
        holds[places[self.holders], self.held] = True
        active = self.segment.flags[rows] & ACTIVE != 0
        return [self.segment.fields[:, rows].T, active, self.segment.vectors.floats(rows, dimension), holds[:-1]]


class _Best:
    """The `depth` highest scores so far. Of equals, the one with the highest number wins."""

    def __init__(self, depth: int, least: float = -np.inf) -> None:
        self.depth = depth
        self.least = least  # No lower score can be among them.
        self.found: Integers = np.zeros((2, 0), dtype=np.int64)  # Their numbers, and their threads.
        self._scores: Floats = np.zeros(0)

    def add(self, segment: Segment, rows: Integers, scores: NDArray[Any]) -> None:
        if len(rows) > self.depth:
            self.least = max(self.least, np.partition(scores, -self.depth)[-self.depth])
        if not (high := scores >= self.least).any():
            return
        added = [segment.fields[PASSAGE, rows[high]], segment.fields[THREAD, rows[high]]]
        found = np.concatenate([self.found, added], axis=1)
        scores = np.concatenate([self._scores, scores[high]])
        best = np.lexsort((found[0], scores))[-self.depth :]
        self.found, self._scores = found[:, best], scores[best]
        if len(best) == self.depth:
            self.least = self._scores[0]


def gather(
    spaces: dict[str, Snapshot],
    visibility: Visibility,
    lookup: Lookup,
    vector: Floats | None,
    sourced: Callable[[], Integers],
) -> Pool | None:
    """`sourced` gives the numbers and the threads of the passages that the `Sources` call for."""
    terms = np.array([checksum(term) for term in lookup.terms], dtype=np.uint32)
    # The newest come first, since they win ties.
    segments = [(space, segment) for space, snapshot in spaces.items() for segment in reversed(snapshot.segments)]
    scans = None if vector is None else start_scans([segment.vectors for _, segment in segments], vector)
    seeds = [sourced()]
    views = [_View(segment, _visible(space, segment, visibility), terms, lookup) for space, segment in segments]
    if not (total := sum(int(np.count_nonzero(view.visible)) for view in views)):
        return None
    frequencies = np.sum([view.frequencies for view in views], axis=0)
    depths = [DEPTH, ESSAY_DEPTH, PERIOD_DEPTH] if lookup.periods else [DEPTH, ESSAY_DEPTH]
    seeds += _by_words(views, depths, lookup.weights * rarity(frequencies, total))
    if scans:
        seeds += _by_meaning(views, depths, scans())
    if lookup.periods:
        seeds.append(_latest_in_periods(views))
    chosen = _with_neighbours(views, np.concatenate(seeds, axis=1))
    dimension = 0 if vector is None else len(vector)
    parts = [[*view.describe(rows, len(terms), dimension), previous] for view, rows, previous in chosen]
    if not parts:
        return None
    fields, active, vectors, holds, previous = map(np.concatenate, zip(*parts, strict=True))
    columns = np.ascontiguousarray(fields.T)
    return Pool(
        numbers=columns[PASSAGE],
        memories=columns[MEMORY],
        starts=columns[START],
        previous=previous,
        threads=columns[THREAD],
        said_at=columns[SAID_AT],
        chars=np.maximum(columns[CHARS], 1),  # It is 0 for a passage that was wiped during this search.
        traits=columns[TRAITS],
        active=active,
        vectors=vectors,
        holds=holds,
        frequencies=frequencies,
        total=total,
    )


def may_mention(space: str, snapshot: Snapshot, visibility: Visibility, signs: list[set[str]]) -> Iterator[list[int]]:
    """The numbers of the memories that have one of each set of signs, and of all that are pending. Oldest first."""
    wanted = [np.array([checksum(sign) for sign in choices], dtype=np.uint32) for choices in signs]
    for segment in snapshot.mapped:
        rows = np.unique(segment.words.find(wanted[0])[0])
        for keys in wanted[1:]:
            rows = rows[np.isin(rows, segment.words.find(keys)[0], kind="table")] if len(rows) else rows
        if len(rows):
            yield segment.fields[MEMORY, rows[_visible(space, segment, visibility)[rows]]].tolist()
    for segment in snapshot.in_memory:
        is_first = segment.fields[TRAITS] & Trait.CONTINUES == 0
        yield segment.fields[MEMORY, is_first & _visible(space, segment, visibility)[:-1]].tolist()


def _groups(segment: Segment, visible: Flags, lookup: Lookup) -> dict[int, Flags]:
    """The rows of each group that has any, by its place: other passages, essays, and the first group in the periods."""
    essay = segment.flags[:-1] & ESSAY != 0
    groups = [visible & ~essay, visible & essay]
    if lookup.periods:
        said_at = segment.fields[SAID_AT]
        spans = [(said_at >= start) & (said_at < end) for start, end in spans_of(lookup.periods)]
        groups.append(groups[0] & np.any(spans, axis=0))
    return {place: group for place, group in enumerate(groups) if group.any()}


def _by_words(views: list[_View], depths: list[int], worth: Floats) -> list[Integers]:
    """The numbers and threads of the first few passages of each group, by the worth of the terms that they hold."""
    best = [_Best(depth, least=np.finfo(float).tiny) for depth in depths]
    for view in views:
        scores = np.bincount(view.holders, worth[view.held], minlength=len(view.segment))
        for place, group in view.groups.items():
            rows = np.flatnonzero(group & (scores >= best[place].least))
            best[place].add(view.segment, rows, scores[rows])
    return [each.found for each in best]


def _by_meaning(views: list[_View], depths: list[int], scans: list[Scan]) -> list[Integers]:
    total = sum(len(view.segment) for view in views)
    searches = [Nearest[Segment](depth, total) for depth in depths]
    for view, scan in zip(views, scans, strict=True):
        for place, group in view.groups.items():
            searches[place].add(view.segment, scan, group)
    best = [_Best(depth) for depth in depths]
    for search, each in zip(searches, best, strict=True):
        for segment, rows, cosines in search.scored():
            each.add(segment, rows, cosines)
    return [each.found for each in best]


def _latest_in_periods(views: list[_View]) -> Integers:
    latest = _Best(PERIOD_DEPTH)
    for view in views:
        if _IN_PERIODS in view.groups:
            rows = np.flatnonzero(view.groups[_IN_PERIODS])
            latest.add(view.segment, rows, view.segment.fields[SAID_AT, rows])
    return latest.found


def _with_neighbours(views: list[_View], seeds: Integers) -> list[tuple[_View, Integers, Integers]]:
    """The visible rows near the seeds in their threads, for each view that has any, and the passage before each."""
    seed_numbers, seed_threads = seeds
    numbers, threads, places, rows, visible = _threads_in_order(views, seed_threads)
    if not len(numbers):
        return []
    linked = threads[1:] == threads[:-1]  # Whether each passage and the next are in one thread.
    previous = np.append(0, numbers[:-1] * linked)
    near = np.isin(numbers, _distinct(seed_numbers), assume_unique=True) & (visible == 1)
    for _ in range(REACH):
        near = near | np.append(near[1:] & linked, False) | np.append(False, near[:-1] & linked)
    chosen = np.flatnonzero(near & (visible == 1))
    chosen = chosen[np.lexsort((rows[chosen], places[chosen]))]
    by_view = np.split(chosen, np.flatnonzero(np.diff(places[chosen])) + 1) if len(chosen) else []
    return [(views[places[own[0]]], rows[own], previous[own]) for own in by_view]


def _threads_in_order(views: list[_View], threads: Integers) -> Integers:
    """A column for each passage of these threads: its number, thread, view and row, and 1 if it is visible."""
    keys = _distinct(threads & 0xFFFFFFFF).astype(np.uint32)
    parts = [np.zeros((6, 0), dtype=np.int64)]
    for place, view in enumerate(views):
        if len(rows := view.segment.threads.find_latest(keys)):
            rows = rows[view.segment.flags[rows] != 0]
            numbers, _, own_threads, said_at = view.segment.fields[: SAID_AT + 1, rows]
            parts.append(np.array([numbers, own_threads, np.full(len(rows), place), rows, view.visible[rows], said_at]))
    table = np.concatenate(parts, axis=1)
    numbers, own_threads, *_, said_at = table
    return table[:-1, np.lexsort((numbers, said_at // 10**6, own_threads))]


def _distinct(numbers: Integers) -> Integers:
    # The first call of `np.unique` imports `numpy.ma`, which takes as long as a search.
    return np.array(sorted(set(numbers.tolist())), dtype=np.int64)


def _visible(space: str, segment: Segment, visibility: Visibility) -> Flags:
    """A flag for each row, and for the spare one."""
    flags, said_at = segment.flags, segment.fields[SAID_AT]
    visible: Flags = flags & ACTIVE != 0 if visibility.active_only else flags != 0
    if visibility.types:
        visible &= np.any([flags >> TYPE_SHIFT == TYPES.index(name) for name in visibility.types], axis=0)
    if visibility.since:
        visible[:-1] &= said_at >= to_micros(visibility.since)
    if visibility.until:
        visible[:-1] &= said_at < to_micros(visibility.until)
    if visibility.hidden_session:
        thread = chat_number(space, visibility.hidden_session)
        rows, _ = segment.threads.find(np.array([thread & 0xFFFFFFFF], dtype=np.uint32))
        if len(rows):
            rows = rows[flags[rows] & TURN != 0]
            rows = rows[segment.fields[THREAD, rows] == thread]
            if visibility.hidden_since:
                rows = rows[said_at[rows] >= to_micros(visibility.hidden_since)]
            visible[rows] = False
    return visible
