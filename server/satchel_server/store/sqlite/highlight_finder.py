"""Reads a request's highlights from the segments. In the database, each would cost several pages from anywhere."""

from collections.abc import Collection, Iterable

import numpy as np

from satchel_server.index.base import Integers, concatenated_ranges
from satchel_server.index.passages import chat_number
from satchel_server.store.highlight_finder import MOST_AMENDMENTS, HighlightFinder
from satchel_server.store.highlight_set import Column, HighlightSet
from satchel_server.store.sqlite.database import Database
from satchel_server.store.sqlite.segments.loaded import LoadedSpaces, Snapshot
from satchel_server.store.sqlite.segments.segment import CHAT, HOLDER, MEMORY, NUMBER, Segment, chat_keys


class SqliteHighlightFinder(HighlightFinder):
    def __init__(self, database: Database, loaded: LoadedSpaces) -> None:
        super().__init__(database)
        self._loaded = loaded

    def around(
        self,
        account: int,
        spaces: Collection[str],
        memories: Iterable[int],
        *,
        sessions: Collection[str] = (),
        model: tuple[str, int] = ("", 0),
    ) -> HighlightSet:
        wanted, dimension = set(memories), model[1]
        numbers, records = [np.zeros(0, dtype=np.int64)], [np.zeros((0, len(Column)), dtype=np.int64)]
        confidence, vectors = [np.zeros(0, dtype=np.float32)], [np.zeros((0, dimension), dtype=np.float32)]
        names: list[str] = []
        for space, snapshot in self._loaded.of(account, list(spaces)).items() if wanted or sessions else ():
            chats = np.array([chat_number(space, session) for session in sessions], dtype=np.int64)
            has_vectors = snapshot.model is not None and (snapshot.model.name, snapshot.model.dimension) == model
            for segment, rows in _related(snapshot, wanted | set(chat_keys(chats).tolist())):
                own = _highlights_of(segment, rows)
                numbers.append(segment.highlights[NUMBER, own])
                records.append(segment.records[own])
                confidence.append(segment.confidence[own])
                if has_vectors:
                    vectors.append(segment.highlight_vectors.floats(own, dimension))
                else:
                    vectors.append(np.zeros((len(own), dimension), dtype=np.float32))
                names += [space] * len(own)
        order = np.concatenate(numbers).argsort()
        return HighlightSet(
            np.concatenate(records)[order],
            np.concatenate(confidence)[order],
            [names[place] for place in order.tolist()],
            np.concatenate(vectors)[order],
        )


def _related(snapshot: Snapshot, keys: set[int]) -> list[tuple[Segment, Integers]]:
    """The rows that `Segment.related` has under these keys, and under those rows' own memories and chats."""
    segments = snapshot.segments
    found: list[set[int]] = [set() for _ in segments]
    new = keys
    while new:  # What amends may have been amended in turn.
        wanted = np.array(sorted(new), dtype=np.uint32)
        reached: set[int] = set()
        for segment, own in zip(segments, found, strict=True):
            if len(rows := segment.related.find_latest(wanted, MOST_AMENDMENTS)):
                rows = rows[segment.flags[rows] != 0]
                own.update(rows.tolist())
                reached.update(segment.fields[MEMORY, rows].tolist(), chat_keys(segment.fields[CHAT, rows]).tolist())
        new = reached - keys
        keys = keys | new
    return [(segment, np.array(sorted(own))) for segment, own in zip(segments, found, strict=True) if own]


def _highlights_of(segment: Segment, rows: Integers) -> Integers:
    holders = segment.highlights[HOLDER]
    found = concatenated_ranges(holders.searchsorted(rows), holders.searchsorted(rows, side="right"))
    present: Integers = found[segment.labels[found] != 0]
    return present
