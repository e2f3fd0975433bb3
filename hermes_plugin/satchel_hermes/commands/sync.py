"""`sync`: returns 0 once everything queued is delivered and fully searchable."""

import time
from argparse import Namespace

from satchel import SatchelError
from satchel_hermes.commands.arguments import Subparsers, command, memory_of
from satchel_hermes.hermes.undo import follow_undoing
from satchel_hermes.service.connection import Connection
from satchel_hermes.terminal.output import counted, say, tell

_POLL_SECONDS = 0.1
_REPORT_SECONDS = 5
_STALLED_SECONDS = 300


def register(subparsers: Subparsers) -> None:
    command(subparsers, "sync", _sync, "Deliver everything queued, and wait until it is searchable.", "sync")


def await_indexing(connection: Connection) -> None:
    """Wait until the service can find everything by meaning, and report progress meanwhile."""
    reported = progressed = time.monotonic()
    last = change = None
    while (account := connection.account()).indexing or account.semantic_search != "ready":
        now = time.monotonic()
        if account.model_change and account.model_change != change:
            tell(change := account.model_change)
        if account.indexing != last or account.model_change:  # A download shows no progress, and ends if it stalls.
            last, progressed = account.indexing, now
        if account.semantic_search == "unavailable" or now - progressed > _STALLED_SECONDS:
            raise SatchelError(
                f"Delivered, but searchable only by keyword. {account.problem or 'Indexing has stalled.'}"
            )
        if now - reported > _REPORT_SECONDS:
            reported = now
            tell(f"Indexing: {counted(account.indexing, 'passage')} to go.")
        time.sleep(_POLL_SECONDS)
    if account.model_change and account.model_change != change:  # Work that goes on, and that nothing waits for.
        tell(account.model_change)
    if account.problem:
        tell(f"Warning: {account.problem}")


def _sync(options: Namespace) -> int:
    memory = memory_of(options)
    follow_undoing(memory.home, memory.undo, memory.contexts)
    memory.mirror.catch_up()
    try:
        memory.delivery.deliver_all()
        memory.connection.account()
        memory.mirror.catch_up()  # If the account turned out to be a new one, it needs copies of its own.
        memory.delivery.deliver_all()
        await_indexing(memory.connection)
    except SatchelError as error:
        pending = memory.delivery.backlog().pending
        kept = f" {counted(pending, 'write')} still safe on disk." if pending else ""
        raise SatchelError(memory.explain(error) + kept) from error
    backlog = memory.delivery.backlog()
    if backlog.held:
        tell(f"{counted(backlog.held, 'write')} held for `satchel review`.")
    if undelivered := backlog.refused + backlog.stranded:
        raise SatchelError(f"{counted(undelivered, 'write')} could not be delivered. `satchel review` says why.")
    say("Everything is delivered and searchable.")
    return 0
