"""What a message is given, and what is taken to be lasting."""

from satchel import wire
from satchel_server.highlights import brief
from satchel_server.ranking.engine import SearchEngine
from satchel_server.ranking.search import Situation
from satchel_server.store.base import Store


def recall(store: Store, search: SearchEngine, account: int, request: wire.RecallRequest) -> wire.Recalled:
    situation = Situation(request.earlier, request.project, request.own_spaces)
    matches = search.search(account, request.query, situation) if request.query else []
    if request.brief is None:
        return wire.Recalled(matches=matches)
    highlights = search.highlights(account, request.brief.spaces)
    return wire.Recalled(matches=matches, brief=brief.brief(store, account, highlights, request.brief))


def about(store: Store, search: SearchEngine, account: int, request: wire.HighlightsRequest) -> wire.Highlights:
    return wire.Highlights(highlights=brief.about(store, search.highlights(account, request.spaces), request.now))
