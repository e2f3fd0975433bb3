"""Decides what of a finished turn is worth keeping, and queues it."""

import re
from collections.abc import Sequence
from contextlib import suppress

from satchel import Turn
from satchel_hermes.errors import OutboxError
from satchel_hermes.gist import Gist, gist
from satchel_hermes.runtime import Runtime
from satchel_hermes.screen.speech import is_filler

_LONGEST_ECHO = 400
_SHORT_ANSWER_WORDS = 2  # "47" to a new question is no repeat.
_RESTATED_SHARE = 0.6
_ONE_CLAUSE = re.compile(r"[^.,;:!?\n。，；！？]*[?？]")


def capture(runtime: Runtime, user: str, assistant: str, *, session: str, space: str, shown: Sequence[Gist]) -> None:
    """`shown` is what recall put in front of the model, which must not come back as a memory of its own."""
    user, assistant = ("" if is_filler(text) else runtime.writer.screened(text) for text in (user, assistant))
    with suppress(OutboxError):  # Keeping a repeat is better than losing a turn.
        user, assistant = _without_repeats(runtime, space, user, assistant)
        if assistant and len(assistant) <= _LONGEST_ECHO:
            user, assistant = _without_echo(user, assistant, [*shown, *runtime.recent.facts(space)])
    if memories := Turn(user=user, assistant=assistant, session=session or "unknown", space=space).memories():
        runtime.writer.capture(memories)


def _without_repeats(runtime: Runtime, space: str, user: str, assistant: str) -> tuple[str, str]:
    old_user = not user or runtime.recent.has(space, user, "user")
    old_assistant = not assistant or runtime.recent.has(space, assistant, "assistant")
    if old_user and old_assistant:
        return "", ""
    keep_user, keep_assistant = not old_user or _is_short(user), not old_assistant or _is_short(assistant)
    return user if keep_user else "", assistant if keep_assistant else ""


def _is_short(text: str) -> bool:
    return len(text) < 20 and len(text.split()) <= _SHORT_ANSWER_WORDS


def _without_echo(user: str, assistant: str, notes: Sequence[Gist]) -> tuple[str, str]:
    """Drop a reply that only restates a note, and with it a question that only asked for that note."""
    if not notes:
        return user, assistant
    asked, answered = gist(user[: _LONGEST_ECHO * 4]), gist(assistant)
    for note in notes:
        restates = len(note & (answered | asked)) >= max(2, _RESTATED_SHARE * len(note))
        if restates and answered & note and answered <= note | asked:
            # One word more is a rewording in a bare question, but news in "I'm pregnant. What is the boat called?".
            leeway = 1 if _ONE_CLAUSE.fullmatch(user) else 0
            only_asked = user.endswith(("?", "？")) and len(asked - note) <= leeway and len(user) <= _LONGEST_ECHO
            if only_asked or answered <= note:
                return "" if only_asked else user, ""
    return user, assistant
