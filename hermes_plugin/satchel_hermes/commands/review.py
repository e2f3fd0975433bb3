"""`review`: the writes that wait for a person."""

from argparse import Namespace

from satchel_hermes.commands.arguments import Subparsers, add_json, command, memory_of, not_blank
from satchel_hermes.errors import UsageError
from satchel_hermes.memory import Review, Write, only_match, shortened_among
from satchel_hermes.terminal.layout import is_terminal
from satchel_hermes.terminal.output import ago, counted, say, say_json, say_wrapped, tell

_DELIVERY_SECONDS = 15


def register(subparsers: Subparsers) -> None:
    summary = "Show the writes that are held, refused, or queued for another account."
    parser = command(subparsers, "review", _show, summary, "review", "review approve 3f2a9c1e", "review reject --all")
    add_json(parser)
    verdicts = parser.add_subparsers(title="verdicts", metavar="VERDICT")
    examples = ("review approve 3f2a9c1e", 'review approve 3f2a9c1e --text "Corrected wording"')
    approve = command(verdicts, "approve", _approve, "Send them to the current account.", *examples)
    approve.add_argument("--text", help="edit: store this in place of what one write says")
    for verdict in (approve, command(verdicts, "reject", _reject, "Discard them.", "review reject 3f2a9c1e")):
        verdict.add_argument(
            "ids", nargs="*", type=not_blank, metavar="ID", help="an id from `satchel review`, or the start of one"
        )
        verdict.add_argument("--all", action="store_true", help="everything that waits")


def _show(options: Namespace) -> int:
    review = memory_of(options).review
    writes = review.waiting()
    if options.json:
        say_json([review.describe(write) for write in writes])
        return 0
    ids = [write.memory_id for write in writes]
    short = shortened_among(ids, set(ids)) if is_terminal() else {}
    for write in writes:
        shown_id = short.get(write.memory_id, write.memory_id)
        say(f"{shown_id}  {write.state} {write.action}, {ago(write.queued_at)}, in {write.space}")
        # In full: what a reviewer does not see is where an injection would hide.
        say_wrapped(f"  {write.reason}", write.text or write.body, whole=True)
    tell("Next: `satchel review approve ID [--text EDITED]` or `reject ID`." if writes else "Nothing waits for review.")
    return 0


def _approve(options: Namespace) -> int:
    review = memory_of(options).review
    writes = _chosen(review, options)
    if options.text is not None and len(writes) != 1:
        raise UsageError("--text edits one write. Give exactly one id.")
    results = review.approve(writes, options.text, _DELIVERY_SECONDS)
    left = sum(saved.state != "delivered" for saved in results)
    fate = f"{left} not delivered yet; see `satchel status`" if left else "delivered"
    say(f"Approved {counted(len(writes), 'write')}: {fate}.")
    return 0


def _reject(options: Namespace) -> int:
    review = memory_of(options).review
    writes = _chosen(review, options)
    review.reject(writes)
    say(f"Rejected {counted(len(writes), 'write')}.")
    return 0


def _chosen(review: Review, options: Namespace) -> list[Write]:
    if options.all == bool(options.ids):
        raise UsageError("Give either ids from `satchel review`, or --all.")
    waiting = review.waiting()
    if options.all:
        return waiting
    known = [write.memory_id for write in waiting]
    return review.find([only_match(each, known) for each in options.ids])
