"""The writes that wait for a person, and that person's verdicts."""

from dataclasses import asdict

from satchel import NotFoundError
from satchel.models import Model
from satchel_cli.viewer.memories import SAVE_SECONDS, Json
from satchel_hermes.memory import Review, Write

_MOST_SHOWN = 50


class Verdict(Model):
    """`key` names one write; several may be about the same memory."""

    key: str
    text: str | None = None


class Verdicts:
    def __init__(self, review: Review) -> None:
        self._review = review

    def waiting(self, _: Model) -> Json:
        writes = self._review.waiting()
        return {"writes": [self._describe(write) for write in writes[:_MOST_SHOWN]], "total": len(writes)}

    def approve(self, verdict: Verdict) -> Json:
        (saved,) = self._review.approve([self._write_of(verdict)], verdict.text, SAVE_SECONDS)
        return asdict(saved)

    def reject(self, verdict: Verdict) -> Json:
        self._review.reject([self._write_of(verdict)])
        return {}

    def _describe(self, write: Write) -> Json:
        changes = write.body if write.action == "update" else None
        return self._review.describe(write) | {"key": write.key, "changes": changes}

    def _write_of(self, verdict: Verdict) -> Write:
        for write in self._review.waiting():
            if write.key == verdict.key:
                return write
        raise NotFoundError("That write is no longer waiting. It may have been decided elsewhere.")
