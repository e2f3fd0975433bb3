"""What the page can ask, and the shape of each question."""

from collections.abc import Callable
from typing import Any

from satchel.models import Model
from satchel_cli.viewer.about import AboutYou, Amendment, BriefWanted, KindWanted, Quotation
from satchel_cli.viewer.chats import ChatPlace, Chats, ChatsWanted, Edge
from satchel_cli.viewer.editing import Change, Editing
from satchel_cli.viewer.finding import Finding, Wanted
from satchel_cli.viewer.forgetting import Choice, Doomed, Forgetting, MoreOfPreview, Reworded
from satchel_cli.viewer.health import Health
from satchel_cli.viewer.recall import Message, Recall
from satchel_cli.viewer.review import Known, Verdict, Verdicts
from satchel_cli.viewer.showing import Json
from satchel_cli.viewer.spaces import Spaces
from satchel_hermes.memory import HomeMemory

Route = tuple[type[Model], Callable[[Any], Json]]


def routes(memory: HomeMemory) -> dict[str, Route]:
    spaces = Spaces(memory)
    editing = Editing(memory, spaces)
    about, chats = AboutYou(memory, spaces, editing), Chats(memory, spaces, editing)
    forgetting, health, verdicts = Forgetting(memory, spaces), Health(memory), Verdicts(memory)
    return {
        "/api/profile": (Model, health.profile),
        "/api/pulse": (Model, health.pulse),
        "/api/health": (Model, health.report),
        "/api/spaces": (Model, spaces.titles),
        "/api/about": (KindWanted, about.highlights),
        "/api/brief": (BriefWanted, about.brief),
        "/api/source": (Quotation, about.source),
        "/api/amend": (Amendment, about.amend),
        "/api/chats": (ChatsWanted, chats.page),
        "/api/chat": (ChatPlace, chats.open),
        "/api/chat/more": (Edge, chats.more),
        "/api/find": (Wanted, Finding(memory, spaces, editing).find),
        "/api/change": (Change, editing.change),
        "/api/forget/preview": (Doomed, forgetting.preview),
        "/api/forget/outdated": (Reworded, forgetting.outdated),
        "/api/forget/more": (MoreOfPreview, forgetting.more),
        "/api/forget": (Choice, forgetting.erase),
        "/api/recall": (Message, Recall(memory).rehearse),
        "/api/review": (Known, verdicts.waiting),
        "/api/approve": (Verdict, verdicts.approve),
        "/api/reject": (Verdict, verdicts.reject),
    }
