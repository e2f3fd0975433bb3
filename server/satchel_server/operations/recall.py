"""What a message is given, and what is taken to be lasting."""

from satchel import wire
from satchel_server.highlights import brief
from satchel_server.ranking.engine import SearchEngine
from satchel_server.ranking.notes import LABEL_CHARS
from satchel_server.ranking.search import Situation
from satchel_server.store.base import Store


def recall(store: Store, search: SearchEngine, account: int, request: wire.RecallRequest) -> wire.Recalled:
    opening, brief_chars = None, 0
    if request.brief:
        opening = brief.brief(store, account, request.brief)
        brief_chars = sum(len(match.text) + LABEL_CHARS for match in opening.matches)
    situation = Situation(request.earlier, request.project, request.own_spaces, brief_chars)
    matches = search.search(account, request.query, situation) if request.query else []
    return wire.Recalled(matches=matches, brief=opening)


def about(store: Store, account: int, request: wire.HighlightsRequest) -> wire.Highlights:
    return wire.Highlights(highlights=brief.about(store, account, request.spaces, request.now))
