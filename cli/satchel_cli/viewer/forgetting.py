"""Forgetting: the command's preview, a choice among what it found, and then the erasure of exactly that."""

import threading
from collections import Counter
from dataclasses import dataclass

from satchel import Capability, Memory, NotFoundError, SatchelError
from satchel.models import MAX_QUERY, Model, Name, new_id
from satchel.subject import Subject
from satchel.text import keywords, written_words
from satchel_cli.viewer.showing import SECONDS, Json, shown, without_repeats
from satchel_cli.viewer.spaces import Scope, Spaces
from satchel_cli.viewer.wording import explain, problem
from satchel_hermes.errors import UsageError
from satchel_hermes.memory import Deadline, HomeMemory, Preview, Selection
from satchel_hermes.screen.labels import source_of
from satchel_hermes.screen.screening import screened_memory

_ERASE_SECONDS = 60
_GLANCE_SECONDS = 3
_PAGE = 100
_MOST_PREVIEWS = 4
_MOST_ALIKE = 20
_MOST_REPLIES = 5
_SHORTEST_COPY = 20  # Shorter texts, such as "Yes, please", recur by chance.


class WhatToForget(Scope):
    """One of: a `subject`, a memory, or everything in a `session` or period. `words` stands in for a memory's text."""

    subject: str | None = None
    id: str | None = None
    memory: Memory | None = None  # As the page has it, since some services can find one again only by its words.
    words: str | None = None
    session: Name | None = None


class Reworded(Model):
    """A memory whose text was `old` and is now `new`."""

    id: str
    space: Name
    old: str
    new: str


class MoreOfPreview(Model):
    preview: str
    start: int


class Ticked(Model):
    """The places in the preview that go. With `rest_from`, so do all from there on."""

    preview: str
    chosen: list[int]
    rest_from: int | None = None


@dataclass(frozen=True)
class _Offer:
    found: Preview
    subject: str | None = None
    marked: str = ""  # The words to mark.
    optional_from: int | None = None  # The place from which the memories are only offered, and not ticked.


class ForgetView:
    def __init__(self, memory: HomeMemory, spaces: Spaces) -> None:
        self._memory = memory
        self._spaces = spaces
        self._offers: dict[str, _Offer] = {}  # The latest last.
        self._lock = threading.Lock()

    def preview(self, what: WhatToForget) -> Json:
        forget, deadline = self._memory.forget, Deadline(SECONDS)
        if what.memory:
            return self._offer(self._with_repeats(what.memory, what.memory.text))
        spaces = self._spaces.of(what, deadline)
        if what.id:
            source = self._memory.get(what.id, spaces, deadline)
            return self._offer(self._with_repeats(source, what.words or source.text))
        if what.subject is not None:
            return self._offer(_Offer(forget.preview(what.subject, spaces, deadline), what.subject, what.subject))
        selection = Selection(session=what.session, since=what.since, until=what.until)
        if selection == Selection():
            raise UsageError("Choose a first day, a last day, or both.")
        if what.since and what.until and what.since >= what.until:
            raise UsageError("The first day comes after the last.")
        return self._offer(_Offer(forget.preview_all(selection, spaces, deadline)))

    def outdated(self, reworded: Reworded) -> Json:
        """The memories that still say what an edit took out: the reply to it, and others on the same subject."""
        spaces = self._spaces.only(reworded.space)
        dropped = keywords(reworded.old) - keywords(reworded.new)
        kept = keywords(reworded.old) & keywords(reworded.new)
        if not (dropped and self._memory.config().can(Capability.DELETE)):
            return {"total": 0}
        edited = self._memory.get(reworded.id, spaces, Deadline(_GLANCE_SECONDS))
        words = " ".join(dict.fromkeys(word for word in written_words(reworded.old) if keywords(word) & dropped))
        replies = [reply for reply in self._replies(edited) if keywords(reply.text) & dropped]
        others = [
            m for m in self._alike(edited, reworded.old) if dropped <= keywords(m.text) and keywords(m.text) & kept
        ]
        found = without_repeats([*replies, *others])
        return self._offer(_Offer(Preview(found), marked=words, optional_from=len(replies))) | {"words": words[:80]}

    def more(self, wanted: MoreOfPreview) -> Json:
        return {"memories": self._page(self._held(wanted.preview), wanted.start)}

    def erase(self, choice: Ticked) -> Json:
        forget, offer = self._memory.forget, self._held(choice.preview)
        found = offer.found.memories
        rest = range(len(found) if choice.rest_from is None else choice.rest_from, len(found))
        places = {*choice.chosen, *rest}
        chosen = [memory for place, memory in enumerate(found) if place in places]
        erasure = forget.erase([(each.id, each.space) for each in chosen], offer.subject, Deadline(_ERASE_SECONDS))
        if erasure.error is None:
            with self._lock:
                self._offers.pop(choice.preview, None)
        gone = set(erasure.ids) if erasure.error else {memory.id for memory in chosen}
        erased = [memory for memory in chosen if memory.id in gone]
        notes = forget.still_in_hermes(offer.subject, erased) if gone else []
        if offer.found.may_have_more:
            notes.append(f"{self._memory.config().service_title} cannot list its memories, so there may be more.")
        notes += forget.out_of_reach()
        failure = erasure.error or offer.found.error
        return {
            "gone": sorted(gone),
            "notes": notes,
            "problem": failure and self._failure(failure, is_partial=erasure.reached_service),
        }

    def _with_repeats(self, memory: Memory, words: str) -> _Offer:
        """A memory, its exact copies and the replies to those. Others that hold all its words are only offered."""
        spaces = self._spaces.only(memory.space)
        if not self._memory.config().can(Capability.DELETE):  # It erases all that match some words, or nothing.
            subject = memory.text[:MAX_QUERY]
            found = self._memory.forget.preview(subject, spaces, Deadline(SECONDS))
            return _Offer(Preview(without_repeats([memory, *found.memories]), found.error), subject)
        try:
            turn = [memory, *self._replies(memory)]
            same = Subject(words[:MAX_QUERY])
            alike = [other for other in self._alike(memory, words) if same.stands_in(other.text)]
            copies = [other for other in alike if len(words) >= _SHORTEST_COPY and words in other.text]
            ticked = without_repeats([*turn, *self._with_replies(copies)])
            offered = self._with_replies([other for other in alike if other not in copies])
        except SatchelError as error:
            return _Offer(Preview([memory], error))
        return _Offer(Preview(without_repeats([*ticked, *offered])), optional_from=len(ticked))

    def _with_replies(self, memories: list[Memory]) -> list[Memory]:
        return [each for memory in memories for each in (memory, *self._replies(memory))]

    def _replies(self, memory: Memory) -> list[Memory]:
        if memory.origin.role != "user" or not memory.origin.turn or not self._memory.config().can(Capability.LIST):
            return []
        later = self._memory.browse.around(memory, _MOST_REPLIES, Deadline(_GLANCE_SECONDS)).after
        return [each for each in later if each.origin.turn == memory.origin.turn and each.origin.role == "assistant"]

    def _alike(self, memory: Memory, words: str) -> list[Memory]:
        found = self._memory.search(words, Deadline(_GLANCE_SECONDS), spaces=[memory.space], limit=_MOST_ALIKE)
        if found.error:
            raise found.error
        return [match for match in found.matches if match.id != memory.id]

    def _offer(self, offer: _Offer) -> Json:
        key, memories = new_id(), offer.found.memories
        with self._lock:
            self._offers[key] = offer
            if len(self._offers) > _MOST_PREVIEWS:
                oldest = next(iter(self._offers))
                del self._offers[oldest]
        times = [memory.said_at for memory in memories]
        return {
            "preview": key,
            "total": len(memories),
            "memories": self._page(offer, 0),
            "first": min(times).isoformat() if times else None,
            "last": max(times).isoformat() if times else None,
            "sources": Counter(map(source_of, memories)).most_common(),
            "pinned": sum(memory.pinned for memory in memories),
            "problem": problem(self._memory, offer.found.error),
        }

    def _page(self, offer: _Offer, start: int) -> list[Json]:
        config = self._memory.config()
        optional_from = len(offer.found.memories) if offer.optional_from is None else offer.optional_from
        return [
            # One may hold the very secret that is being erased.
            shown(screened_memory(memory, config), offer.marked) | {"optional": place >= optional_from}
            for place, memory in enumerate(offer.found.memories[start : start + _PAGE], start)
        ]

    def _held(self, key: str) -> _Offer:
        if (offer := self._offers.get(key)) is None:
            raise NotFoundError("That preview is out of date. Ask for it again.")
        return offer

    def _failure(self, error: SatchelError, *, is_partial: bool) -> str:
        meaning = (
            "The service stopped part-way; try again for the rest."
            if is_partial
            else self._memory.forget.explain(error)
        )
        return f"{meaning} {explain(self._memory, error)}"
