"""The search index in PostgreSQL. Nothing of it is held in a replica's memory."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from satchel.models import Memory
from satchel.visibility import Visibility
from satchel_server.index.base import Excerpt, Floats, Lookup, Pool, SearchIndex, Sources, VectorModel, Wanted
from satchel_server.index.passages import Passage, Trait, thread
from satchel_server.store.postgres import highlight_vectors
from satchel_server.store.postgres.conditions import thread_number
from satchel_server.store.postgres.database import Connection, Database
from satchel_server.store.postgres.gathering import Gathering
from satchel_server.store.postgres.lexemes import lexemes
from satchel_server.store.postgres.vectors import adopt, lease, save
from satchel_server.store.sql import rows, vector_model

TABLES = (
    # `turn_of` is the session of a captured turn. `second` is `said_at` rounded down, which orders a thread.
    """CREATE TABLE passages (
        passage BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, memory BIGINT NOT NULL, account BIGINT NOT NULL,
        thread BIGINT NOT NULL, said_at BIGINT NOT NULL, second BIGINT NOT NULL, traits BIGINT NOT NULL,
        start INTEGER NOT NULL, chars INTEGER NOT NULL, essay BOOLEAN NOT NULL, active BOOLEAN NOT NULL,
        space TEXT COLLATE "C" NOT NULL, type TEXT NOT NULL, turn_of TEXT, terms TSVECTOR NOT NULL
    )""",
    "CREATE INDEX passages_by_memory ON passages (memory)",
    "CREATE INDEX passages_by_space ON passages (account, space, essay, said_at) INCLUDE (active, type, turn_of)",
    "CREATE INDEX passages_by_thread ON passages (thread, second, passage)",
    # With a pending list, every search would read every account's latest writes.
    "CREATE INDEX passages_by_term ON passages USING gin (terms) WITH (fastupdate = off)",
)

_SOURCE_FINDERS = ThreadPoolExecutor(32, "satchel-sources")


class PostgresIndex(SearchIndex):
    poll_seconds = 5

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, db: Connection, account: int, number: int, memory: Memory, cuts: list[Passage]) -> None:
        session, said_at = thread(memory), rows.to_micros(memory.said_at)
        sql = f"""WITH added AS (
                      INSERT INTO passages (
                          memory, account, space, type, active, turn_of, thread, said_at, second,
                          start, chars, traits, essay, terms
                      )
                      SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, start, chars, traits, traits & {Trait.ESSAY.value} <> 0,
                             array_to_tsvector(string_to_array(terms, ' '))
                      FROM unnest(?::int[], ?::int[], ?::bigint[], ?::text[]) AS cut (start, chars, traits, terms)
                      ORDER BY start
                      RETURNING passage, account
                  )
                  INSERT INTO unembedded TABLE added"""
        db.run(
            sql,
            *(number, account, memory.space, memory.type, memory.status == "active"),
            session if memory.origin.kind == "turn" else None,
            thread_number(account, memory.space, session) if session else -number,
            *(said_at, said_at // 10**6),
            [cut.start for cut in cuts],
            [cut.stop - cut.start for cut in cuts],
            [int(cut.traits) for cut in cuts],
            [" ".join(lexemes(account, memory.space, cut.terms)) for cut in cuts],
        )

    def change_status(self, db: Connection, account: int, number: int, memory: Memory) -> None:
        active = memory.status == "active"
        changed = db.run("UPDATE passages SET active = ? WHERE memory = ? RETURNING passage", active, number)
        db.run("UPDATE vectors SET active = ? WHERE passage IN ?", active, [passage for (passage,) in changed])

    def change_highlights(self, db: Connection, account: int, number: int, space: str) -> None:
        highlight_vectors.add(db, account, space, number)

    def remove(self, db: Connection, account: int, number: int, memory: Memory) -> None:
        db.run("DELETE FROM passages WHERE memory = ?", number)

    def is_current(self, db: Connection, account: int, number: int, memory: Memory, cuts: list[Passage]) -> bool:
        sql = "SELECT start, chars, traits, tsvector_to_array(terms) FROM passages WHERE memory = ? ORDER BY start"
        return db.run(sql, number) == [
            (cut.start, cut.stop - cut.start, cut.traits, sorted(set(lexemes(account, memory.space, cut.terms))))
            for cut in cuts
        ]

    def gather(
        self, account: int, visibility: Visibility, lookup: Lookup, vector: Floats | None, sources: Sources = tuple
    ) -> Pool | None:
        gathering = Gathering(account, visibility, lookup, vector)
        # Highlights take as long to scan as passages, so a second connection does that meanwhile. This thread holds
        # none while it waits, or enough searches at once would each wait for another's.
        promising = _SOURCE_FINDERS.submit(sources)
        with self._database.snapshot() as db:
            seeds = gathering.seeds(db)
        memories = promising.result()
        if seeds is None:
            return None
        with self._database.read() as db:
            return gathering.pool(db, seeds, memories)

    def nearest_highlights(
        self, account: int, spaces: Sequence[str], vector: Floats, wanted: Sequence[Wanted]
    ) -> list[list[int]]:
        with self._database.read() as db:
            return highlight_vectors.nearest_memories(db, account, spaces, vector, wanted)

    def excerpts(self, numbers: Sequence[int]) -> dict[int, Excerpt]:
        sql = f"""SELECT passage, start, chars, whole.* FROM passages,
                  LATERAL (SELECT {rows.FIELDS}, body FROM memories WHERE number = memory OFFSET 0) whole
                  WHERE passage IN ?"""
        with self._database.read() as db:
            found = db.run(sql, list(numbers))
        return {number: Excerpt(rows.to_memory(row), start, start + chars) for number, start, chars, *row in found}

    def unembedded(self, limit: int) -> dict[int, str]:
        with self._database.read() as db:
            return lease(db, limit)

    def save_vectors(self, numbers: Sequence[int], vectors: Floats, made_by: VectorModel | None = None) -> None:
        with self._database.write() as db:
            save(db, numbers, vectors, made_by)

    def backlog(self, account: int) -> int:
        with self._database.read() as db:
            return int(db.run("SELECT count(*) FROM unembedded WHERE account = ?", account)[0][0])

    def unembedded_total(self) -> int:
        with self._database.read() as db:
            return int(db.run("SELECT count(*) FROM unembedded")[0][0])

    def model(self) -> VectorModel | None:
        with self._database.read() as db:
            return vector_model.read(db)

    def adopt(self, model: VectorModel) -> None:
        with self._database.write() as db:
            adopt(db, model)
