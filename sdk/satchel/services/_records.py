"""What is common to services that keep records under ids of their own, and let any caller reach any id."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import ClassVar

from satchel.errors import InvalidRequestError, NotFoundError
from satchel.models import Listing, Match, Memory, Page, Query, Receipt, new_id
from satchel.services._mapping import is_turn, parts, writes
from satchel.services._matching import select
from satchel.services.base import Access, Flow, Service, WriteOptions
from satchel.subject import Subject


class RecordService(Service):
    max_chars: ClassVar[int]

    def __init__(self, access: Access) -> None:
        super().__init__(access)
        self._listed: tuple[str, list[Memory]] = ("", [])

    @abstractmethod
    def add(self, memory: Memory, write: WriteOptions) -> Flow[str]:
        """Store the text as it is, and return its id."""

    @abstractmethod
    def capture(self, turn: Sequence[Memory], write: WriteOptions) -> Flow[list[Receipt]]:
        """Store the messages of one turn."""

    @abstractmethod
    def copies(self, memory: Memory) -> Flow[list[Memory]]:
        """The records that an earlier write of this memory, or of its label, left behind."""

    @abstractmethod
    def fetch(self, memory_id: str, spaces: Sequence[str]) -> Flow[Memory | None]:
        """The record, if it belongs to one of `spaces`."""

    @abstractmethod
    def erase(self, memory: Memory) -> Flow[None]: ...

    @abstractmethod
    def candidates(self, query: Query) -> Flow[list[Match]]:
        """What the service finds, best first, before the query's filters and with repeated texts left in."""

    def everything(self, spaces: Sequence[str]) -> Flow[list[Memory]]:
        raise self.cannot("list memories")

    def store(self, memories: Sequence[Memory], replace: bool, write: WriteOptions) -> Flow[list[Receipt]]:
        if any(memory.status != "active" for memory in memories):
            raise self.cannot("archive a memory")
        receipts = []
        for group in writes(memories):
            if is_turn(group[0]):
                receipts += yield from self.capture(group, write)
            else:
                receipts.append((yield from self.save(group[0], replace, write)))
        return receipts

    def save(self, memory: Memory, replace: bool, write: WriteOptions) -> Flow[Receipt]:
        replacing = replace or memory.label is not None
        earlier = (yield from self.copies(memory)) if replacing or write.resend else []
        known = {copy.text.strip(): copy.id for copy in earlier}
        ids = []
        for part in parts([memory], self.max_chars):
            ids.append(known.get(part.text.strip()) or (yield from self.add(part, write)))
        # The new text is in before the old goes, so a failure in between loses nothing.
        for copy in earlier if replacing else []:
            if copy.id not in ids:
                yield from self.erase(copy)
        yield from self.forget([old for old in memory.supersedes if old not in ids], [memory.space], None, write)
        unchanged = set(ids) == {copy.id for copy in earlier}
        return Receipt(id=memory.id, outcome="unchanged" if unchanged else "stored", stored_as=ids[0])

    def search(self, query: Query) -> Flow[list[Match]]:
        return select(query, (yield from self.candidates(query)))

    def get(self, memory_id: str, spaces: Sequence[str]) -> Flow[Memory]:
        memory = None
        with suppress(NotFoundError):
            memory = yield from self.fetch(memory_id, spaces)
        if memory is None:
            raise NotFoundError(f"There is no memory {memory_id} in the spaces named.")
        return memory

    def forget(
        self, ids: Sequence[str], spaces: Sequence[str], subject: str | None, write: WriteOptions
    ) -> Flow[list[str]]:
        gone = []
        for memory_id in ids:
            with suppress(NotFoundError):
                yield from self.erase((yield from self.get(memory_id, spaces)))
                gone.append(memory_id)
        return gone

    def preview_forget(self, query: Query) -> Flow[list[Memory]]:
        matches = yield from self.candidates(query.model_copy(update={"min_score": 0.0}))
        subject = Subject(query.text)
        return [match for match in matches if subject.stands_in(match.text)]

    def page(self, listing: Listing) -> Flow[Page]:
        # None of these services can sort across spaces, so the first page reads all and the others share that.
        token, _, position = (listing.cursor or f"{new_id()}:0").partition(":")
        if not position.isdecimal():
            raise InvalidRequestError("The cursor is not one that an earlier page gave.")
        wanted = f"{token} {listing.model_dump_json(exclude={'cursor'})}"
        cached, memories = self._listed
        if cached != wanted:
            found = yield from self.everything(listing.spaces)
            memories = [memory for memory in found if listing.admits(memory)]
            memories.sort(key=lambda memory: (memory.said_at, memory.id), reverse=not listing.oldest_first)
        end = int(position) + listing.page_size
        more = end < len(memories)
        self._listed = (wanted, memories) if more else ("", [])
        return Page(memories=memories[int(position) : end], next_cursor=f"{token}:{end}" if more else None)


def captured(turn: Sequence[Memory], *, new: bool) -> list[Receipt]:
    """Receipts for a turn that the service reworks, which leaves no one record to point to."""
    return [Receipt(id=memory.id, outcome="stored" if new else "unchanged") for memory in turn]
