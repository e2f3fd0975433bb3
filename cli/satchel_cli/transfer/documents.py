"""The Markdown files of an export: their names, and their text in both directions. docs/moving.md has the format."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

from satchel import Memory, SatchelError
from satchel.models import SHARED, WORKSPACE
from satchel_cli.transfer.items import revision_of
from satchel_cli.transfer.reading import UnreadableError, checked, frontmatter, listed, trimmed
from satchel_hermes.home.config import digest

VERSION = 1
PATH = re.compile(r"(?:owner|workspace|shared|others/[a-z0-9-]+)/[a-z]+/[a-z0-9-]+\.md")

_PROFILE = "profile"
_FOLDERS = {_PROFILE: "owner", WORKSPACE: WORKSPACE, SHARED: SHARED}
_LISTS = ("tags", "supersedes", "depends_on", "sources")
_ORIGIN = ("role", "session", "turn", "sources")
_KEYS = {"id", "type", "said_at", "pinned", "status", "label", "origin", "escaped", "revision", *_LISTS, *_ORIGIN}
_OF_A_MESSAGE = {"type": "episode", "origin": "turn"}

_MARK = "<!-- satchel "
_HEADING = re.compile(rf"## (user|assistant|note), (\S+) {_MARK}(\{{.*\}}) -->[ \t]*")
# What reading a file, or saving it again, would change or mistake.
_FRAGILE = r"\A\s|\s\Z|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff]|<(?=!-- satchel )"
_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)\Z)[A-Za-z][\w./-]*", re.ASCII)


class NewerFormatError(SatchelError):
    """Stops the whole import or export, where an unreadable file would only be skipped."""


def check_version(version: object, what: str) -> None:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", str(version)):
        raise UnreadableError("its format version is missing or is not a number")
    if int(str(version)) > VERSION:
        raise NewerFormatError(f"{what} was written by a newer Satchel, and was left untouched. Upgrade Satchel.")


def is_message(memory: Memory) -> bool:
    return memory.type == "episode" and memory.origin.session is not None


def stem_of(memory: Memory, owner_space: str) -> str:
    """Its file's path without `.md`, which edits do not change. The hash keeps names apart on any file system."""
    space = _relative(memory.space, owner_space)
    folder = _FOLDERS.get(space) or f"others/{_name(space.removeprefix(f'{_PROFILE}/'), space)}"
    if is_message(memory):
        return f"{folder}/conversations/{_name(str(memory.origin.session), str(memory.origin.session))}"
    words = re.split("[:/]", memory.label or "")[-1].removesuffix(".md") or memory.said_at.date().isoformat()
    return f"{folder}/{memory.type}/{_name(words, memory.id)}"


def render(memories: list[Memory], owner_space: str) -> str:
    """One memory, or the messages of one session."""
    first = memories[0]
    if not is_message(first):
        fields, text = _flatten(first)
        return f"{header(first.space, owner_space, fields)}\n{text}\n"
    return header(first.space, owner_space, {"conversation": first.origin.session}) + "".join(map(_message, memories))


def header(space: str, owner_space: str, fields: dict[str, Any]) -> str:
    return _frontmatter({"satchel": VERSION, "space": _relative(space, owner_space)} | fields)


def space_in(fields: dict[str, Any], owner_space: str) -> str:
    """Take the format's version and the space out of a file's header."""
    if "satchel" not in fields:
        raise UnreadableError("it is not a file of a Satchel export; import it by its own path as a note")
    check_version(fields.pop("satchel"), "A file of this export")
    return _absolute(fields.pop("space", None), owner_space)


def is_document(text: str) -> bool:
    return bool(re.match(r"\s*---\s*\n(?:.*\n){0,40}?(?i:satchel): *\d+ *\n", text[:4096]))


def parse(text: str, owner_space: str) -> list[tuple[Memory, str | None]]:
    """The memories of a file, each with the revision that it had when it was exported."""
    fields, body = frontmatter(text)
    space = space_in(fields, owner_space)
    if "conversation" not in fields:
        return [_memory(fields, body, space)]
    shared = _OF_A_MESSAGE | {"session": fields.pop("conversation")} | fields
    return [_memory(shared | own, said, space) for own, said in _messages(body)]


def _relative(space: str, owner_space: str) -> str:
    """A space's name without that of the owner's space, which would mean nothing in another home."""
    return _PROFILE + space.removeprefix(owner_space) if f"{space}/".startswith(f"{owner_space}/") else space


def _absolute(space: object, owner_space: str) -> str:
    if isinstance(space, str) and f"{space}/".startswith(f"{_PROFILE}/"):
        return owner_space + space.removeprefix(_PROFILE)
    if space in (WORKSPACE, SHARED):
        return str(space)
    raise UnreadableError("its `space` must be profile, profile/…, workspace or shared")


def _name(words: str, identity: str) -> str:
    # Not `satchel.text.fold`, which may change: a file must keep its name from one release's export to the next.
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", words))
    folded = unicodedata.normalize("NFC", unaccented).casefold()
    return "-".join(re.findall("[a-z0-9]+", f"{folded[:40]} {digest(identity)[:12]}"))


def _flatten(memory: Memory) -> tuple[dict[str, Any], str]:
    """Its fields without the empty ones, and its text as it stands in the file."""
    text = memory.text
    if escaped := bool(re.search(_FRAGILE, text)):
        text = re.sub(rf"{_FRAGILE}|\\(?=u)", _as_escape, text)
    fields = {
        "id": memory.id,
        "type": memory.type,
        "said_at": memory.said_at.isoformat(),
        "status": memory.status != "active" and memory.status,
        **memory.model_dump(include={"pinned", "tags", "supersedes", "depends_on", "label"}),
        "origin": memory.origin.kind,
        **memory.origin.model_dump(exclude={"kind"}),
        "escaped": escaped,
        "revision": revision_of(memory),
    }
    return {key: value for key, value in fields.items() if value}, text


def _frontmatter(fields: dict[str, Any]) -> str:
    lines = (f"{key}: {value if key == 'said_at' else _yaml(value)}\n" for key, value in fields.items())
    return f"---\n{''.join(lines)}---\n"


def _yaml(value: object) -> str:
    """Written here, not by the library, so that no upgrade of it changes a byte of an export."""
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        return value
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", _as_escape, json.dumps(value, ensure_ascii=False))


def _as_escape(match: re.Match[str]) -> str:
    return f"\\u{ord(match[0]):04x}"


def _message(memory: Memory) -> str:
    fields, text = _flatten(memory)
    role, said_at, _ = fields.pop("role", "note"), fields.pop("said_at"), fields.pop("session")
    own = {key: value for key, value in fields.items() if _OF_A_MESSAGE.get(key) != value}
    return f"\n## {role}, {said_at} {_MARK}{re.sub('[<>]', _as_escape, json.dumps(own))} -->\n\n{text}\n"


def _messages(body: str) -> Iterator[tuple[dict[str, Any], str]]:
    sections: list[list[str]] = [[]]
    for line in body.split("\n"):
        if _MARK in line:
            sections.append([])
        sections[-1].append(line)
    if "".join(sections[0]).strip():
        raise UnreadableError("it has text before the heading of its first message")
    for number, (heading, *lines) in enumerate(sections[1:], 1):
        yield _heading(heading, number), "\n".join(lines)


def _heading(line: str, number: int) -> dict[str, Any]:
    damaged = UnreadableError(f"the heading of its message {number} is damaged")
    if not (match := _HEADING.fullmatch(line)):
        raise damaged
    try:
        return dict(json.loads(match[3]), role=None if match[1] == "note" else match[1], said_at=match[2])
    except (ValueError, RecursionError) as error:
        raise damaged from error


def _memory(fields: dict[str, Any], body: str, space: str) -> tuple[Memory, str | None]:
    _check_keys(fields)
    fields = fields | {key: listed(fields[key]) for key in _LISTS if isinstance(fields.get(key), str)}
    fields |= {key: str(fields[key]).lower() for key in ("type", "status", "escaped") if key in fields}
    text = body.strip()
    if fields.pop("escaped", None) == "true":
        text = re.sub(r"\\u([0-9a-f]{4})", lambda match: chr(int(match[1], 16)), text)
    if not text.strip():
        raise UnreadableError("a memory in it has no text; `satchel forget` is what erases one")
    if not re.match(r"\d{4}-\d\d-\d\d", str(fields["said_at"])):  # A bare number would pass for seconds since 1970.
        raise UnreadableError("`said_at` is not a time like 2026-03-02T09:30:00+01:00")
    revision = fields.pop("revision", None)
    origin = {key: fields.pop(key) for key in _ORIGIN if key in fields} | {"kind": fields.pop("origin", "import")}
    with checked():
        memory = Memory.model_validate(fields | {"text": text, "space": space, "origin": origin})
    if revision and revision != revision_of(memory):  # Blanks added at the ends of lines are no edit.
        tidy = memory.model_copy(update={"text": trimmed(text)})
        memory = tidy if revision == revision_of(tidy) else memory
    return memory, revision and str(revision)


def _check_keys(keys: Iterable[str]) -> None:
    if unknown := set(keys) - _KEYS:
        raise UnreadableError(f"`{min(unknown)[:40]}` is not a field of a memory")
    if missing := {"id", "type", "said_at"} - set(keys):
        raise UnreadableError(f"`{min(missing)}` is missing")
