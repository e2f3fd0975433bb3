"""`show`, `edit`, `pin` and `unpin`: the commands that take the id of one memory."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from satchel import Capability, Memory, NotFoundError, Origin, UnsupportedError
from satchel.models import Changes
from satchel_hermes.commands import text_input
from satchel_hermes.commands.arguments import (
    Subparsers,
    add_json,
    add_spaces,
    command,
    memory_of,
    not_blank,
    spaces_of,
)
from satchel_hermes.commands.printing import printed_ids, report_write
from satchel_hermes.commands.unknown_ids import explain_unknown_id
from satchel_hermes.memory import Deadline, HomeMemory
from satchel_hermes.screen.screening import screened
from satchel_hermes.terminal.output import label_of, say, say_json, say_wrapped, tell

_SECONDS = 15
_EACH_SIDE = 3


def register(subparsers: Subparsers) -> None:
    summary = "Show one memory in full, within its chat."
    parser = command(subparsers, "show", _show, summary, "show 3f2a9c1e", "show 3f2a9c1e-0 --json")
    _add_id(parser)
    add_json(parser)

    examples = ['edit 3f2a9c1e "The kiln fires on Fridays"', "edit 3f2a9c1e"]
    parser = command(subparsers, "edit", _edit, "Correct a memory. Its old text is erased.", *examples)
    _add_id(parser)
    text = parser.add_argument(
        "text", nargs="+", metavar="TEXT", help="the new text, or - for standard input; without it, your editor opens"
    )
    # With nargs="*", Python 3.11 would refuse a text that follows an option, as in `edit ID --all-spaces TEXT`.
    text.required = False
    parser.usage = "%(prog)s [options] ID [TEXT ...]"

    _add_id(command(subparsers, "pin", _pin, "Show a memory to the model in every chat.", "pin 3f2a9c1e"))
    _add_id(command(subparsers, "unpin", _unpin, "Take a pin off. The memory stays.", "unpin 3f2a9c1e"))


def _add_id(parser: ArgumentParser) -> None:
    parser.add_argument("id", type=not_blank, metavar="ID", help="its id, or the start of it")
    add_spaces(parser)


def _find(options: Namespace) -> tuple[HomeMemory, Memory, list[str]]:
    """The home's memory, the one memory that the id stands for, and the spaces in which it was looked for."""
    memory, deadline = memory_of(options), Deadline(_SECONDS)
    spaces = spaces_of(options, deadline)
    (memory_id,) = memory.ids.resolve([options.id.strip()], spaces, deadline)
    try:
        return memory, memory.get(memory_id, spaces, deadline), spaces
    except NotFoundError as error:
        raise NotFoundError(explain_unknown_id(options, memory_id)) from error


def _show(options: Namespace) -> int:
    memory, found, spaces = _find(options)
    chat = memory.in_chat(found.id, [found.space], _EACH_SIDE, Deadline(_SECONDS))
    if options.json:
        say_json(found.model_dump(mode="json") | {"before": _as_json(chat.before), "after": _as_json(chat.after)})
        return 0
    ids = printed_ids(memory, [each.id for each in chat.messages], spaces)
    if session := found.origin.session:
        say(f"In the chat {session}:")
    for each in chat.messages:
        label = label_of(each, memory.config().zone, with_space=options.all_spaces, with_time=True)
        if each.id != found.id:
            say_wrapped(f"  {ids[each.id]}  {label}", each.text)
        else:
            mark = "> " if session else ""
            say_wrapped(f"{mark}{ids[each.id]}  {label}", each.text, whole=True)
    if session and (chat.has_earlier or chat.has_later):
        where = "--all-spaces " if options.space or options.all_spaces else ""
        tell(f"The chat goes on. For all of it: satchel list {where}--session {shlex.quote(session)}")
    return 0


def _as_json(memories: Sequence[Memory]) -> list[object]:
    return [each.model_dump(mode="json") for each in memories]


def _edit(options: Namespace) -> int:
    memory, old, spaces = _find(options)
    config = memory.config()
    text = text_input.given(options.text) if options.text else text_input.edited(old, memory.home)
    if text == old.text.strip():
        tell("The text is the same, so nothing was changed.")
        return 0
    if config.can(Capability.UPDATE):
        saved = memory.correct(old.id, old.space, Changes(text=text), _SECONDS)
    else:
        saved = memory.update(old, text, Origin(kind="cli"), "person", _SECONDS)
    if screened(text, config) != text:
        tell("It held a secret or unprintable characters, which were left out.")
    status = report_write(memory, "Edited", saved, spaces)
    if old.origin.kind == "mirror":
        tell("This is a copy of an entry in Hermes's MEMORY.md or USER.md. Correct it there too.")
    _note_if_retired(old)
    return status


def _pin(options: Namespace) -> int:
    return _set_pin(options, pinned=True)


def _unpin(options: Namespace) -> int:
    return _set_pin(options, pinned=False)


def _set_pin(options: Namespace, *, pinned: bool) -> int:
    config = memory_of(options).config()
    if not config.can(Capability.PIN):
        how = "with" if pinned else "without"
        raise UnsupportedError(f"{config.service_title} cannot change a pin. Forget it, and store it {how} --pin.")
    memory, found, spaces = _find(options)
    saved = memory.correct(found.id, found.space, Changes(pinned=pinned), _SECONDS)
    status = report_write(memory, "Pinned" if pinned else "Unpinned", saved, spaces)
    if pinned:
        _note_if_retired(found)
    elif found.type in ("preference", "profile"):
        tell(f"As a {found.type} it can still open every chat. `satchel forget --id {options.id}` erases it.")
    return status


def _note_if_retired(found: Memory) -> None:
    if found.status != "active":
        tell(f"It is {found.status}, so the model is not shown it. To bring it back, use `satchel store`.")
