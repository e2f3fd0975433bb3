"""Watching over memory: its health, the writes that wait for a person, and what a message would recall."""

from dataclasses import asdict

from satchel import Capability, NotFoundError, __version__
from satchel.models import Model
from satchel_cli.viewer.memories import SAVE_SECONDS, SECONDS, Json, explained, shown
from satchel_hermes.reading.block import size_of
from satchel_hermes.reading.recall import has_profile, recall
from satchel_hermes.report import report
from satchel_hermes.runtime import Runtime
from satchel_hermes.screen.speech import is_filler
from satchel_hermes.service.connection import Deadline
from satchel_hermes.spaces import OWNER
from satchel_hermes.state.outbox import Write
from satchel_hermes.writing import reviewing, saving

_MOST_REVIEWED_AT_ONCE = 50


class Message(Model):
    text: str


class Verdict(Model):
    """`key` names one write; several may be about the same memory."""

    key: str
    text: str | None = None


def about(runtime: Runtime, _: Model) -> Json:
    """What can be said without asking the service."""
    config = runtime.config()
    return {
        "version": __version__,
        "service": config.service_title,
        "space": config.settings.space,
        "can": [capability for capability in Capability if config.can(capability)],
    }


def health(runtime: Runtime, _: Model) -> Json:
    found = report(runtime)
    stranded = runtime.outbox.backlog(runtime.config()).stranded if found.pending else 0
    return found.as_json() | {"to_review": found.held + found.refused + stranded}


def recalled(runtime: Runtime, message: Message) -> Json:
    """As for the first message of a new chat of the owner's."""
    settings, spaces, text = runtime.config().settings, runtime.reach(OWNER).reads, message.text.strip()
    if has_profile(runtime):
        runtime.profiles.clear()
        runtime.profiles.get(spaces, SAVE_SECONDS)  # A chat has loaded it by the time that anyone has typed.
    searched = len(text) >= settings.min_prompt_length and not is_filler(text)
    deadline = Deadline(SECONDS)
    result = recall(runtime, text if searched else "", spaces, deadline=deadline)
    in_block = {memory.id for memory, _ in result.notes}
    scores = {match.id: match.score for match in result.matches}
    cautions = {
        "Memory is paused, so Hermes is shown none of this until `satchel resume`.": runtime.pause.is_on(),
        "`auto_recall` is off, so Hermes is shown none of this.": not settings.auto_recall,
        "This took longer than `recall_deadline`, so a chat would have gone without it.": (
            deadline.spent() > settings.recall_deadline
        ),
        "A message this slight is not searched for.": not searched,
    }
    return {
        "block": result.block,
        "tokens": -(-size_of(result.block) // 4),
        "budget": settings.max_recall_tokens,
        "milliseconds": round(deadline.spent() * 1000),
        "shown": [shown(memory) | {"score": scores.get(memory.id)} for memory, _ in result.notes],
        "left_out": [shown(match) for match in result.matches if match.id not in in_block],
        "cautions": [sentence for sentence, applies in cautions.items() if applies],
        "problem": result.error and explained(runtime, result.error),
    }


def waiting(runtime: Runtime, _: Model) -> Json:
    writes = reviewing.waiting(runtime)
    described = [
        reviewing.describe(write) | {"key": write.key, "changes": write.body if write.action == "update" else None}
        for write in writes[:_MOST_REVIEWED_AT_ONCE]
    ]
    return {"writes": described, "total": len(writes)}


def approve(runtime: Runtime, verdict: Verdict) -> Json:
    write = _write_of(runtime, verdict)
    reviewing.approve(runtime, write, verdict.text)
    released = next((other for other in runtime.outbox.about(write.memory_id) if other.seq == write.seq), write)
    return asdict(saving.follow(runtime, released, SAVE_SECONDS))


def reject(runtime: Runtime, verdict: Verdict) -> Json:
    reviewing.reject(runtime, [_write_of(runtime, verdict)])
    return {}


def _write_of(runtime: Runtime, verdict: Verdict) -> Write:
    for write in reviewing.waiting(runtime):
        if write.key == verdict.key:
            return write
    raise NotFoundError("That write is no longer waiting. It may have been decided elsewhere.")
