"""`repair`: checks both databases, and salvages what can be read of a damaged one."""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterator

from satchel import SatchelError
from satchel_hermes.commands.arguments import Subparsers, command, home_of
from satchel_hermes.home.paths import Home
from satchel_hermes.memory import Delivery, Mirror, memory_for
from satchel_hermes.service.connection import Connection
from satchel_hermes.service.private_database import PrivateDatabase, Salvage
from satchel_hermes.terminal.output import confirm, counted, say, tell

_LOST_WITH_TABLE = {
    "tombstones": "Part of the list of forgotten ids was destroyed. Nothing forgotten is back, but importing an older "
    "export could bring some of it back.",
    "dismissals": "Some dismissed highlights may show again.",
    "jobs": "Some turns that waited for the language model will not be distilled.",
}


def register(subparsers: Subparsers) -> None:
    summary = "Check both databases, and salvage what can be read of a damaged one."
    parser = command(subparsers, "repair", _repair, summary, "repair", "repair --yes")
    parser.add_argument("--yes", action="store_true", help="repair without asking")


def _repair(options: Namespace) -> int:
    memory = memory_for(home_of(options))
    database = memory.repair.private_database()
    damaged_outboxes = memory.repair.outbox()
    for path in damaged_outboxes:
        say(f"The outbox was damaged. What could be read is in a new one, and the old one is kept as {path}.")
    if not damaged_outboxes:
        say("The outbox is sound.")
    if database is None:
        say("The memories are with a service elsewhere, whose database cannot be checked from here.")
    elif fault := database.fault():
        _ask_to_repair(memory.home, database, fault, agreed=options.yes)
        salvage = memory.repair.memories(database)
        for sentence in _account_of(salvage):
            say(sentence)
        if memory.home.is_installed():
            _deliver_queued(memory.connection, memory.mirror, memory.delivery)
    else:
        say(f"The database {database.path} is sound.")
    return 0


def _ask_to_repair(home: Home, database: PrivateDatabase, fault: str, *, agreed: bool) -> None:
    """Say what repairing would do, and raise unless the user agrees to it."""
    say(f"The database {database.path} is {fault}.")
    if fault == "damaged":
        plan = "Repairing copies all that can be read into a new one, and keeps the damaged file."
    else:
        plan = "If you have a backup, put it there instead. Repairing starts a new one, without the old memories."
    tell(plan)
    if not (agreed or confirm("Repair it?")):
        raise SatchelError(f"It was left as it is. To repair it, run `{home.command('repair --yes')}`.")


def _deliver_queued(connection: Connection, mirror: Mirror, delivery: Delivery) -> None:
    try:
        connection.account()
        mirror.catch_up()
        delivery.deliver_all()
    except SatchelError as error:
        raise SatchelError(f"It is repaired, but queued writes still wait. {connection.explain(error)}") from error
    say("Queued writes are delivered. The index is being rebuilt; `satchel sync` waits for it.")


def _account_of(salvage: Salvage) -> Iterator[str]:
    """What was salvaged, what was lost, and what is left to do."""
    yield f"Salvaged {counted(salvage.salvaged, 'memory', 'memories')}."
    if salvage.without_details:
        yield f"{salvage.without_details:,} of them lost their tags, and perhaps which chat they came from."
    days: defaultdict[str, list[str]] = defaultdict(list)
    for lost in salvage.lost:
        days[lost["space"]].append(lost["said_at"][:10])
    for space, dates in days.items():
        period = f"on {dates[0]}" if dates[0] == dates[-1] else f"from {dates[0]} to {dates[-1]}"
        yield f"Lost {counted(len(dates), 'memory', 'memories')} in the space {space}, said {period} (UTC)."
    if salvage.may_have_lost_more:
        yield "Any other memories are lost, and so is the record of how many there were."
    if salvage.lost or salvage.may_have_lost_more:
        yield "`satchel import` brings back what an export, or Hermes's own history, still holds."
    else:
        yield "No memory was lost."
    for table in salvage.incomplete_tables:
        if table in _LOST_WITH_TABLE:
            yield _LOST_WITH_TABLE[table]
    for path in salvage.kept:
        yield f"The damaged file is kept as {path}. Forgetting cannot reach into it, so delete it when you are done."
