"""The routes that use highlights: recall, its near misses, and the list of highlights."""

from concurrent.futures import ThreadPoolExecutor

from satchel import wire
from satchel_server.highlights import brief
from satchel_server.highlights.about import with_about
from satchel_server.highlights.lasting import lasting
from satchel_server.ranking.engine import SearchEngine
from satchel_server.ranking.notes import LABEL_CHARS
from satchel_server.ranking.search import Situation
from satchel_server.store.base import Store

_BRIEFS = ThreadPoolExecutor(32, "satchel-brief")


def recall(store: Store, search: SearchEngine, account: int, request: wire.RecallRequest) -> wire.Recalled:
    # The brief is made while the model embeds the message, which leaves the interpreter free.
    opening = _BRIEFS.submit(_brief, store, account, request.brief).result if request.brief else lambda: None
    situation = Situation(request.earlier, request.project, request.own_spaces, lambda: _chars(opening()))
    matches = search.search(account, request.query, situation) if request.query else []
    return wire.Recalled(matches=with_about(store, account, matches), brief=opening())


def _brief(store: Store, account: int, request: wire.BriefRequest) -> wire.Brief:
    opening = brief.brief(store, account, request)
    return opening.model_copy(update={"matches": with_about(store, account, opening.matches)})


def near_misses(store: Store, search: SearchEngine, account: int, request: wire.RecallRequest) -> wire.NearMisses:
    brief_chars = _chars(brief.brief(store, account, request.brief) if request.brief else None)
    situation = Situation(request.earlier, request.project, request.own_spaces, lambda: brief_chars)
    return wire.NearMisses(misses=search.near_misses(account, request.query, situation) if request.query else [])


def _chars(opening: wire.Brief | None) -> int:
    return sum(len(match.text) + LABEL_CHARS for match in opening.matches) if opening else 0


def highlights(store: Store, account: int, request: wire.HighlightsRequest) -> wire.Highlights:
    found = lasting(store, account, request.spaces, request.now, request.depth)
    return wire.Highlights(highlights=with_about(store, account, found))
