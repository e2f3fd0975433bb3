"""What the page can ask, and the shape of each question."""

from collections.abc import Callable
from typing import Any

from satchel.models import Model
from satchel_cli.viewer import memories, oversight

Route = tuple[type[Model], Callable[[Any, Any], dict[str, Any]]]

ROUTES: dict[str, Route] = {
    "/api/about": (Model, oversight.about),
    "/api/health": (Model, oversight.health),
    "/api/recall": (oversight.Message, oversight.recalled),
    "/api/review": (Model, oversight.waiting),
    "/api/approve": (oversight.Verdict, oversight.approve),
    "/api/reject": (oversight.Verdict, oversight.reject),
    "/api/spaces": (Model, memories.spaces),
    "/api/find": (memories.Wanted, memories.find),
    "/api/get": (memories.Target, memories.get),
    "/api/change": (memories.Change, memories.change),
    "/api/forget": (memories.Doomed, memories.forget),
}
