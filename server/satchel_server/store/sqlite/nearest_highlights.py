"""Finds the highlights that are nearest to a vector, as `SearchIndex.nearest_highlights` describes."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from satchel_server.index.base import Floats, Integers, Wanted
from satchel_server.store.highlights import label_bits
from satchel_server.store.sqlite.segments.loaded import Snapshot
from satchel_server.store.sqlite.segments.nearest import Nearest, Scan
from satchel_server.store.sqlite.segments.segment import HOLDER, MEMORY, Segment


def nearest_highlights(spaces: dict[str, Snapshot], vector: Floats, wanted: Sequence[Wanted]) -> list[list[int]]:
    segments = [segment for space in spaces.values() for segment in space.segments if len(segment.confidence)]
    total = sum(len(segment.confidence) for segment in segments)
    searches = [Nearest[Segment](each.depth, total) for each in wanted]
    for segment in segments:
        scan = Scan(segment.highlight_vectors, vector)
        for each, search in zip(wanted, searches, strict=True):
            among = segment.labels & label_bits(*each.labels) != 0
            search.add(segment, scan, among, partial(_bonus, segment, each.boost))
    return [_best_memories(search, each.depth) for each, search in zip(wanted, searches, strict=True)]


def _bonus(segment: Segment, boost: float, highlights: Integers) -> Floats:
    return boost * segment.confidence[highlights]


def _best_memories(search: Nearest[Segment], depth: int) -> list[int]:
    parts = [
        (segment.fields[MEMORY, segment.highlights[HOLDER, highlights]], scores)
        for segment, highlights, scores in search.scored()
    ]
    if not parts:
        return []
    memories, scores = map(np.concatenate, zip(*parts, strict=True))
    best = np.argpartition(scores, -depth)[-depth:] if len(scores) > depth else slice(None)
    return sorted(set(memories[best].tolist()))
