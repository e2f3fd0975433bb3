"""About you: the highlights, what can be done to one, and the brief."""

import time
from contextlib import suppress
from datetime import date
from typing import Annotated, Literal, get_args

from pydantic import Field

from satchel import Capability, NotFoundError, SatchelError, UnsupportedError
from satchel.models import Highlight, HighlightKind, Memory, Model, Text
from satchel_cli.viewer.editing import Editing, check_text_remains, still_in_file
from satchel_cli.viewer.recall import cautions_about, tokens_in
from satchel_cli.viewer.showing import SAVE_SECONDS, SECONDS, Json, all_shown, shown
from satchel_cli.viewer.spaces import Spaces
from satchel_cli.viewer.wording import fate, problem
from satchel_hermes.hermes.rehearsal import rehearse
from satchel_hermes.memory import Deadline, HomeMemory, Saved
from satchel_hermes.screen.screening import screened
from satchel_hermes.spaces import OWNER

_SPARE = 50  # Of the highlights that the service looks at, some turn out to be withdrawn.
_SETTLE_SECONDS = 2
_POLL_SECONDS = 0.1


class KindWanted(Model):
    kind: HighlightKind | None = None
    most: Annotated[int, Field(ge=1, le=100_000)] = 8
    after_change: bool = False


class BriefWanted(Model):
    after_change: bool = False


class Amendment(Model):
    highlight: Highlight
    action: Literal["dismiss", "restore", "pin", "unpin", "correct"]
    text: Text | None = None
    seen: Memory | None = None  # Its source, if the page has that.


class Quotation(Model):
    highlight: Highlight


class AboutView:
    def __init__(self, memory: HomeMemory, spaces: Spaces, editing: Editing) -> None:
        self._memory = memory
        self._spaces = spaces
        self._editing = editing

    def highlights(self, wanted: KindWanted) -> Json:
        """The highlights by kind. Where the service has none, `saved` has its pins and preferences instead."""
        has_queued = self._memory.delivery.has_queued()  # Asked first, since it may be delivered meanwhile.
        if wanted.after_change:
            self._wait_for_marking()
        memory, deadline = self._memory, Deadline(SECONDS)
        visible = memory.access.visible_to(OWNER)
        try:
            try:
                found = list(memory.about.highlights(visible, deadline, wanted.most + _SPARE).values())
            except UnsupportedError:
                saved = memory.brief(visible.reads, deadline) if memory.config().can(Capability.PROFILE) else []
                return {"saved": all_shown(memory, saved)}
            pinned = {pin.id for pin in memory.scan.pins(visible.reads, deadline)}
        except SatchelError as error:
            return {"queued": all_shown(memory, self._editing.queued(visible.reads)), "problem": problem(memory, error)}
        found.sort(key=lambda each: each.due or date.max)
        kinds = {}
        for kind in [wanted.kind] if wanted.kind else get_args(HighlightKind):
            of_kind = [each for each in found if each.kind == kind]
            items = [
                each.model_dump(mode="json") | {"pinned": each.source in pinned} for each in of_kind[: wanted.most]
            ]
            kinds[kind] = {"items": items, "has_more": len(of_kind) > wanted.most}
        return {"kinds": kinds, "is_reading": self._is_marking(), "has_queued": has_queued}

    def brief(self, wanted: BriefWanted) -> Json:
        """The block for a chat that begins with nothing to search for."""
        memory = self._memory
        if wanted.after_change:
            self._wait_for_marking()
        recalled = rehearse(memory, "", SECONDS)
        cautions = cautions_about(memory)
        if not memory.config().settings.profile_warmup:
            cautions.append("`profile_warmup` is off, so there is no brief.")
        elif memory.briefs.is_enabled() and not recalled.has_brief:
            cautions.append("The service did not give the brief. Health says whether it is working.")
        return {"block": recalled.block, "tokens": tokens_in(recalled.block), "cautions": cautions}

    def source(self, quotation: Quotation) -> Json:
        highlight = quotation.highlight
        return shown(self._memory.get(highlight.source, self._spaces.only(highlight.space), Deadline(SECONDS)))

    def amend(self, amendment: Amendment) -> Json:
        highlight = amendment.highlight
        self._spaces.only(highlight.space)
        check_text_remains(amendment.text, self._memory.config())
        text = screened(amendment.text or highlight.text, self._memory.config()).strip()
        try:
            saved = self._apply(amendment, text)
        except NotFoundError:
            if amendment.action != "correct":
                raise
            # The sentence was changed elsewhere. If its whole source is gone, asking for that raises again.
            return {"conflict": self.source(Quotation(highlight=highlight))}
        now = highlight.model_dump(mode="json")
        if amendment.action == "correct":
            now["text"] = text
        if saved.id != highlight.source:  # It has been saved by itself.
            now |= {"source": saved.id, "start": 0}
            if amendment.action == "correct":
                now["said_at"] = self._memory.config().now().isoformat()
        is_taken_back = amendment.action in ("correct", "dismiss")
        return fate(saved) | {
            "highlight": now,
            "redacted": amendment.text is not None and text != amendment.text.strip(),
            "elsewhere": still_in_file(self._memory, highlight.source) if is_taken_back else None,
        }

    def _apply(self, amendment: Amendment, text: str) -> Saved:
        about, highlight, deadline = self._memory.about, amendment.highlight, Deadline(2 * SAVE_SECONDS)
        seen = amendment.seen
        if seen and (seen.id, seen.space) != (highlight.source, highlight.space):
            seen = None
        if amendment.action == "dismiss":
            return about.dismiss(highlight, deadline, seen)
        if amendment.action == "restore":
            return about.restore(highlight, deadline, seen)
        if amendment.action in ("pin", "unpin"):
            return about.pin(highlight, amendment.action == "pin", deadline, seen)
        return about.correct(highlight, text, deadline, seen)

    def _wait_for_marking(self) -> None:
        """Give the service a moment to read what has just changed."""
        deadline = Deadline(_SETTLE_SECONDS)
        while deadline.left() and self._is_marking():
            time.sleep(_POLL_SECONDS)

    def _is_marking(self) -> bool:
        """Whether the service has memories that it has yet to read for highlights."""
        if self._memory.config().can(Capability.BATCH):
            with suppress(SatchelError):  # Whatever is asked next reports it.
                return self._memory.connection.account(Deadline(_SETTLE_SECONDS)).indexing > 0
        return False
