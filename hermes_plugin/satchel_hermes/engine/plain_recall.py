"""Recall from a service without highlights: a search, with its profile as the brief."""

from collections.abc import Sequence

from satchel import Match, Memory
from satchel.wire import Brief, RecallRequest
from satchel_hermes.engine.brief import BriefCache
from satchel_hermes.engine.followup import is_follow_up
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.reader import Found, Reader
from satchel_hermes.screen.screening import screened_query
from satchel_hermes.service.connection import Deadline

_BRIEF_WAIT_SECONDS = 0.25


class PlainRecall:
    def __init__(self, config: LiveConfig, reader: Reader, briefs: BriefCache) -> None:
        self._config = config
        self._reader = reader
        self._briefs = briefs

    def recall(self, request: RecallRequest, deadline: Deadline) -> Found:
        """What `Reader.recall` would give, as nearly as such a service allows."""
        spaces = tuple(request.brief.spaces) if request.brief else ()
        if spaces:
            self._briefs.get(spaces)  # It loads while the search runs.
        found = Found([])
        if query := request.query:
            text = screened_query(_with_subject(query.text, request.earlier), self._config())
            found = self._reader.search(query.model_copy(update={"text": text}), deadline)
        if found.error or not spaces:
            return found
        profile = self._briefs.get(spaces, min(_BRIEF_WAIT_SECONDS, deadline.left()))
        return Found(found.matches, brief=None if profile is None else as_brief(profile))


def as_brief(profile: Sequence[Memory]) -> Brief:
    return Brief(matches=[Match(**dict(memory) | {"score": 1}) for memory in profile])


def _with_subject(message: str, earlier: Sequence[str]) -> str:
    """A follow-up is joined to the last message that stood alone."""
    if not is_follow_up(message):
        return message
    subject = next((text for text in reversed(earlier) if not is_follow_up(text)), None)
    return f"{subject}\n{message}" if subject else message
