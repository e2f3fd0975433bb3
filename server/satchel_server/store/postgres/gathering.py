"""Gathers a query's candidates in SQL, as `SearchIndex.gather` describes.

`OFFSET 0` and subqueries stand where a join would do. They leave the planner one way to run each statement, so a space
that its statistics have never seen is searched like any other.
"""

from dataclasses import dataclass

import numpy as np
from pgvector import HalfVector

from satchel.visibility import Visibility
from satchel_server.index.base import (
    DEPTH,
    ESSAY_DEPTH,
    PERIOD_DEPTH,
    REACH,
    SOURCE_DEPTH,
    Floats,
    Integers,
    Lookup,
    Pool,
    rarity,
)
from satchel_server.store.postgres.database import Connection
from satchel_server.store.postgres.lexemes import lexemes
from satchel_server.store.sql import rows
from satchel_server.store.sql.connection import Row

# Up to this many passages, comparing the query with each is exact, and about as quick as a thorough walk of the graph.
EXACT_UP_TO = 50_000
# A walk meets passages only roughly in order, so it goes on until it has several times as many as are wanted.
WALKED = 150


@dataclass(frozen=True)
class Group:
    """The visible passages that meet `condition`, of which each order takes the first `depth`."""

    condition: str
    parameters: tuple[int, ...]
    depth: int


class Gathering:
    def __init__(self, db: Connection, account: int, visibility: Visibility) -> None:
        self._db = db
        self._account = account
        self._visible, self._filter = _condition(account, visibility)

    def pool(self, lookup: Lookup, vector: Floats | None) -> Pool | None:
        groups = groups_of(lookup)
        spaces, sizes = self.count(groups)
        if not (total := int(sizes[:2].sum())):
            return None
        holding, hits = self._holding(spaces, lookup.terms, groups)
        frequencies = np.array([len(numbers) for numbers in holding], dtype=np.int64)
        seeds = _best_by_words(hits, (lookup.weights * rarity(frequencies, total)).repeat(frequencies), groups)
        if lookup.periods:
            seeds += self._first(groups[2], "passages", "said_at + 0 DESC")
        if vector is not None:
            seeds += self.nearest(groups, sizes, vector)
        if lookup.sources:
            sql = f"SELECT passage FROM passages WHERE memory IN ? ORDER BY passage + 0 DESC LIMIT {SOURCE_DEPTH}"
            seeds += [number for (number,) in self._db.run(sql, list(lookup.sources))]
        if not (previous := self._widen(seeds)):
            return None
        if not (described := self._describe(list(previous), vector is not None)):
            return None
        numbers, memories, starts, threads, said_at, chars, traits, active, packed = described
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
            vectors=_unpack(packed, 0 if vector is None else len(vector)),
            holds=np.array([np.isin(numbers, held) for held in holding], dtype=bool).reshape(-1, len(numbers)).T,
            frequencies=frequencies,
            total=total,
        )

    def nearest(self, groups: list[Group], sizes: Integers, vector: Floats) -> list[int]:
        return [n for group, size in zip(groups, sizes, strict=True) for n in self._nearest(group, size, vector)]

    def _nearest(self, group: Group, size: int, vector: Floats) -> list[int]:
        if size > EXACT_UP_TO:
            # The filter is outside the subquery, so that only the graph can serve it.
            walk = "(SELECT *, vector <#> ? AS distance FROM vectors ORDER BY distance OFFSET 0) walk"
            sql = f"SELECT distance, passage FROM {walk} WHERE {self._visible} AND {group.condition} LIMIT {WALKED}"
            found = self._db.run(sql, HalfVector(vector), *self._filter, *group.parameters)
            # The walk gives up after 20,000 rows, which other spaces' passages may use up.
            if len(found) == WALKED:
                return [number for _, number in sorted(found)[: group.depth]]
        return self._first(group, "vectors", "(vector <#> ?) + 0", HalfVector(vector)) if size else []

    def _first(self, group: Group, table: str, order: str, *parameters: object) -> list[int]:
        sql = f"SELECT passage FROM {table} WHERE {self._visible} AND {group.condition}"
        sql += f" ORDER BY {order} LIMIT {group.depth}"
        return [number for (number,) in self._db.run(sql, *self._filter, *group.parameters, *parameters)]

    def count(self, groups: list[Group]) -> tuple[list[str], Integers]:
        """The spaces that have visible passages, and the size of each group."""
        counts = ", ".join(f"count(*) FILTER (WHERE {group.condition})" for group in groups)
        sql = f"SELECT space, {counts} FROM passages WHERE {self._visible} GROUP BY space"
        found = self._db.run(sql, *_parameters(groups), *self._filter)
        sizes = np.array([row[1:] for row in found], dtype=np.int64).reshape(-1, len(groups))
        return [row[0] for row in found], sizes.sum(axis=0)

    def _holding(self, spaces: list[str], terms: list[str], groups: list[Group]) -> tuple[list[Integers], Integers]:
        """For each term the passages that hold it; and all of those end to end, beside a bit for each group."""
        bits = " + ".join(f"({group.condition})::int * {1 << n}" for n, group in enumerate(groups))
        sql = f"""SELECT (
                      SELECT string_agg(int8send(passage) || int8send({bits}), '')
                      FROM (SELECT * FROM passages WHERE terms @@ wanted OFFSET 0) hits WHERE {self._visible}
                  )
                  FROM unnest(?::text[]::tsquery[]) WITH ORDINALITY AS term (wanted, place) ORDER BY place"""
        wanted = [" | ".join(forms) for forms in zip(*(lexemes(self._account, s, terms) for s in spaces), strict=True)]
        packed = [hits or b"" for (hits,) in self._db.run(sql, *_parameters(groups), *self._filter, wanted)]
        return [_pairs(hits)[:, 0] for hits in packed], _pairs(b"".join(packed))

    def _widen(self, seeds: list[int]) -> dict[int, int]:
        """The seeds and their neighbours, visible or not, each with the passage before it."""
        side = """ARRAY(
            SELECT passage FROM passages WHERE thread = seed.thread AND (second, passage) {} (seed.second, seed.passage)
            ORDER BY second {order}, passage {order} LIMIT {}
        )"""
        before, after = side.format("<", REACH + 1, order="DESC"), side.format(">", REACH, order="ASC")
        sql = f"SELECT {before}, passage, {after} FROM passages seed WHERE passage IN ?"
        previous: dict[int, int] = {}
        for earlier, seed, later in self._db.run(sql, sorted(set(seeds))):
            run = [*[*earlier, 0][REACH::-1], seed, *later]
            previous.update(zip(run[1:], run, strict=False))
        return previous

    def _describe(self, numbers: list[int], with_vectors: bool) -> list[Row]:
        vector = "(SELECT halfvec_send(vector) FROM vectors WHERE passage = found.passage)" if with_vectors else "NULL"
        sql = f"""SELECT passage, memory, start, thread, said_at, chars, traits, active, {vector}
                  FROM (SELECT * FROM passages WHERE passage IN ? OFFSET 0) found
                  WHERE {self._visible} ORDER BY passage"""
        return list(zip(*self._db.run(sql, numbers, *self._filter), strict=True))


def _condition(account: int, visibility: Visibility) -> tuple[str, list[object]]:
    narrowing, values = rows.narrowing(visibility)
    sql, parameters = f"account = ? AND space IN ? {narrowing}", [account, visibility.spaces, *values]
    if visibility.active_only:
        sql += " AND active"
    if visibility.hidden_session and visibility.hidden_since:
        sql += " AND (turn_of IS DISTINCT FROM ? OR said_at < ?)"
        parameters += [visibility.hidden_session, rows.to_micros(visibility.hidden_since)]
    elif visibility.hidden_session:
        sql += " AND turn_of IS DISTINCT FROM ?"
        parameters.append(visibility.hidden_session)
    return sql, parameters


def groups_of(lookup: Lookup) -> list[Group]:
    """The first two divide the passages between them."""
    groups = [Group("NOT essay", (), DEPTH), Group("essay", (), ESSAY_DEPTH)]
    if lookup.periods:
        within = " OR ".join("said_at >= ? AND said_at < ?" for _ in lookup.periods)
        bounds = tuple(rows.to_micros(bound) for period in lookup.periods for bound in (period.start, period.end))
        groups.append(Group(f"NOT essay AND ({within})", bounds, PERIOD_DEPTH))
    return groups


def _parameters(groups: list[Group]) -> list[int]:
    return [parameter for group in groups for parameter in group.parameters]


def _best_by_words(hits: Integers, worth: Floats, groups: list[Group]) -> list[int]:
    numbers, first, places = np.unique(hits[:, 0], return_index=True, return_inverse=True)
    order = np.lexsort((numbers, np.bincount(places, worth).round(9)))[::-1]
    numbers, bits = numbers[order], hits[first[order], 1]
    return [int(n) for bit, group in enumerate(groups) for n in numbers[bits >> bit & 1 == 1][: group.depth]]


def _pairs(packed: bytes) -> Integers:
    return np.frombuffer(packed, dtype=">i8").astype(np.int64).reshape(-1, 2)


def _unpack(packed: tuple[bytes | None, ...], dimension: int) -> Floats:
    """pgvector sends two 16-bit words of header, and then 16-bit floats."""
    absent = bytes(2 * (2 + dimension))
    joined = b"".join(vector or absent for vector in packed)
    return np.frombuffer(joined, dtype=">f2").reshape(len(packed), -1)[:, 2:].astype(np.float32)
