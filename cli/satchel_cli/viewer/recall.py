"""What Hermes would be given for a message, and what it would nearly have been given."""

import math

from satchel import SatchelError
from satchel.models import Model, Name
from satchel_cli.viewer.showing import SECONDS, Json, shown
from satchel_cli.viewer.wording import explain, problem
from satchel_hermes.hermes.chat import OUTAGE_NOTICE
from satchel_hermes.hermes.rehearsal import near_misses, rehearse
from satchel_hermes.memory import HomeMemory, RecallResult
from satchel_hermes.screen.labels import size_of


class TrialMessage(Model):
    text: str
    session: Name | None = None  # The chat that it would continue.


class RecallView:
    def __init__(self, memory: HomeMemory) -> None:
        self._memory = memory

    def rehearse(self, message: TrialMessage) -> Json:
        memory, settings = self._memory, self._memory.config().settings
        recalled = rehearse(memory, message.text, SECONDS, message.session or "")
        cautions = cautions_about(memory)
        is_off = bool(cautions)
        if recalled.seconds > settings.recall_deadline:
            cautions.append("This took longer than `recall_deadline`, so a chat would have gone without it.")
        if not recalled.searched:
            cautions.append("Nothing is searched for: the message is too slight, or off the record.")
        try:
            misses = near_misses(memory, recalled, SECONDS)
        except SatchelError as error:
            misses = []
            cautions.append(f"The near misses could not be had. {explain(memory, error)}")
        block = "" if is_off else _with_notice(recalled)
        for_message = {(match.id, match.text) for match in recalled.matches}
        return {
            "block": block,
            "tokens": tokens_in(block),
            "budget": settings.max_recall_tokens,
            "milliseconds": round(recalled.seconds * 1000),
            "is_off": is_off,
            "shown": [
                shown(note, message.text) | {"in_brief": (note.id, note.text) not in for_message}
                for note, _ in recalled.notes
            ],
            "misses": [
                shown(miss.match, message.text) | {"reason": miss.reason, "other": miss.other} for miss in misses
            ],
            "cautions": cautions,
            "problem": problem(memory, recalled.error),
        }


def cautions_about(memory: HomeMemory) -> list[str]:
    """Why Hermes is given nothing at all just now."""
    cautions = []
    if memory.pause.is_on():
        cautions.append("Memory is paused, so Hermes is shown nothing until `satchel resume`.")
    if not memory.config().settings.auto_recall:
        cautions.append("`auto_recall` is off, so Hermes is shown nothing.")
    return cautions


def tokens_in(block: str) -> int:
    return math.ceil(size_of(block) / 4)


def _with_notice(recalled: RecallResult) -> str:
    return "\n".join(filter(None, [OUTAGE_NOTICE if recalled.error else "", recalled.block]))
