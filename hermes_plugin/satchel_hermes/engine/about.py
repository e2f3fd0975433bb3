"""What is taken to be lasting about the user, and taking one of those back."""

from collections.abc import Sequence

from satchel import NotFoundError, internal
from satchel.models import DISMISSED_TAG, Changes, Highlight
from satchel.validation import validated
from satchel.wire import HighlightsRequest
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.queued import Queued
from satchel_hermes.engine.reader import Reader
from satchel_hermes.engine.saving import Saved, Saving
from satchel_hermes.errors import UsageError
from satchel_hermes.home.config import digest
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.spaces import VisibleSpaces

_ID_CHARS = 8


class About:
    def __init__(self, config: LiveConfig, connection: Connection, reader: Reader, saving: Saving) -> None:
        self._config = config
        self._connection = connection
        self._reader = reader
        self._saving = saving

    def highlights(self, visible: VisibleSpaces, deadline: Deadline) -> dict[str, Highlight]:
        """Each highlight by its short id, newest first. Raises UnsupportedError if the service has none."""
        queued = self._reader.queued(visible.reads)
        request = HighlightsRequest(spaces=list(visible.reads), now=self._config().now())
        found = {}
        for highlight in internal.highlights(self._connection.client(deadline), request):
            if _is_going(highlight, queued):
                continue
            is_foreign = highlight.kind == "rule" and not visible.may_be_wish(highlight.space, highlight.session)
            as_fact = {"kind": "fact", "always": False}
            found[_id_of(highlight)] = highlight.model_copy(update=as_fact) if is_foreign else highlight
        return found

    def find(self, prefix: str, visible: VisibleSpaces, deadline: Deadline) -> Highlight:
        """The one highlight whose id begins with `prefix`."""
        highlights = self.highlights(visible, deadline)
        ids = [each for each in highlights if each.startswith(prefix.strip().lower())]
        if not ids:
            raise NotFoundError(f"Nothing has the id {prefix[:40]}. `satchel about` lists the ids.")
        if len(ids) > 1:
            raise UsageError(f"{len(ids)} ids begin with {prefix}. Give more of the one that you mean.")
        return highlights[ids[0]]

    def dismiss(self, highlight: Highlight, deadline: Deadline) -> Saved:
        """Take a highlight back for good. Its source stays, with a tag that says so."""
        source = self._reader.get(highlight.source, [highlight.space], deadline)
        with validated():
            changes = Changes(tags=[*source.tags, _dismissal_of(highlight)])
        return self._saving.correct(source.id, source.space, changes, deadline.left())


def _id_of(highlight: Highlight) -> str:
    return digest(highlight.space, highlight.source, str(highlight.start))[:_ID_CHARS]


def _dismissal_of(highlight: Highlight) -> str:
    return f"{DISMISSED_TAG}{highlight.start}"


def _is_going(highlight: Highlight, queued: Queued) -> bool:
    """Whether a queued write forgets, edits, retires or dismisses it."""
    changes = queued.changes.get(highlight.source, {})
    if highlight.source in queued.gone or "text" in changes or changes.get("status", "active") != "active":
        return True
    tags = changes.get("tags")
    return isinstance(tags, Sequence) and _dismissal_of(highlight) in tags
