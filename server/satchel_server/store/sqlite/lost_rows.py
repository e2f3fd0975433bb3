"""Pieces together the rows of `memories` that were destroyed, from the indexes on that table and on its text.

In a small store one page holds every row. The texts lie elsewhere, and so does all that matters about them.
"""

import json
from collections import defaultdict
from typing import Any

from satchel.sqlite_remains import Remains, Row
from satchel_server.store.sql.rows import checksum
from satchel_server.store.sqlite.segments.segment import TYPES


def rebuild(remains: Remains, texts: dict[int, str]) -> list[Row]:
    """A row for each lost one whose text can be told from the others. Its tags and time zone are gone."""
    surviving = {row["number"]: row for row in remains.rows("memories")}
    lost = [entry for entry in remains.rows("memories_by_time") if entry["rowid"] not in surviving]
    if not lost:
        return []
    used = {row["body"] for row in surviving.values()}
    unused = {cell: text for cell, text in sorted(texts.items()) if cell not in used}
    clues = _Clues(remains, surviving)
    lost = sorted((entry for entry in lost if entry["rowid"] in clues.passages), key=lambda entry: entry["rowid"])
    cells = _match_by_checksum(lost, unused, clues)
    for cell in cells.values():
        del unused[cell]
    cells |= _match_by_length([entry for entry in lost if entry["rowid"] not in clues.checksums], unused, clues)
    return [clues.row(entry) | {"body": cells[entry["rowid"]]} for entry in lost if entry["rowid"] in cells]


def _match_by_checksum(lost: list[Row], unused: dict[int, str], clues: "_Clues") -> dict[int, int]:
    """The cell of each memory that has a checksum, which all but episodes do."""
    by_checksum: defaultdict[int | None, list[int]] = defaultdict(list)
    for cell, text in unused.items():
        by_checksum[checksum(text)].append(cell)
    matched = {}
    for entry in lost:
        if cells := by_checksum[clues.checksums.get(entry["rowid"])]:
            matched[entry["rowid"]] = cells.pop(0)
    return matched


def _match_by_length(lost: list[Row], unused: dict[int, str], clues: "_Clues") -> dict[int, int]:
    """The cell of each episode. Its passages give its length, and texts of one length are taken in order.

    Where that order is in doubt, the texts are given up: one person's words must never end up in another's space.
    """
    cells: defaultdict[int, list[int]] = defaultdict(list)
    for cell, text in unused.items():
        cells[len(text.rstrip())].append(cell)
    entries: defaultdict[int, list[Row]] = defaultdict(list)
    for entry in lost:
        entries[max(row["start"] + row["chars"] for row in clues.passages[entry["rowid"]])].append(entry)
    matched: dict[int, int] = {}
    for length, alike in entries.items():
        numbers = [entry["rowid"] for entry in alike]
        # An edit gives a memory a later text and later passages, but no later number.
        in_order = numbers == sorted(numbers, key=lambda number: clues.passages[number][0]["passage"])
        in_one_space = len({(entry["account"], entry["space"]) for entry in alike}) == 1
        if len(numbers) == len(cells[length]) and (in_order or in_one_space):
            matched.update(zip(numbers, cells[length], strict=True))
    return matched


class _Clues:
    """What the other tables and indexes say about each memory, by its number."""

    def __init__(self, remains: Remains, surviving: dict[int, Row]) -> None:
        self.checksums = _column(remains, "memories_by_checksum", "checksum")
        self._labels = _column(remains, "memories_by_label", "label")
        self._pinned = _column(remains, "memories_in_profile", "pinned")
        self._turns = _column(remains, "memories_by_turn", "turn")
        self._first_of_turn = {turn: number for number, turn in sorted(self._turns.items(), reverse=True)}
        self._sources: defaultdict[int, list[str]] = defaultdict(list)
        for citation in remains.rows("citations"):
            self._sources[citation["memory"]].append(citation["source"])
        self.passages: dict[int, list[Row]] = {}
        self._sessions = _column(remains, "memories_by_session", "session")
        self._sessions_by_thread: dict[int, str] = {}  # For a file that is older than that index.
        for passage in remains.rows("passages"):
            self.passages.setdefault(passage["memory"], []).append(passage)
            if passage["memory"] in surviving:
                self._sessions_by_thread[passage["thread"]] = surviving[passage["memory"]]["session"]

    def row(self, entry: Row) -> Row:
        """The row for an entry of the index `memories_by_time`, apart from its text."""
        number = entry["rowid"]
        passage = self.passages[number][0]
        turn = self._turns.get(number)
        sources = self._sources[number]
        role = None
        if turn:
            role = "user" if self._first_of_turn[turn] == number else "assistant"
        kind = "derived" if sources else "api"
        return entry | {
            "number": number,
            "type": TYPES[passage["type"]],
            "status": "active" if passage["active"] else "superseded",
            "pinned": self._pinned.get(number, False),
            "label": self._labels.get(number),
            "utc_offset": 0,
            "kind": "turn" if passage["turn"] else kind,
            "role": role,
            "session": self._sessions.get(number) or self._sessions_by_thread.get(passage["thread"]),
            "turn": turn,
            "checksum": self.checksums.get(number),
            "lists": json.dumps([[], [], [], sources]),
        }


def _column(remains: Remains, index: str, column: str) -> dict[int, Any]:
    return {entry["rowid"]: entry[column] for entry in remains.rows(index)}
