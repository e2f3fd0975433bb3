"""`distill`: has a language model read what it is owed, now."""

import sys
import time
from argparse import Namespace
from typing import TYPE_CHECKING

from satchel import SatchelError
from satchel_hermes.commands import dates
from satchel_hermes.commands.arguments import Subparsers, command, memory_of
from satchel_hermes.commands.sync import await_indexing
from satchel_hermes.errors import SetupError
from satchel_hermes.hermes.undo import follow_undoing
from satchel_hermes.memory import Deadline, HomeMemory
from satchel_hermes.terminal.output import confirm, counted, duration, is_interactive, say, tell

if TYPE_CHECKING:
    from satchel_hermes.memory import Ask, DistillingPlan, JobRunner

_LOCK_SECONDS = 600
_MOST_FAILURES_IN_A_ROW = 3
_POLL_SECONDS = 0.5
_BAR_CHARS = 20


def register(subparsers: Subparsers) -> None:
    summary = "Have Hermes's model read the chats that are waiting for it, now. It runs only inside Hermes."
    parser = command(subparsers, "distill", _distill, summary, "distill", "distill --since 2026-03")
    parser.add_argument(
        "--since", type=dates.when, metavar="WHEN", help="add earlier and imported chats, after an estimate"
    )


def _distill(options: Namespace) -> int:
    memory = memory_of(options)
    try:
        return _run(memory, options)
    except SetupError:
        raise
    except SatchelError as error:
        raise SatchelError(memory.explain(error)) from error


def _run(memory: HomeMemory, options: Namespace) -> int:
    config = memory.config()
    is_lent = config.settings.distill == "hermes"
    if not is_lent and not memory.earlier_chats.service_has_model():
        raise SetupError(f"Distilling is off. `{config.home.command('config distill hermes')}` turns it on.")
    if not (is_lent or options.since):
        say("The service's own model reads each chat once it is quiet. With --since, it reads them now.")
        return 0
    ask = _borrow(memory, options) if is_lent else None
    follow_undoing(memory.home, memory.undo, memory.contexts)
    memory.delivery.deliver_all()
    if options.since:
        spaces = memory.access.all_spaces(Deadline(60))
        plan = memory.earlier_chats.plan(spaces, dates.start_of(options.since, config.zone))
        if not _agrees_to(plan, config.settings.distill_daily_requests if is_lent else None):
            say("Nothing was sent.")
            return 0
        if ask is None:
            memory.earlier_chats.owe_to_service(plan)
            return _await_service(memory)
        memory.earlier_chats.owe_to_hermes(plan)
    assert ask is not None
    with memory.distilling.lock(_LOCK_SECONDS) as acquired:
        if not acquired:
            raise SatchelError("Another process has been distilling for ten minutes. See `satchel status`.")
        failure = _work_off(memory.distilling, ask)
    if failure:
        raise failure
    await_indexing(memory.connection)
    return 0


def _borrow(memory: HomeMemory, options: Namespace) -> "Ask":
    if not getattr(options, "in_hermes", False):
        profile = "" if memory.home.profile == "default" else f" -p {memory.home.profile}"
        raise SetupError(f"Only Hermes can ask its model. Run this as `hermes{profile} satchel distill`.")
    from satchel_hermes.hermes.lent_model import borrow

    return borrow(memory.home)


def _agrees_to(plan: "DistillingPlan", daily_requests: int | None) -> bool:
    """Give the estimate, and on a terminal ask whether to go on."""
    if plan.turns_of_other_homes:
        tell(f"Left out: {counted(plan.turns_of_other_homes, 'turn')} that this home neither captured nor imported.")
    if not plan.requests:
        tell("No earlier chat is unread.")
        return True
    say(
        f"Estimate: {counted(plan.turns, 'earlier turn')} will take about {counted(plan.requests, 'request')} "
        f"and {round(plan.tokens, -2):,} tokens."
    )
    if daily_requests and plan.requests > daily_requests:
        say(f"At most {counted(daily_requests, 'request')} a day are made. The rest follow on later days.")
    return not is_interactive() or confirm("Go on?")


def _work_off(jobs: "JobRunner", ask: "Ask") -> SatchelError | None:
    """Give each stretch one try, say what was done, and return the last failure."""
    from satchel_hermes.memory import LentModelError

    before, bar = jobs.budget.usage(), _Bar(jobs.turns())
    failure: SatchelError | None = None
    passed_over = set()
    while chat := next((each for each in jobs.chats() if (each.space, each.session) not in passed_over), None):
        if refused := jobs.budget.seconds_refused():
            failure = SatchelError(f"The model's provider asked for a pause. Try again in {duration(refused)}.")
        if refused or not jobs.budget.requests_left():
            break
        try:
            if jobs.answer_next(chat, ask) == "busy":
                passed_over.add((chat.space, chat.session))
        except LentModelError as error:
            failure = error
            passed_over.add((chat.space, chat.session))
            if not error.blames_request or jobs.budget.usage().failures >= _MOST_FAILURES_IN_A_ROW:
                break
        bar.show(jobs.turns())
    bar.end()
    after = jobs.budget.usage()
    requests, tokens = after.requests - before.requests, after.tokens - before.tokens
    say(f"Made {counted(requests, 'request')}, with {counted(tokens, 'token')}.")
    if owed := jobs.turns():
        spent = "" if jobs.budget.requests_left() else " Today's `distill_daily_requests` are used up."
        say(f"Still owed: {counted(owed, 'turn')}.{spent}")
    if set_aside := jobs.turns(set_aside=True):
        say(f"Set aside after three tries: {counted(set_aside, 'turn')}. --since tries them again.")
    return failure


def _await_service(memory: HomeMemory) -> int:
    """The service's own model does the work, and goes on if this is interrupted."""
    bar = _Bar(memory.connection.account().distilling)
    while (account := memory.connection.account()).distilling and not account.problem:
        bar.show(account.distilling)
        time.sleep(_POLL_SECONDS)
    bar.show(account.distilling)
    bar.end()
    if account.problem:
        raise SatchelError(account.problem)
    await_indexing(memory.connection)
    say("The service's model has read them.")
    return 0


class _Bar:
    """On a terminal, one line that is redrawn. Elsewhere, a new line for each step."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._line = ""

    def show(self, left: int) -> None:
        share = max(0, 1 - left / self._total) if self._total else 1
        line = f"[{('#' * round(share * _BAR_CHARS)).ljust(_BAR_CHARS, '-')}] {share:.0%}"
        if sys.stderr.isatty():
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        elif line != self._line:
            tell(line)
        self._line = line

    def end(self) -> None:
        if self._line and sys.stderr.isatty():
            tell()
