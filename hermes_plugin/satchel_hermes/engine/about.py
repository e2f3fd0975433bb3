"""What is taken to be lasting about the user, and correcting, pinning or taking back one of those."""

from collections.abc import Sequence
from typing import Any

from satchel import DeadlineError, Memory, NotFoundError, Origin, UnavailableError, dismissals, internal
from satchel.models import Changes, Highlight
from satchel.validation import validated
from satchel.wire import MAX_HIGHLIGHTS, HighlightsRequest
from satchel_hermes.engine.live_config import LiveConfig
from satchel_hermes.engine.queued import Queued
from satchel_hermes.engine.reader import Reader
from satchel_hermes.engine.saving import Saved, Saving
from satchel_hermes.errors import UsageError
from satchel_hermes.home.config import digest
from satchel_hermes.service.connection import Connection, Deadline
from satchel_hermes.spaces import VisibleSpaces

_ID_CHARS = 8
_LONGEST_PINNED_WHOLE = 200


class About:
    """A change may be given `seen`, the highlight's source as it was last read, so that it works in an outage."""

    def __init__(self, config: LiveConfig, connection: Connection, reader: Reader, saving: Saving) -> None:
        self._config = config
        self._connection = connection
        self._reader = reader
        self._saving = saving

    def highlights(
        self, visible: VisibleSpaces, deadline: Deadline, depth: int = MAX_HIGHLIGHTS
    ) -> dict[str, Highlight]:
        """Each highlight by its short id, newest first. Raises UnsupportedError if the service has none."""
        queued = self._reader.queued(visible.reads)
        request = HighlightsRequest(
            spaces=list(visible.reads), now=self._config().now(), depth=min(depth, MAX_HIGHLIGHTS)
        )
        found = {}
        for highlight in internal.highlights(self._connection.client(deadline), request):
            if _is_taken_back(highlight, queued):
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
            raise NotFoundError(
                f"No sentence has the id {prefix[:40]}. `satchel about` prints them first on each line."
            )
        if len(ids) > 1:
            raise UsageError(f"{len(ids)} ids begin with {prefix}. Give more of the one that you mean.")
        return highlights[ids[0]]

    def dismiss(self, highlight: Highlight, deadline: Deadline, seen: Memory | None = None) -> Saved:
        """Take a highlight back for good. Its source stays, with a tag that says so."""
        source, highlight = self._locate(highlight, deadline, seen)
        return self._change(source, deadline, tags=[*source.tags, dismissals.tag_for(highlight.start)])

    def restore(self, highlight: Highlight, deadline: Deadline, seen: Memory | None = None) -> Saved:
        """Undo `dismiss`."""
        source, highlight = self._locate(highlight, deadline, seen)
        return self._change(
            source, deadline, tags=[tag for tag in source.tags if tag != dismissals.tag_for(highlight.start)]
        )

    def pin(self, highlight: Highlight, pinned: bool, deadline: Deadline, seen: Memory | None = None) -> Saved:
        """Pin or unpin its source. From a long one, only the sentence is pinned, since the brief is small."""
        source, highlight = self._locate(highlight, deadline, seen)
        if not pinned or len(source.text) <= max(_LONGEST_PINNED_WHOLE, len(highlight.text)):
            return self._change(source, deadline, pinned=pinned)
        self._change(source, deadline, tags=[*source.tags, dismissals.tag_for(highlight.start)])
        # The copy cites its source, so that forgetting the source erases it too.
        return self._save_apart(highlight, highlight.text, deadline, [source.id], pinned=True, said_at=source.said_at)

    def correct(self, highlight: Highlight, text: str, deadline: Deadline, seen: Memory | None = None) -> Saved:
        """Reword the sentence in its source.

        A message keeps its date, so a later one with the old words would count as newer. A rule or a fact from a
        message is therefore also saved by itself, as of now, and takes the place of the highlight.
        """
        source, highlight = self._locate(highlight, deadline, seen)
        start, stop = highlight.start, highlight.start + len(highlight.text)
        saved = self._change(source, deadline, text=source.text[:start] + text + source.text[stop:])
        if saved.state == "refused":
            return saved
        is_saved_apart = source.type == "episode" and highlight.kind in ("rule", "fact") and not source.pinned
        # An edit drops the tags that dismiss other sentences, because they name places in the old text.
        growth = len(text) - len(highlight.text)
        dismissed = [place + growth if place >= stop else place for place in dismissals.places_in(source.tags)]
        if is_saved_apart:
            dismissed.append(start)
        if dismissed:
            tags = [*dismissals.other_tags(source.tags), *map(dismissals.tag_for, dismissed)]
            self._change(source, deadline, tags=tags)
        return self._save_apart(highlight, text, deadline) if is_saved_apart else saved

    def _locate(self, highlight: Highlight, deadline: Deadline, seen: Memory | None) -> tuple[Memory, Highlight]:
        """Its source, and the highlight where it stands now. An edit of another sentence may have moved it."""
        try:
            source = self._reader.get(highlight.source, [highlight.space], Deadline(deadline.left() / 2))
        except (UnavailableError, DeadlineError):
            amended = self._reader.queued([highlight.space]).amend([seen] if seen else [])
            if not amended:
                raise
            source = amended[0]
        if source.text.startswith(highlight.text, highlight.start):
            return source, highlight
        if highlight.text not in source.text:
            raise NotFoundError("That sentence was changed elsewhere after it was shown here, so nothing was saved.")
        return source, highlight.model_copy(update={"start": source.text.index(highlight.text)})

    def _change(self, source: Memory, deadline: Deadline, **fields: Any) -> Saved:
        with validated():
            changes = Changes(**fields)
        return self._saving.correct(source.id, source.space, changes, deadline.left())

    def _save_apart(
        self, highlight: Highlight, text: str, deadline: Deadline, sources: Sequence[str] = (), **fields: Any
    ) -> Saved:
        """Store a sentence as a memory of its own."""
        kind = "preference" if highlight.kind == "rule" and highlight.always else "fact"
        origin = Origin(kind="cli", session=highlight.session, sources=list(sources))
        return self._saving.store(
            text, "person", deadline.left(), type=kind, space=highlight.space, origin=origin, **fields
        )


def _id_of(highlight: Highlight) -> str:
    return digest(highlight.space, highlight.source, str(highlight.start))[:_ID_CHARS]


def _is_taken_back(highlight: Highlight, queued: Queued) -> bool:
    """Whether a queued write forgets, edits, retires or dismisses it."""
    changes = queued.changes.get(highlight.source, {})
    if highlight.source in queued.gone or "text" in changes or changes.get("status", "active") != "active":
        return True
    tags = changes.get("tags")
    return isinstance(tags, Sequence) and dismissals.tag_for(highlight.start) in tags
