"""`sync`: returns 0 once everything queued is delivered and fully searchable."""

import time
from argparse import Namespace

from satchel import RateLimitError, SatchelError, UnavailableError
from satchel_hermes.commands.arguments import Subparsers, command, runtime_of
from satchel_hermes.commands.output import counted, say, tell
from satchel_hermes.runtime import Runtime

_POLL_SECONDS = 0.1
_REPORT_SECONDS = 5
_STALLED_SECONDS = 300
_FRUITLESS_ATTEMPTS = 3
_LONGEST_WAIT = 60


def register(subparsers: Subparsers) -> None:
    command(subparsers, "sync", _sync, "Deliver everything queued, and wait until it is searchable.", "sync")


def deliver_all(runtime: Runtime) -> None:
    """Wait out rate limits and passing failures as long as writes keep going through."""
    fruitless = 0
    while True:
        before = runtime.health.last_success("write")
        try:
            if runtime.courier.deliver(patience=_STALLED_SECONDS):
                return
            raise SatchelError("Another process has been delivering for five minutes. See `satchel status`.")
        except (RateLimitError, UnavailableError) as error:
            fruitless = fruitless + 1 if runtime.health.last_success("write") == before else 0
            if fruitless >= _FRUITLESS_ATTEMPTS or (error.retry_after or 0) > _LONGEST_WAIT:
                raise
            time.sleep(error.retry_after or 0.25)


def await_indexing(runtime: Runtime) -> None:
    reported = progressed = time.monotonic()
    last = None
    while (account := runtime.account()).indexing or account.semantic_search != "ready":
        now = time.monotonic()
        if account.indexing != last:
            last, progressed = account.indexing, now
        if account.semantic_search == "unavailable" or now - progressed > _STALLED_SECONDS:
            raise SatchelError(
                f"Delivered, but searchable only by keyword. {account.problem or 'Indexing has stalled.'}"
            )
        if now - reported > _REPORT_SECONDS:
            reported = now
            tell(f"Indexing: {counted(account.indexing, 'passage')} to go.")
        time.sleep(_POLL_SECONDS)


def _sync(options: Namespace) -> int:
    runtime = runtime_of(options)
    runtime.mirror.catch_up()
    try:
        deliver_all(runtime)
        runtime.account()
        runtime.mirror.catch_up()  # If the account turned out to be a new one, it needs copies of its own.
        deliver_all(runtime)
        await_indexing(runtime)
    except SatchelError as error:
        pending = runtime.outbox.backlog(runtime.config()).pending
        kept = f" {counted(pending, 'write')} still safe on disk." if pending else ""
        raise SatchelError(runtime.connection.explain(error) + kept) from error
    backlog = runtime.outbox.backlog(runtime.config())
    if backlog.held:
        tell(f"{counted(backlog.held, 'write')} held for `satchel review`.")
    if undelivered := backlog.refused + backlog.stranded:
        raise SatchelError(f"{counted(undelivered, 'write')} could not be delivered. `satchel review` says why.")
    say("Everything is delivered and searchable.")
    return 0
