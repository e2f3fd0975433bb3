"""Gathers a query's candidates in SQL, as `SearchIndex.gather` describes.

`OFFSET 0` and subqueries stand where a join would do. They leave the planner one way to run each statement, so a space
that its statistics have never seen is searched like any other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from satchel.visibility import Visibility
from satchel_server.index.base import DEPTH, ESSAY_DEPTH, PERIOD_DEPTH, REACH, SOURCE_DEPTH, Floats, Lookup, Pool
from satchel_server.store.half_floats import WIDENED
from satchel_server.store.postgres import conditions, counts
from satchel_server.store.postgres.conditions import Condition
from satchel_server.store.postgres.database import Connection
from satchel_server.store.postgres.lexemes import endings, lexemes
from satchel_server.store.postgres.nearest import Part, Table, nearest
from satchel_server.store.sql import rows
from satchel_server.store.sql.connection import Row

VECTORS = Table("vectors", key="passage", result="passage")


@dataclass(frozen=True)
class Seeds:
    """The passages that come first in some order, and the counts of a `Pool`."""

    numbers: list[int]
    frequencies: list[int]
    total: int


class Gathering:
    def __init__(self, account: int, visibility: Visibility, lookup: Lookup, vector: Floats | None) -> None:
        self._account = account
        self._visibility = visibility
        self._visible = conditions.visible(account, visibility)
        self._lookup = lookup
        self._groups = _groups(lookup)
        self._vector = vector

    def seeds(self, db: Connection) -> Seeds | None:
        """None if no passage is visible."""
        sizes = counts.visible_passages(db, self._account, self._visibility)
        if not (total := sum(sizes.values())):
            return None
        frequencies, numbers = self._by_words(db, list(sizes), total)
        if self._lookup.periods:
            numbers += self._latest(db, self._groups[2])
        if self._vector is not None:
            for found in nearest(db, VECTORS, self._visible, self._groups, self._vector, size=total):
                numbers += found
        return Seeds(numbers, frequencies, total)

    def pool(self, db: Connection, seeds: Seeds, sources: Sequence[int]) -> Pool | None:
        previous = _widen(db, seeds.numbers, sources)
        if not (described := self._describe(db, list(previous))):
            return None
        numbers, memories, starts, threads, said_at, chars, traits, active, terms, packed = described
        wanted = endings(self._lookup.terms)
        return Pool(
            numbers=np.array(numbers),
            memories=np.array(memories),
            starts=np.array(starts),
            previous=np.array([previous[number] for number in numbers]),
            threads=np.array(threads),
            said_at=np.array(said_at),
            chars=np.array(chars),
            traits=np.array(traits),
            active=np.array(active),
            vectors=_unpack(packed, 0 if self._vector is None else len(self._vector)),
            holds=np.array([[ending in held for ending in wanted] for held in terms], dtype=bool),
            frequencies=np.array(seeds.frequencies, dtype=np.int64),
            total=seeds.total,
        )

    def _by_words(self, db: Connection, spaces: list[str], total: int) -> tuple[list[int], list[int]]:
        """How many passages hold each term, and the first few of each group by the worth of their terms."""
        lookup, groups = self._lookup, self._groups
        if not lookup.terms:
            return [], []
        best = " || ".join(
            f"""ARRAY(SELECT passage FROM scored WHERE {group.condition.sql}
                      ORDER BY score DESC, passage DESC LIMIT {group.depth})"""
            for group in groups
        )
        # The worth is a weight times `rarity`. As a whole number, it sums to the same in any order.
        sql = f"""WITH term AS MATERIALIZED (
                      SELECT place, frequency, passages, essays, times,
                             round(1e9 * weight * ln(1 + (?::float8 - frequency + 0.5) / (frequency + 0.5))) AS worth
                      FROM unnest(?::text[]::tsquery[], ?::float8[]) WITH ORDINALITY AS asked (wanted, weight, place),
                      LATERAL (
                          SELECT count(*)::float8, array_agg(passage), array_agg(essay), array_agg(said_at)
                          FROM (SELECT * FROM passages WHERE terms @@ wanted OFFSET 0) hits WHERE {self._visible.sql}
                      ) holding (frequency, passages, essays, times)
                  ), scored AS MATERIALIZED (
                      SELECT passage, essay, said_at, sum(worth) AS score FROM (
                          SELECT unnest(passages) AS passage, unnest(essays) AS essay, unnest(times) AS said_at, worth
                          FROM term
                      ) hits GROUP BY passage, essay, said_at
                  )
                  SELECT ARRAY(SELECT frequency::bigint FROM term ORDER BY place), {best}"""
        forms = zip(*(lexemes(self._account, space, lookup.terms) for space in spaces), strict=True)
        asked = ([" | ".join(each) for each in forms], lookup.weights.tolist())
        bounds = [bound for group in groups for bound in group.condition.parameters]
        ((frequencies, numbers),) = db.run(sql, float(total), *asked, *self._visible.parameters, *bounds)
        return frequencies, numbers

    def _latest(self, db: Connection, group: Part) -> list[int]:
        among = self._visible & group.condition
        sql = f"SELECT passage FROM passages WHERE {among.sql} ORDER BY said_at + 0 DESC LIMIT {group.depth}"
        return [number for (number,) in db.run(sql, *among.parameters)]

    def _describe(self, db: Connection, numbers: list[int]) -> list[Row]:
        stored = "(SELECT halfvec_send(vector) FROM vectors WHERE passage = found.passage)"
        vector = "NULL" if self._vector is None else stored
        sql = f"""SELECT passage, memory, start, thread, said_at, chars, traits, active, tsvectorsend(terms), {vector}
                  FROM (SELECT * FROM passages WHERE passage IN ? ORDER BY passage OFFSET 0) found
                  WHERE {self._visible.sql}"""
        return list(zip(*db.run(sql, numbers, *self._visible.parameters), strict=True))


def _groups(lookup: Lookup) -> list[Part]:
    groups = [Part(Condition("NOT essay"), DEPTH), Part(Condition("essay"), ESSAY_DEPTH)]
    if lookup.periods:
        within = " OR ".join("said_at >= ? AND said_at < ?" for _ in lookup.periods)
        bounds = tuple(bound for span in rows.spans_of(lookup.periods) for bound in span)
        groups.append(Part(Condition(f"NOT essay AND ({within})", bounds), PERIOD_DEPTH))
    return groups


def _widen(db: Connection, seeds: list[int], sources: Sequence[int]) -> dict[int, int]:
    """The seeds, the sources' passages and their neighbours, visible or not, each with the passage before it."""
    side = """ARRAY(
        SELECT passage FROM passages WHERE thread = seed.thread AND (second, passage) {} (seed.second, seed.passage)
        ORDER BY second {order}, passage {order} LIMIT {}
    )"""
    before, after = side.format("<", REACH + 1, order="DESC"), side.format(">", REACH, order="ASC")
    sourced = f"ARRAY(SELECT passage FROM passages WHERE memory IN ? ORDER BY passage + 0 DESC LIMIT {SOURCE_DEPTH})"
    sql = f"SELECT {before}, passage, {after} FROM passages seed WHERE passage = ANY(?::bigint[] || {sourced})"
    previous: dict[int, int] = {}
    for earlier, seed, later in db.run(sql, seeds, list(sources)):
        # `earlier` is nearest first. Its farthest, or 0 at the start of a thread, is only somebody's predecessor.
        run = [*reversed([*earlier, 0][: REACH + 1]), seed, *later]
        previous.update(zip(run[1:], run, strict=False))
    return previous


def _unpack(packed: tuple[bytes | None, ...], dimension: int) -> Floats:
    """pgvector sends two 16-bit words of header, and then 16-bit floats."""
    absent = bytes(2 * (2 + dimension))
    joined = b"".join(vector or absent for vector in packed)
    return WIDENED.take(np.frombuffer(joined, dtype=">u2").reshape(len(packed), -1)[:, 2:])
