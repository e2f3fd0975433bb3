"""What language models made of stretches of chats. It was paid for, so it outlives every rebuilding of the index.

A reading begins as a lease, with the layout of its request, and the reply turns it into marks. Its sources are the
messages that the model was shown.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from pydantic import ConfigDict, TypeAdapter

from satchel.distilling import Mark
from satchel.models import Memory
from satchel_server.store.sql import rows
from satchel_server.store.sql.connection import Connection, Database

_MARKS = TypeAdapter(list[Mark], config=ConfigDict(defer_build=True))
_OF_MESSAGES = "SELECT reading FROM reading_sources WHERE account = ? AND space = ? AND id IN ?"


def tables(*, serial: str, name: str, erasable: str) -> tuple[str, ...]:
    return (
        # A lease has a `layout`, which holds no text, and lasts `until` so many seconds after 1970.
        f"""CREATE TABLE readings (
            number {serial}, account BIGINT NOT NULL, space {name} NOT NULL, reader {name} NOT NULL,
            lease {name} UNIQUE, until DOUBLE PRECISION, layout TEXT, marks {erasable}
        )""",
        "CREATE INDEX readings_by_space ON readings (account, space, number)",
        # A source that is not `in_stretch` was shown only as an open highlight.
        f"""CREATE TABLE reading_sources (
            reading BIGINT, id {name}, account BIGINT NOT NULL, space {name} NOT NULL, in_stretch BOOLEAN NOT NULL,
            PRIMARY KEY (reading, id)
        )""",
        "CREATE INDEX reading_sources_by_id ON reading_sources (account, space, id)",
    )


@dataclass(frozen=True)
class Lease:
    number: int
    space: str
    reader: str
    layout: str


@dataclass(frozen=True)
class Stored:
    """An answered reading."""

    number: int
    marks: list[Mark]
    in_stretch: list[str]
    drawn_on: list[str]


@dataclass(frozen=True)
class Candidate:
    """An earlier highlight that a stretch might replace or close."""

    source: str
    start: int
    text: str
    kind: str
    said_at: int
    vector: bytes = b""


class AccountReadings:
    """The readings of one account, over one connection."""

    def __init__(self, db: Connection, account: int) -> None:
        self._db = db
        self._account = account

    def messages(self, space: str, ids: Collection[str]) -> dict[int, Memory]:
        """Those of these memories that exist, by their numbers."""
        clauses = f"account = ? AND id IN ? AND {rows.ONLY_IN_SPACES}"
        return rows.numbered(self._db, clauses, self._account, list(ids), [space])

    def already_read(self, space: str, ids: Collection[str]) -> set[str]:
        sql = """SELECT id FROM reading_sources WHERE account = ? AND space = ? AND id IN ? AND in_stretch
                 AND (SELECT lease FROM readings WHERE number = reading) IS NULL"""
        return {memory_id for (memory_id,) in self._db.run(sql, self._account, space, list(ids))}

    def free(self, space: str, ids: Collection[str], reader: str, now: float) -> bool:
        """End the leases on these messages, unless another reader's still holds. Returns whether they are free."""
        sql = f"""SELECT number, reader, until FROM readings
                  WHERE number IN ({_OF_MESSAGES} AND in_stretch) AND lease IS NOT NULL"""
        leases = self._db.run(sql, self._account, space, list(ids))
        if any(holder != reader and until > now for _, holder, until in leases):
            return False
        for number, *_ in leases:
            self.drop(number)
        return True

    def lease(self, space: str, reader: str, lease: str, until: float, layout: str) -> int:
        sql = "INSERT INTO readings (account, space, reader, lease, until, layout) VALUES (?, ?, ?, ?, ?, ?)"
        return int(self._db.run(f"{sql} RETURNING number", self._account, space, reader, lease, until, layout)[0][0])

    def leased(self, lease: str) -> Lease | None:
        sql = "SELECT number, space, reader, layout FROM readings WHERE lease = ? AND account + 0 = ?"
        return next((Lease(*row) for row in self._db.run(sql, lease, self._account)), None)

    def add(self, space: str, reader: str, marks: Sequence[Mark]) -> int:
        sql = "INSERT INTO readings (account, space, reader, marks) VALUES (?, ?, ?, ?) RETURNING number"
        return int(self._db.run(sql, self._account, space, reader, self._keep(marks))[0][0])

    def cite(self, number: int, space: str, in_stretch: Collection[str], drawn_on: Collection[str]) -> None:
        sources = dict.fromkeys(drawn_on, False) | dict.fromkeys(in_stretch, True)
        values = [(number, memory_id, self._account, space, inside) for memory_id, inside in sources.items()]
        self._db.run_each("INSERT INTO reading_sources VALUES (?, ?, ?, ?, ?)", values)

    def drop(self, number: int) -> None:
        self._db.run("DELETE FROM reading_sources WHERE reading = ?", number)
        for (marks,) in self._db.run("DELETE FROM readings WHERE number = ? RETURNING marks", number):
            if marks is not None:
                self._db.wipe(marks)

    def withdraw(self, space: str, ids: Collection[str]) -> set[str]:
        """Erase what was made from forgotten, edited or archived messages. Returns the others whose marks changed.

        Those keep their marks, but lose the model's words, which may have come from any message of the stretch.
        """
        changed: set[str] = set()
        sql = f"SELECT number, marks, {self._db.kept('marks')} FROM readings WHERE number IN ({_OF_MESSAGES})"
        for number, value, content in self._db.run(sql, self._account, space, list(ids)):
            self._db.run("DELETE FROM reading_sources WHERE reading = ? AND id IN ?", number, list(ids))
            has_more = self._db.run("SELECT 1 FROM reading_sources WHERE reading = ? AND in_stretch LIMIT 1", number)
            if value is None or not has_more:
                self.drop(number)
                continue
            before = [mark for mark in _MARKS.validate_json(content) if mark.source not in ids]
            after = [without_words(mark, ids) for mark in before]
            changed.update(old.source for old, new in zip(before, after, strict=True) if old != new)
            self._db.wipe(value)
            self._db.run("UPDATE readings SET marks = ? WHERE number = ?", self._keep(after), number)
        return changed

    def marks_of(self, space: str, ids: Collection[str]) -> list[Mark]:
        clauses = f"number IN ({_OF_MESSAGES} AND in_stretch)"
        found = self._marks(clauses, self._account, space, list(ids))
        return [mark for marks in found.values() for mark in marks if mark.source in ids]

    def marks_still_to_index(self, space: str, reader: str, readings: int) -> list[Mark]:
        """Of the reader's latest readings, the marks in messages that wait to be marked again."""
        clauses = f"account = ? AND space = ? AND reader = ? ORDER BY number DESC LIMIT {readings}"
        marks = [mark for marks in self._marks(clauses, self._account, space, reader).values() for mark in marks]
        sql = f"""SELECT id FROM memories WHERE account = ? AND id IN ? AND {rows.ONLY_IN_SPACES}
                  AND EXISTS (SELECT 1 FROM unmarked WHERE memory = memories.number)"""
        waiting = self._db.run(sql, self._account, [mark.source for mark in marks], [space])
        return [mark for mark in marks if (mark.source,) in waiting]

    def page(self, space: str, after: int, limit: int) -> list[Stored]:
        clauses = f"account = ? AND space = ? AND number > ? ORDER BY number LIMIT {limit}"
        marks = self._marks(clauses, self._account, space, after)
        found = {number: Stored(number, each, [], []) for number, each in marks.items()}
        sql = "SELECT reading, id, in_stretch FROM reading_sources WHERE reading IN ? ORDER BY id"
        for number, memory_id, in_stretch in self._db.run(sql, list(found)):
            (found[number].in_stretch if in_stretch else found[number].drawn_on).append(memory_id)
        return list(found.values())

    def open_highlights(self, space: str, reader: str, readings: int, least_confidence: float) -> list[Candidate]:
        """The highlights that nothing has replaced, in the latest stretches that `reader` was shown."""
        db = self._db
        sql = f"""SELECT number FROM readings WHERE account = ? AND space = ? AND reader = ? AND lease IS NULL
                  ORDER BY number DESC LIMIT {readings}"""
        numbers = [number for (number,) in db.run(sql, self._account, space, reader)]
        sql = f"""SELECT memories.id, h.start, substr({db.TEXT}, h.start + 1, h.chars), h.kind, h.said_at,
                         {db.kept("h.vector")}
                  FROM reading_sources AS s CROSS JOIN memories CROSS JOIN highlights AS h
                  WHERE s.reading IN ? AND s.in_stretch
                  AND memories.account = s.account AND memories.id = s.id AND memories.space = s.space
                  AND h.memory = memories.number AND h.kind IS NOT NULL AND NOT h.cue AND h.confidence >= ?
                  AND NOT EXISTS (
                      SELECT 1 FROM highlights WHERE replaces_memory = h.memory AND replaces_start = h.start
                  )"""
        return [Candidate(*row) for row in db.run(sql, numbers, least_confidence)]

    def vectors_in(self, numbers: Collection[int]) -> list[bytes]:
        """The vectors of the sentences that are highlighted in these memories."""
        sql = f"SELECT {self._db.kept('vector')} FROM highlights WHERE memory IN ? AND NOT cue"
        return [vector for (vector,) in self._db.run(sql, list(numbers)) if vector]

    def _marks(self, clauses: str, *parameters: object) -> dict[int, list[Mark]]:
        sql = f"SELECT number, {self._db.kept('marks')} FROM readings WHERE lease IS NULL AND {clauses}"
        return {number: _MARKS.validate_json(content) for number, content in self._db.run(sql, *parameters)}

    def _keep(self, marks: Sequence[Mark]) -> object:
        return self._db.keep(_MARKS.dump_json(list(marks), exclude_defaults=True))


class ReadingStore:
    """Reading outside a transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    @contextmanager
    def of(self, account: int) -> Iterator[AccountReadings]:
        with self._database.read() as db:
            yield AccountReadings(db, account)


def parse_marks(content: bytes) -> list[Mark]:
    return _MARKS.validate_json(content)


def without_words(mark: Mark, gone: Collection[str]) -> Mark:
    """`mark` with none of the model's own words, and replacing nothing in the messages that are `gone`."""
    replaces = [sentence for sentence in mark.replaces if sentence.source not in gone]
    return mark.model_copy(update={"about": "", "cues": [], "replaces": replaces})
