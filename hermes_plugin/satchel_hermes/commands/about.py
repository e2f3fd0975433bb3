"""`about`: what Satchel takes to be lasting, and taking one of those back."""

from argparse import Namespace
from datetime import date, tzinfo

from satchel.models import Highlight
from satchel_hermes.commands.arguments import Subparsers, add_json, command, memory_of, not_blank
from satchel_hermes.commands.printing import printed_ids
from satchel_hermes.errors import UsageError
from satchel_hermes.memory import Deadline
from satchel_hermes.screen.labels import date_of
from satchel_hermes.spaces import OWNER
from satchel_hermes.terminal.output import say, say_json, say_wrapped, tell

_SECONDS = 15
_HEADINGS = {"rule": "Rules", "fact": "Facts", "todo": "To do", "event": "Coming up"}


def register(subparsers: Subparsers) -> None:
    summary = "List what Satchel takes to be lasting: your rules, facts, todos and events."
    parser = command(subparsers, "about", _about, summary, "about", "about --kind rule", "about --dismiss 3fa9")
    parser.add_argument("--kind", type=str.lower, choices=list(_HEADINGS), metavar="K", help="only this kind")
    parser.add_argument(
        "--dismiss", type=not_blank, metavar="ID", help="take one back for good; the start of its id is enough"
    )
    add_json(parser)


def _about(options: Namespace) -> int:
    if options.dismiss:
        return _dismiss(options)
    memory = memory_of(options)
    visible = memory.access.visible_to(OWNER)
    found = memory.about.highlights(visible, Deadline(_SECONDS))
    found = {key: each for key, each in found.items() if options.kind in (None, each.kind)}
    if options.json:
        say_json([{"id": key, **each.model_dump(mode="json")} for key, each in found.items()])
        return 0
    if not found:
        tell(f"No {options.kind} is known yet." if options.kind else "Nothing is taken to be lasting yet.")
    sources = printed_ids(memory, [each.source for each in found.values()], visible.reads)
    soonest_first = sorted(found, key=lambda key: found[key].due or date.max)
    for kind, heading in _HEADINGS.items():
        if ids := [key for key in soonest_first if found[key].kind == kind]:
            say(heading)
            for key in ids:
                label = _label(found[key], memory.config().zone)
                say_wrapped(f"  {key}  {label}, from {sources[found[key].source]}", found[key].text)
    return 0


def _label(highlight: Highlight, zone: tzinfo | None) -> str:
    notes = [date_of(highlight.said_at, zone)]
    if highlight.about:
        notes.append(f"about {highlight.about}")
    if highlight.due:
        notes.append(f"due {highlight.due}")
    if highlight.always:
        notes.append("for every chat")
    return ", ".join(notes)


def _dismiss(options: Namespace) -> int:
    if options.kind or options.json:
        raise UsageError("--dismiss takes only an id. Leave out --kind and --json.")
    memory, deadline = memory_of(options), Deadline(_SECONDS)
    visible = memory.access.visible_to(OWNER)
    highlight = memory.about.find(options.dismiss, visible, deadline)
    saved = memory.about.dismiss(highlight, deadline)
    if saved.state == "refused":
        tell(f"error: The service refused it. {saved.reason} It is kept in `satchel review`.")
        return 1
    say_wrapped("Dismissed:", highlight.text)
    if saved.state == "queued":
        tell("The service has not answered yet. The change goes with the next chat or `satchel sync`.")
    source = printed_ids(memory, [highlight.source], visible.reads)[highlight.source]
    tell(f"The memory itself stays. `satchel forget --id {source}` erases it.")
    return 0
