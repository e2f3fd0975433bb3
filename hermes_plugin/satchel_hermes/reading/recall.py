"""What the model is shown before it answers a message, found within the deadline or not at all."""

from dataclasses import dataclass, field

from satchel import Capability, DeadlineError, Match, Memory, SatchelError, UnavailableError
from satchel.models import Query
from satchel_hermes.gist import Gist
from satchel_hermes.reading.block import Block
from satchel_hermes.reading.reader import Found
from satchel_hermes.runtime import Runtime
from satchel_hermes.service.connection import Deadline
from satchel_hermes.state.context import Context
from satchel_hermes.state.health import RecallOutcome

_CHAT_BLOCKS = 3
_ONE_NOTE_CHARS = 450  # Room for a whole passage, which a smaller block then shortens.
_ONE_NOTE_TOKENS = 135
_PROFILE_SHARE = 0.3
_PROFILE_WAIT_SECONDS = 0.25
_WRAP_UP_SECONDS = 0.05  # Of the deadline, what is kept for writing the block.


@dataclass(frozen=True)
class Recalled:
    block: str = ""
    notes: list[tuple[Memory, Gist]] = field(default_factory=list)
    matches: list[Match] = field(default_factory=list)
    has_profile: bool = False
    outcome: RecallOutcome = "miss"
    error: SatchelError | None = None


def recall(
    runtime: Runtime,
    message: str,
    spaces: tuple[str, ...],
    *,
    deadline: Deadline | None = None,
    session: str | None = None,
    context: Context | None = None,
) -> Recalled:
    """The block for `message`, less what `context` already shows. Records nothing.

    With no message, as for a greeting, only the profile is considered.
    """
    settings = runtime.config().settings
    deadline = deadline or new_deadline(runtime)
    context = context or Context()
    tokens = _allowance(settings.max_recall_tokens, context)
    block = Block(tokens, context.shown, cite_sources=settings.cite_sources)
    reachable = runtime.breaker.allows(runtime.config().route)
    wants_profile = reachable and not context.has_profile and has_profile(runtime)
    if wants_profile:
        runtime.profiles.get(spaces)

    found = Found([])
    if text := runtime.reader.query_text(message):
        query = Query(
            text=text,
            spaces=list(spaces),
            purpose="recall",
            limit=settings.recall_top_k,
            types=settings.recall_types,
            min_score=settings.recall_min_score,
            max_chars=max(block.room, _ONE_NOTE_CHARS),
            skip_session=session or None,
            skip_since=context.since,
        )
        found = _search(runtime, query, deadline) if reachable else _skip(runtime, query)

    profile = None
    if wants_profile and not found.error:
        profile = runtime.profiles.get(spaces, min(_PROFILE_WAIT_SECONDS, deadline.left()))
    block.add(profile or [], int(block.room * _PROFILE_SHARE))
    from_profile = len(block.notes)
    block.add(found.matches)

    outcome: RecallOutcome = "hit" if len(block.notes) > from_profile else "miss"
    if found.error:
        outcome = "skipped" if not reachable else "timeout" if isinstance(found.error, DeadlineError) else "error"
    return Recalled(block.text(), block.notes, found.matches, profile is not None, outcome, found.error)


def new_deadline(runtime: Runtime) -> Deadline:
    seconds = runtime.config().settings.recall_deadline
    runtime.worker.keep_alive(seconds)
    return Deadline(max(seconds / 2, seconds - _WRAP_UP_SECONDS))


def has_profile(runtime: Runtime) -> bool:
    config = runtime.config()
    return config.settings.profile_warmup and config.can(Capability.PROFILE)


def _allowance(tokens: int, context: Context) -> int:
    """Hermes sends every block again with each later request, so blocks shrink as a chat gathers them."""
    left = tokens - context.shown_chars // (4 * _CHAT_BLOCKS)
    return max(left, tokens // 8, min(tokens, _ONE_NOTE_TOKENS))


def _search(runtime: Runtime, query: Query, deadline: Deadline) -> Found:
    found = runtime.reader.search(query, deadline)
    runtime.breaker.record(succeeded=found.error is None)
    if runtime.breaker.needs_probe():
        runtime.probe()
    return found if found.error else Found(runtime.reader.with_dependencies(found.matches, query.spaces, deadline))


def _skip(runtime: Runtime, query: Query) -> Found:
    runtime.probe()
    error = UnavailableError("The service has failed several times in a row, so recall is not waiting for it.")
    return Found(runtime.reader.search_queued(query), error)
