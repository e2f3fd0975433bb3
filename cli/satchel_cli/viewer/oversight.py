"""Watching over memory: its health, and what a message would recall."""

import math

from satchel import Capability, __version__
from satchel.models import Model
from satchel_cli.viewer.memories import SECONDS, Json, shown
from satchel_hermes.hermes.wrappers import spoken
from satchel_hermes.memory import HomeMemory, Recalled
from satchel_hermes.screen.labels import size_of
from satchel_hermes.setup import plugin_folder
from satchel_hermes.spaces import OWNER


class Message(Model):
    text: str


class Oversight:
    def __init__(self, memory: HomeMemory) -> None:
        self._memory = memory

    def about(self, _: Model) -> Json:
        """What can be said without asking the service."""
        config = self._memory.config()
        return {
            "version": __version__,
            "service": config.service_title,
            "space": config.settings.space,
            "can": [capability for capability in Capability if config.can(capability)],
        }

    def health(self, _: Model) -> Json:
        report = self._memory.status.report(plugin_folder.check(self._memory.home))
        stranded = self._memory.delivery.backlog().stranded if report.pending else 0
        return report.as_json() | {"to_review": report.held + report.refused + stranded}

    def recall(self, message: Message) -> Json:
        """What Hermes is given for the first message of a new chat of the owner's."""
        visible = self._memory.access.visible_to(OWNER)
        recalled = self._memory.recall.preview(spoken(message.text), visible, SECONDS)
        in_block = {note.id for note, _ in recalled.notes}
        scores = {match.id: match.score for match in recalled.matches}
        return {
            "block": recalled.block,
            "tokens": math.ceil(size_of(recalled.block) / 4),
            "budget": self._memory.config().settings.max_recall_tokens,
            "milliseconds": round(recalled.seconds * 1000),
            "shown": [shown(note) | {"score": scores.get(note.id)} for note, _ in recalled.notes],
            "left_out": [shown(match) for match in recalled.matches if match.id not in in_block],
            "cautions": self._cautions(recalled),
            "problem": recalled.error and self._memory.explain(recalled.error),
        }

    def _cautions(self, recalled: Recalled) -> list[str]:
        """Why a real chat would be given less than this."""
        settings = self._memory.config().settings
        cautions = []
        if self._memory.pause.is_on():
            cautions.append("Memory is paused, so Hermes is shown none of this until `satchel resume`.")
        if not settings.auto_recall:
            cautions.append("`auto_recall` is off, so Hermes is shown none of this.")
        if recalled.seconds > settings.recall_deadline:
            cautions.append("This took longer than `recall_deadline`, so a chat would have gone without it.")
        if not recalled.searched:
            cautions.append("A message this slight is not searched for.")
        return cautions
