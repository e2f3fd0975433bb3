"""Short ids: choosing them for memories that are printed, and finding the memory that a typed one stands for.

Satchel's own service looks them up in its index. With any other, they are looked for in a listing, and among the ids
that were last printed here.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from satchel import (
    Capability,
    InvalidRequestError,
    Memory,
    NotFoundError,
    SatchelError,
    UnsupportedError,
    internal,
    short_ids,
)
from satchel.models import MAX_BATCH, MAX_SPACES
from satchel.wire import IdsRequest
from satchel_hermes.engine import many_spaces
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.many_spaces import in_groups
from satchel_hermes.engine.reader import Reader
from satchel_hermes.errors import OutboxError, UsageError
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.state.transaction import State

_SHORTEST = 8
_STEP = 4
_SHORTEST_SURE = 6
_MOST_LISTED = 10_000
_MOST_REMEMBERED = 2_000
_PRINTED = "printed ids"

_ID = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.:-]{0,127}")
# A word such as `page-`, a hash or a random UUID, and the number of a message or a part.
_RANDOM = re.compile(
    r"(?P<word>(?:[a-z]+[-_])*)"
    r"(?:[0-9a-f]{20,}(?P<number>-[0-9]+)?|[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[0-9a-f]{4}-[0-9a-f]{12})"
)


class Ids:
    def __init__(self, config: LiveConfig, state: State, connection: Connection, reader: Reader) -> None:
        self._config = config
        self._state = state
        self._connection = connection
        self._reader = reader

    def shorten(self, ids: Sequence[str], spaces: Sequence[str], deadline: Deadline) -> dict[str, str]:
        """For each id, a short one that stands for no other memory of `spaces`, as far as can be told."""
        try:
            return self._shortened_by_service(ids, spaces, deadline)
        except SatchelError:
            return shortened_among(ids, self._remember(ids))

    def note_printed(self, ids: Sequence[str]) -> None:
        """Keep ids that were printed whole, if that is the only way to find them by their start."""
        if not self._config().can(Capability.LIST):
            self._remember(ids)

    def resolve(self, typed: Sequence[str], spaces: Sequence[str], deadline: Deadline) -> list[str]:
        """The whole id for each that was typed. One that matches nothing comes back as it is, for its reader to say so.

        Raises UsageError if one stands for several memories.
        """
        if not all(map(_ID.fullmatch, typed)):
            raise UsageError("That is not an id. `satchel list` and `satchel search` print them first on each line.")
        try:
            stored = self._ask(typed, spaces, deadline)
        except UnsupportedError:
            stored = {each: self._look_for(each, spaces, deadline) for each in typed}
        except SatchelError:  # Whoever reads the memory meets the same failure, and reports it.
            return [self._while_offline(each, spaces) for each in typed]
        return [only_match(each, [*stored[each], *self._queued(each, spaces)]) for each in typed]

    def chats_starting(self, typed: str, spaces: Sequence[str], deadline: Deadline) -> list[str]:
        """The chats whose id begins with `typed`, among the newest memories. A whole id stands only for itself."""
        try:
            if many_spaces.page(self._reader, spaces, None, deadline, session=typed, page_size=1).memories:
                return [typed]
            sessions = {memory.origin.session or "" for memory in self._newest(spaces, deadline)}
        except SatchelError:  # Whoever reads the chat meets the same failure, and reports it.
            return []
        return sorted(session for session in sessions if session.startswith(typed))

    def resolve_chat(self, typed: str, spaces: Sequence[str], deadline: Deadline) -> str:
        """As `resolve`, for the id of a chat."""
        return only_match(typed, self.chats_starting(typed, spaces, deadline))

    def _while_offline(self, typed: str, spaces: Sequence[str]) -> str:
        queued = only_match(typed, self._queued(typed, spaces))
        return queued if _is_telling(typed, queued) else typed

    def _shortened_by_service(self, ids: Sequence[str], spaces: Sequence[str], deadline: Deadline) -> dict[str, str]:
        chosen = {each: each for each in ids}
        untried = {each: _short_forms(each) for each in ids}
        while tried := {each: forms.pop(0) for each, forms in untried.items() if forms}:
            stored = self._ask(list(tried.values()), spaces, deadline)
            for each, short_id in tried.items():
                if short_ids.matching(short_id, [each, *stored[short_id], *self._queued(short_id, spaces)]) == [each]:
                    chosen[each] = short_id
                    del untried[each]
        return chosen

    def _ask(self, typed: Sequence[str], spaces: Sequence[str], deadline: Deadline) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {each: [] for each in typed}
        for batch in in_groups(list(found), MAX_BATCH):
            for group in in_groups(spaces, MAX_SPACES):
                request = IdsRequest(short_ids=batch, spaces=group)
                for each, ids in internal.ids(self._connection.client(deadline), request).items():
                    found.setdefault(each, []).extend(ids)
        return found

    def _look_for(self, typed: str, spaces: Sequence[str], deadline: Deadline) -> list[str]:
        """The ids that `typed` stands for, on a service that cannot look up the start of one."""
        printed = short_ids.matching(typed, self._printed())
        if len(printed) == 1 and _is_telling(typed, printed[0]):
            return printed
        try:
            if self._exists(typed, spaces, deadline):
                return [typed]
            listed, is_all = self._listed(spaces, deadline)
        except SatchelError:
            return printed
        found = short_ids.matching(typed, listed if is_all else [*listed, *printed])
        if not (is_all or found or self._queued(typed, spaces)):
            raise NotFoundError(
                f"No memory has the id {typed}, and none of the newest {_MOST_LISTED:,} begins so. "
                "For an older one, give the whole id."
            )
        if not is_all and len(found) == 1 and not printed and not _is_telling(typed, found[0]):
            raise UsageError(
                f"{self._config().service_title} cannot tell whether {typed} stands only for {found[0]}. "
                "Give the whole id."
            )
        return found

    def _exists(self, memory_id: str, spaces: Sequence[str], deadline: Deadline) -> bool:
        try:
            many_spaces.get(self._reader, memory_id, spaces, deadline)
        except (NotFoundError, InvalidRequestError):
            return False
        return True

    def _listed(self, spaces: Sequence[str], deadline: Deadline) -> tuple[list[str], bool]:
        """The ids of the newest memories, and whether those are all."""
        ids = [memory.id for memory in self._newest(spaces, deadline)]
        return ids, len(ids) < _MOST_LISTED

    def _newest(self, spaces: Sequence[str], deadline: Deadline) -> Iterator[Memory]:
        client = self._connection.client(deadline)
        groups = in_groups(spaces, MAX_SPACES)
        memories = (memory for group in groups for memory in client.list(spaces=group, page_size=MAX_BATCH))
        return islice(memories, _MOST_LISTED)

    def _queued(self, typed: str, spaces: Sequence[str]) -> list[str]:
        start, _ = short_ids.start_and_number(typed) or (typed, "")
        with suppress(OutboxError), self._state.read_only() as tx:
            return tx.outbox.ids_starting(start, spaces)
        return []

    def _printed(self) -> list[str]:
        with suppress(OutboxError), self._state.read_only() as tx:
            return list(tx.marks.get(_PRINTED) or [])
        return []

    def _remember(self, ids: Sequence[str]) -> list[str]:
        """Add to the ids that were last printed, and return all of them."""
        known = list(dict.fromkeys([*ids, *self._printed()]))
        with self._state.best_effort() as tx:
            tx.marks.set(_PRINTED, known[:_MOST_REMEMBERED])
        return known


def only_match(typed: str, ids: Iterable[str]) -> str:
    """The one of `ids` that `typed` stands for, or `typed` if there is none. Raises UsageError if there are several."""
    found = short_ids.matching(typed, ids)
    if len(found) > 1:
        shown = found[: short_ids.MOST_MATCHES - 1]
        listing = "".join(f"\n  {each}" for each in shown) + ("\n  and more" if shown != found else "")
        numbered = f"{typed}-{found[0].rpartition('-')[2]}"
        example = f", as in {numbered}" if short_ids.matching(numbered, found) == found[:1] else ""
        raise UsageError(f"{typed} is ambiguous. Give more of the id that you mean{example}:{listing}")
    return found[0] if found else typed


def is_random(memory_id: str) -> bool:
    """Whether an id is a hash or was drawn at random, so that its start cannot be mistaken for another, whole id."""
    return bool(_RANDOM.fullmatch(memory_id))


def leaves_no_doubt(typed: str, memory_id: str) -> bool:
    """Whether `typed` cannot be meant as another, whole id, unlike `note-1` for `note-10` or `42` for a hash."""
    if typed == memory_id:
        return True
    parts = _RANDOM.fullmatch(memory_id)
    start = typed if memory_id.startswith(typed) else typed.rpartition("-")[0]
    return parts is not None and len(start) >= len(parts["word"]) + _SHORTEST_SURE


def _short_forms(memory_id: str) -> list[str]:
    """What might be printed for an id, shortest first."""
    parts = _RANDOM.fullmatch(memory_id)
    word, number = (parts["word"], parts["number"] or "") if parts else ("", "")
    if not parts and len(memory_id) <= 3 * _SHORTEST:
        return []  # It was chosen by a person, and says more whole.
    ends = range(len(word) + _SHORTEST, len(memory_id) - len(number) - _STEP, _STEP)
    return [memory_id[:end] + number for end in ends]


def _is_telling(typed: str, memory_id: str) -> bool:
    """Whether so much of a random id was typed that no other is likely to begin so."""
    return is_random(memory_id) and len(typed) >= len(_short_forms(memory_id)[0])


def shortened_among(ids: Sequence[str], known: Iterable[str]) -> dict[str, str]:
    """Short ids where the service cannot vouch for them. Only an id that seems random is cut."""
    alike: dict[str, list[str]] = {}
    for each in filter(is_random, known):
        alike.setdefault(_short_forms(each)[0], []).append(each)
    # Those that share a start are probably ordered by time, and others that begin so have not been seen.
    short = {same[0]: short_id for short_id, same in alike.items() if len(same) == 1}
    return {each: short.get(each, each) for each in ids}
