"""What was nearly recalled for a message, and why it was not: the block's reasons, and then the service's."""

from collections.abc import Sequence

from satchel import Match, UnsupportedError, internal
from satchel.models import Query
from satchel.visibility import Visibility
from satchel.wire import NearMiss, RecallRequest
from satchel_hermes.engine.reader import Reader
from satchel_hermes.engine.recall import RecallResult
from satchel_hermes.screen.fingerprint import Fingerprint, adds_nothing, fingerprint
from satchel_hermes.service.connection import Connection, Deadline

_MOST_SEARCHED = 10


class NearMissFinder:
    def __init__(self, connection: Connection, reader: Reader) -> None:
        self._connection = connection
        self._reader = reader

    def of(self, recalled: RecallResult, builtin: Sequence[Fingerprint], deadline: Deadline) -> list[NearMiss]:
        """The near misses of a recall, one for each memory. `builtin` is what Hermes's own memory files say."""
        if recalled.request is None or recalled.request.query is None:
            return []
        shown = {note.id for note, _ in recalled.notes}
        misses = [_left_out(match, recalled, builtin) for match in recalled.matches if match.id not in shown]
        if recalled.error is None:
            misses += self._of_service(recalled.request, recalled.request.query, deadline)
        first_of_each = {miss.match.id: miss for miss in reversed(misses) if miss.match.id not in shown}
        return list(reversed(first_of_each.values()))

    def _of_service(self, request: RecallRequest, query: Query, deadline: Deadline) -> list[NearMiss]:
        try:
            misses = internal.near_misses(self._connection.client(deadline), request)
        except UnsupportedError:
            return self._by_searching(query, deadline)
        queued = self._reader.queued(query.spaces)
        return [miss for miss in misses if miss.match.id not in queued.gone]

    def _by_searching(self, query: Query, deadline: Deadline) -> list[NearMiss]:
        """The matches of a plain search, for a service that does not report near misses."""
        search = Query(text=query.text, spaces=query.spaces, now=query.now, limit=_MOST_SEARCHED)
        visibility = Visibility.of(query)
        found = self._reader.search(search, deadline).matches
        return [NearMiss(match=match, reason=visibility.objection(match) or "not told") for match in found]


def _left_out(match: Match, recalled: RecallResult, builtin: Sequence[Fingerprint]) -> NearMiss:
    """Why the block did not take a match that the service gave."""
    words = fingerprint(match.text)
    if any(adds_nothing(words, known) for known in builtin):
        return NearMiss(match=match, reason="built in")
    if any(adds_nothing(words, known) for known in recalled.known):
        return NearMiss(match=match, reason="shown earlier")
    for note, known in recalled.notes:
        if adds_nothing(words, known):
            return NearMiss(match=match, reason="copy", other=note.text)
    is_too_long = any(other.id == match.id for other in recalled.too_long)
    return NearMiss(match=match, reason="no room" if is_too_long else "correction missing")
