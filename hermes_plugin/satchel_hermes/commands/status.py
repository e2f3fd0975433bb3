"""`status`: the report, for people or for programs."""

from argparse import Namespace
from collections.abc import Iterator
from datetime import datetime

from satchel_hermes.commands.arguments import Subparsers, add_json, command, home_of
from satchel_hermes.home.settings import PRIVATE
from satchel_hermes.memory import Report, memory_for
from satchel_hermes.setup import plugin_folder
from satchel_hermes.terminal.output import ago, counted, duration, say, say_json

_MOST_IDENTITIES = 20


def register(subparsers: Subparsers) -> None:
    summary = "Say whether memory is really working. Exits 1 unless it is."
    add_json(command(subparsers, "status", _status, summary, "status", "status --json"))


def _status(options: Namespace) -> int:
    home = home_of(options)
    found = memory_for(home).status.report(plugin_folder.check(home))
    if options.json:
        say_json(found.as_json())
    else:
        _say_report(found)
    return 0 if found.healthy else 1


def _say_report(found: Report) -> None:
    say(f"Satchel {found.version} in {found.home}: {_verdict(found)}")
    if found.service:
        for label, value in _rows(found):
            say(f"  {label:<12}{value}")
    for problem in found.problems:
        say(f"\nProblem: {problem}")
    for note in found.notes:
        say(f"\nNote: {note}")


def _verdict(found: Report) -> str:
    if not found.healthy:
        return "NOT healthy"
    return "healthy, but paused" if found.paused else "healthy"


def _service(found: Report) -> str:
    if found.service == PRIVATE:
        name = "private, on this machine"
    elif found.url:
        name = f"{found.service} at {found.url}"
    else:
        name = f"{found.service}"
    indexing = f"; {counted(found.indexing, 'passage')} being indexed" if found.indexing else ""
    return f"{name} ({'answering' if found.reachable else 'not working'}{indexing})"


def _rows(found: Report) -> Iterator[tuple[str, str]]:
    yield "Service", _service(found)
    if found.memories is not None:
        others = f", and {found.memories_of_others:,} of other people and groups" if found.memories_of_others else ""
        yield "Memories", f"{found.memories:,}{others}"
    yield "Key", f"from {found.key_source}" if found.key_source else "none"
    if found.reachable:
        yield "Text goes", f"to {', '.join(found.sends_text_to)}" if found.sends_text_to else "nowhere else"
    if found.distill:
        yield from _distilling(found)
    elif found.distilling:
        yield "Distilling", f"{counted(found.distilling, 'turn or session', 'turns and sessions')} to go"
    yield "Plugin", "installed, selected and up to date" if found.plugin_ok else "has a problem; see below"
    if found.paused:
        yield "Paused", f"until {found.paused_until or '`satchel resume`'}"
    if not found.recall:  # The outbox could not be read, and zeros would be a claim.
        yield "Outbox", "unreadable"
        return
    oldest = f" (oldest {duration(found.oldest_pending_seconds or 0)})" if found.pending else ""
    yield "Outbox", f"{found.pending} pending{oldest}, {found.held} held for review, {found.refused} refused"
    yield "Last write", _ago(found.last_write)
    yield "Last recall", _ago(found.last_recall)
    if found.recall.get("count"):
        yield "Recalls", _recalls(found)
    if found.last_error_at:
        yield "Last error", f"{_ago(found.last_error_at)}: {found.last_error}"
    changed = [key for key, setting in found.settings.items() if setting["from"] != "default"]
    yield "Settings", f"{', '.join(changed)} from satchel.json; the rest are defaults"
    yield from _people(found)


def _distilling(found: Report) -> Iterator[tuple[str, str]]:
    used, most = found.distill, found.settings["distill_daily_requests"]["value"]
    yield "Distilling", f"by Hermes's model; {counted(used['owed'], 'turn')} owed, {used['set_aside']} set aside"
    yield "", f"today {used['requests_today']} of {counted(most, 'request')}, {counted(used['tokens_today'], 'token')}"
    yield "", f"in all {counted(used['requests'], 'request')}, {counted(used['tokens'], 'token')}"
    if used["last_error"]:
        yield "", f"last error {_ago(used['last_error_at'])}: {used['last_error']}"


def _recalls(found: Report) -> str:
    figures = found.recall
    parts = [f"of the last {figures['count']}"]
    if figures["hit_rate"] is not None:
        parts.append(
            f"{figures['hit_rate']:.0%} hits, median {figures['p50_ms']:.0f} ms, p95 {figures['p95_ms']:.0f} ms"
        )
    parts.append(f"{counted(figures['timeouts'], 'timeout')}, {counted(figures['errors'], 'error')}")
    return ", ".join(parts)


def _people(found: Report) -> Iterator[tuple[str, str]]:
    for position, seen in enumerate(found.identities[:_MOST_IDENTITIES]):
        name = f" ({' '.join(seen['name'].split())})" if seen["name"] else ""
        yield "" if position else "Seen", f"{seen['identity']}{name}: {'you' if seen['owner'] else 'kept apart'}"
    if len(found.identities) > _MOST_IDENTITIES:
        yield "", f"and {len(found.identities) - _MOST_IDENTITIES} more, listed by --json"
    if any(not seen["owner"] for seen in found.identities):
        owners = ",".join([*found.settings["owners"]["value"], "PLATFORM:ID"])
        yield "", f"If one of these is you, link it: satchel config owners {owners}"


def _ago(moment: str | None) -> str:
    return ago(datetime.fromisoformat(moment).timestamp() if moment else None)
