"""What the page can ask, and the shape of each question."""

from collections.abc import Callable
from typing import Any

from satchel.models import Model
from satchel_cli.viewer.memories import Change, Doomed, Json, Memories, Target, Wanted
from satchel_cli.viewer.oversight import Message, Oversight
from satchel_cli.viewer.review import Verdict, Verdicts

Route = tuple[type[Model], Callable[[Any], Json]]


def routes(memories: Memories, oversight: Oversight, verdicts: Verdicts) -> dict[str, Route]:
    return {
        "/api/about": (Model, oversight.about),
        "/api/health": (Model, oversight.health),
        "/api/recall": (Message, oversight.recall),
        "/api/review": (Model, verdicts.waiting),
        "/api/approve": (Verdict, verdicts.approve),
        "/api/reject": (Verdict, verdicts.reject),
        "/api/spaces": (Model, memories.spaces),
        "/api/find": (Wanted, memories.find),
        "/api/get": (Target, memories.get),
        "/api/change": (Change, memories.change),
        "/api/forget": (Doomed, memories.forget),
    }
