"""What the page can ask, and the shape of each question."""

from collections.abc import Callable
from typing import Any

from satchel.models import Model
from satchel_cli.viewer.about import AboutView, Amendment, BriefWanted, KindWanted, Quotation
from satchel_cli.viewer.chats import ChatPlace, ChatsView, ChatsWanted, Edge
from satchel_cli.viewer.editing import Editing, MemoryEdit
from satchel_cli.viewer.finding import MemoriesView, MemoriesWanted
from satchel_cli.viewer.forgetting import ForgetView, MoreOfPreview, Reworded, Ticked, WhatToForget
from satchel_cli.viewer.health import HealthView
from satchel_cli.viewer.recall import RecallView, TrialMessage
from satchel_cli.viewer.review import ReviewView, ShownWrites, Verdict
from satchel_cli.viewer.showing import Json
from satchel_cli.viewer.spaces import Spaces
from satchel_hermes.memory import HomeMemory

Route = tuple[type[Model], Callable[[Any], Json]]


def routes(memory: HomeMemory) -> dict[str, Route]:
    spaces = Spaces(memory)
    editing = Editing(memory, spaces)
    about, chats = AboutView(memory, spaces, editing), ChatsView(memory, spaces, editing)
    forgetting, health, verdicts = ForgetView(memory, spaces), HealthView(memory), ReviewView(memory)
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
        "/api/find": (MemoriesWanted, MemoriesView(memory, spaces, editing).find),
        "/api/change": (MemoryEdit, editing.change),
        "/api/forget/preview": (WhatToForget, forgetting.preview),
        "/api/forget/outdated": (Reworded, forgetting.outdated),
        "/api/forget/more": (MoreOfPreview, forgetting.more),
        "/api/forget": (Ticked, forgetting.erase),
        "/api/recall": (TrialMessage, RecallView(memory).rehearse),
        "/api/review": (ShownWrites, verdicts.waiting),
        "/api/undelivered": (Model, verdicts.undelivered),
        "/api/approve": (Verdict, verdicts.approve),
        "/api/reject": (Verdict, verdicts.reject),
    }
