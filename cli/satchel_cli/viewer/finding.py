"""The list of memories, and searching it: by meaning, by parts of words, and among the pins."""

from contextlib import suppress
from typing import Annotated

from pydantic import Field

from satchel import Capability, Match, Memory, SatchelError
from satchel.models import MAX_BATCH, MAX_QUERY, MAX_SPACES, Filter, Listing, MemoryType
from satchel.text import keywords
from satchel.word_parts import holds_all, parts_of
from satchel_cli.viewer.editing import Editing
from satchel_cli.viewer.showing import SECONDS, Json, all_shown, without_repeats
from satchel_cli.viewer.spaces import Scope, Spaces
from satchel_cli.viewer.wording import problem
from satchel_hermes.memory import Deadline, HomeMemory, Listed
from satchel_hermes.screen.screening import screened_query

_PAGE = 50
_MOST_PARTS = 3  # A longer query is a question, whose words need not all stand in the answer.
_ENOUGH_HITS = 10
_FROM_THE_TOP = "top"  # A cursor: the ranked matches have been shown, and nothing has been scanned yet.


class MemoriesWanted(Scope):
    query: Annotated[str, Field(max_length=MAX_QUERY)] = ""
    type: MemoryType | None = None
    pinned: bool = False
    cursor: str | None = None


class MemoriesView:
    def __init__(self, memory: HomeMemory, spaces: Spaces, editing: Editing) -> None:
        self._memory = memory
        self._spaces = spaces
        self._editing = editing

    def find(self, wanted: MemoriesWanted) -> Json:
        deadline = Deadline(SECONDS)
        spaces = self._spaces.of(wanted, deadline)
        query = wanted.query.strip()
        among = Filter(types=[wanted.type] if wanted.type else [], since=wanted.since, until=wanted.until)
        try:
            if wanted.pinned:
                result = self._pins(query, among, spaces, deadline)
            elif query:
                result = self._search(query, among, spaces, wanted.cursor, deadline)
            else:
                fields = dict(among) | {"spaces": spaces}
                result = self._memory.list(deadline, cursor=wanted.cursor, page_size=_PAGE, **fields)
        except SatchelError as error:
            unsent = self._memory.reader.queued(spaces).memories.values()
            result = Listed([each for each in unsent if _is_wanted(each, wanted, among)], error=error)
        memories = result.memories
        if result.error and not wanted.cursor:
            memories = [*(each for each in self._editing.queued(spaces) if _is_wanted(each, wanted, among)), *memories]
        memories = without_repeats(memories)
        wholes = all_shown(self._memory, [self._whole(each, deadline) for each in memories], query)
        for whole, found in zip(wholes, memories, strict=True):
            if whole["text"] != found.text:
                whole["passage_at"] = max(0, whole["text"].find(found.text.partition(" … ")[0]))
        return {"memories": wholes, "cursor": result.next_cursor, "problem": problem(self._memory, result.error)}

    def _search(self, query: str, among: Filter, spaces: list[str], cursor: str | None, deadline: Deadline) -> Listed:
        """First what holds the typed words, then the rest of the best matches. Later pages go on back in time."""
        parts = self._parts_to_scan(query, spaces)
        if cursor:
            return self._scan(parts, among, spaces, None if cursor == _FROM_THE_TOP else cursor, deadline)
        found = self._memory.search(query, deadline, limit=_PAGE, **dict(among) | {"spaces": spaces})
        if found.error or not parts:
            return Listed(list(found.matches), error=found.error)
        hits = [match for match in found.matches if holds_all(match.text, parts)]
        if len(hits) >= _ENOUGH_HITS:
            return Listed(list(found.matches), _FROM_THE_TOP)
        scanned = self._scan(parts, among, spaces, None, deadline)
        # Half a word has no meaning, so what merely resembles it is noise.
        has_whole_words = any(keywords(query) <= keywords(match.text) for match in found.matches)
        alike = found.matches if has_whole_words or not scanned.memories else []
        return Listed([*hits, *scanned.memories, *alike], scanned.next_cursor)

    def _parts_to_scan(self, query: str, spaces: list[str]) -> list[str]:
        config = self._memory.config()
        parts = parts_of(screened_query(query, config))
        can_scan = config.can(Capability.LIST) and len(spaces) <= MAX_SPACES
        return parts if can_scan and len(parts) <= _MOST_PARTS else []

    def _scan(
        self, parts: list[str], among: Filter, spaces: list[str], cursor: str | None, deadline: Deadline
    ) -> Listed:
        listing = Listing(**dict(among) | {"spaces": spaces}, cursor=cursor, page_size=_PAGE)
        return self._memory.scan.holding(parts, listing, deadline)

    def _pins(self, query: str, among: Filter, spaces: list[str], deadline: Deadline) -> Listed:
        """Each pin is compared with the query, so that better matches which are not pinned cannot crowd it out."""
        pins = [pin for pin in self._memory.scan.pins(spaces, deadline) if among.admits(pin)]
        if not query:
            return Listed(pins)
        found = self._memory.search(query, deadline, limit=MAX_BATCH, **dict(among) | {"spaces": spaces})
        parts, wanted = parts_of(query), keywords(query)
        by_words = sorted(pins, key=lambda pin: -len(keywords(pin.text) & wanted))
        with_all = [pin for pin in pins if holds_all(pin.text, parts)]
        with_some = [pin for pin in by_words if keywords(pin.text) & wanted]
        return Listed([*with_all, *(match for match in found.matches if match.pinned), *with_some], error=found.error)

    def _whole(self, memory: Memory, deadline: Deadline) -> Memory:
        """The memory of which a match has one passage. Failing that, the match, which the page then cannot edit."""
        if isinstance(memory, Match) and memory.excerpt:
            with suppress(SatchelError):
                return self._memory.get(memory.id, [memory.space], deadline)
        return memory


def _is_wanted(memory: Memory, wanted: MemoriesWanted, among: Filter) -> bool:
    return (
        among.admits(memory) and (memory.pinned or not wanted.pinned) and holds_all(memory.text, parts_of(wanted.query))
    )
