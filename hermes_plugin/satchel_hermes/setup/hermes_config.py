"""Hermes's `config.yaml`: which provider it selects, and how to change that and no other byte.

A YAML library would reformat the file if it wrote it, so it only finds the place and checks the result.
"""

import codecs
import json
import re
from typing import Any

from satchel_hermes.errors import SetupError
from satchel_hermes.home import builtin
from satchel_hermes.home.files import read_text
from satchel_hermes.home.paths import Home

PROVIDER = "satchel"
DISTILLING_TASKS = ("satchel_distill", "satchel_distil")  # The name under `auxiliary`, in either spelling.

_OFF = ("false", "no", "off", "0", "null", "~", "")

_Node = Any
_Entry = tuple[_Node, _Node]


def selected_provider(home: Home) -> str | None:
    """The value of `memory.provider`: None if it is unset, and empty if the file says so."""
    return _provider(_read(home)[1])


def is_disabled(home: Home) -> bool:
    """Whether `plugins.disabled` lists Satchel, which newer releases of Hermes obey."""
    disabled = _value(_value(_read(home)[1], "plugins"), "disabled")
    return _is(disabled, "sequence") and any(item.value == PROVIDER for item in disabled.value)


def language(home: Home) -> str | None:
    """The value of `display.language`, in which Hermes speaks."""
    return _text(_value(_value(_read(home)[1], "display"), "language"))


def distilling_model(home: Home) -> str | None:
    """The name of the model that Hermes would lend, with its provider, as far as the file says."""
    root = _read(home)[1]
    main = _value(root, "model")
    tasks = [_value(_value(root, "auxiliary"), name) for name in DISTILLING_TASKS]
    chosen = next((task for task in tasks if _text(_value(task, "model")) or _text(_value(task, "provider"))), main)
    name = _text(chosen) or _text(_value(chosen, "default")) or _text(_value(chosen, "model"))
    return " from ".join(filter(None, [name, _text(_value(chosen, "provider"))])) or None


def builtin_targets_in_prompt(home: Home) -> list[str]:
    """The files of built-in memory that Hermes puts into its system prompt."""
    present = [target for target in builtin.TARGETS if builtin.path_of(home, target).exists()]
    try:
        memory = _value(_read(home)[1], "memory") if present else None
    except SetupError:  # Hermes falls back to its defaults too.
        return present
    switches = {target: _value(memory, builtin.SWITCHES[target]) for target in present}
    return [target for target, node in switches.items() if node is None or str(node.value).lower() not in _OFF]


def selecting(home: Home, provider: str | None) -> bytes:
    """The file with `memory.provider` set, or taken out for None. UTF-16, which Hermes cannot read, becomes UTF-8."""
    text, root = _read(home)
    if _provider(root) != provider:
        text = _without_provider(text, root) if provider is None else _with_provider(text, root, provider)
        if not _changes_only_provider(root, text, provider):
            raise SetupError(
                f"{home.hermes_config} is laid out in a way that Satchel cannot edit safely. "
                f"Set memory.provider to {provider or ''!r} there yourself, then run this again."
            )
    has_mark = home.hermes_config.exists() and home.hermes_config.read_bytes().startswith(codecs.BOM_UTF8)
    return text.encode("utf-8-sig" if has_mark else "utf-8")


def _read(home: Home) -> tuple[str, _Node]:
    text = read_text(home.hermes_config) or ""
    try:
        root = _compose(text)
    except ValueError as error:
        raise SetupError(f"{home.hermes_config} is not valid YAML ({error}). Correct it there.") from None
    for name, node in (("the top level", root), ("`memory`", _value(root, "memory"))):
        if not (_is_null(node) or _is(node, "mapping")):
            raise SetupError(f"In {home.hermes_config}, {name} must hold `key: value` lines. Correct it there.")
    return text, root


def _compose(text: str) -> _Node:
    from ruamel.yaml import YAML  # Slow to import, and no chat needs it.
    from ruamel.yaml.error import YAMLError

    try:
        return YAML(typ="safe", pure=True).compose(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except YAMLError as error:
        # The library's own message quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "it holds a control character"
        raise ValueError(f"line {mark.line + 1}: {problem}" if mark else problem) from None


def _is(node: _Node, kind: str) -> bool:
    return node is not None and node.id == kind


def _text(node: _Node) -> str | None:
    return str(node.value) if _is(node, "scalar") and not _is_null(node) else None


def _is_null(node: _Node) -> bool:
    return node is None or str(node.tag).endswith(":null")


def _entry(mapping: _Node, name: str) -> _Entry | None:
    """Of repeated keys the last counts, as it does for Hermes."""
    entries = mapping.value if _is(mapping, "mapping") else []
    return next((entry for entry in reversed(entries) if entry[0].value == name), None)


def _value(mapping: _Node, name: str) -> _Node:
    entry = _entry(mapping, name)
    return entry[1] if entry else None


def _provider(root: _Node) -> str | None:
    node = _value(_value(root, "memory"), "provider")
    return str(node.value) if _is(node, "scalar") and not _is_null(node) else None


def _with_provider(text: str, root: _Node, provider: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    word = provider if re.fullmatch(r"[A-Za-z][\w.-]*", provider) else json.dumps(provider)
    section = _entry(root, "memory")
    if section is None:
        if _is(root, "mapping") and root.flow_style:
            return _prepend(text, root, f'"memory": {{"provider": {json.dumps(provider)}}}')
        margin = " " * root.start_mark.column if _is(root, "mapping") else ""
        lines = f"{margin}memory:{newline}{margin}  provider: {word}"
        marker = re.search(r"^\.\.\.\s", text + "\n", re.MULTILINE)
        head, tail = (text[: marker.start()], text[marker.start() :]) if marker else (text, "")
        return head + (lines + newline if not head or head.endswith("\n") else newline + lines) + tail
    key, memory = section
    if entry := _entry(memory, "provider"):
        quote = getattr(entry[1], "style", None)
        return _replace(text, entry, quote + provider + quote if quote in ("'", '"') else word)
    if _is_null(memory) and memory.value:
        return _replace(text, section, f"{{provider: {word}}}")
    if _is(memory, "mapping") and memory.flow_style:
        return _prepend(text, memory, f'"provider": {json.dumps(provider)}')
    column = key.start_mark.column + 2 if _is_null(memory) else memory.value[0][0].start_mark.column
    end = _line_end(text, key.end_mark.index)
    return f"{text[:end]}{newline}{' ' * column}provider: {word}{text[end:]}"


def _without_provider(text: str, root: _Node) -> str:
    """Take out what `_with_provider` puts in: the key, and its section if nothing else is there."""
    memory = _value(root, "memory")
    section, entry = _entry(root, "memory"), _entry(memory, "provider")
    assert section and entry
    parent, first = (root, section[0]) if len(memory.value) == 1 else (memory, entry[0])
    start, end = first.start_mark.index, entry[1].end_mark.index
    if parent.flow_style:
        rest = text[memory.end_mark.index if parent is root else end :]
        return text[:start] + re.sub(r"^\s*, ?", "", rest)
    if "#" in text[start : _line_end(text, end)] or memory.flow_style:
        return text[: entry[0].start_mark.index] + text[end:]
    head, tail = text[: text.rfind("\n", 0, start) + 1], text[_line_end(text, end) :]
    return head + re.sub(r"^\r?\n", "", tail) if tail else re.sub(r"\r?\n\Z", "", head)


def _replace(text: str, entry: _Entry, new: str) -> str:
    key, old = entry
    if _is_null(old) and not old.value:
        colon = text.index(":", key.end_mark.index) + 1
        return f"{text[:colon]} {new}{text[colon:]}"
    return text[: old.start_mark.index] + new + text[old.end_mark.index :]


def _prepend(text: str, mapping: _Node, entry: str) -> str:
    inside = text.index("{", mapping.start_mark.index) + 1
    return text[:inside] + entry + (", " if mapping.value else "") + text[inside:]


def _line_end(text: str, index: int) -> int:
    return index + len(re.split(r"[\r\n]", text[index:], maxsplit=1)[0])


def _changes_only_provider(before: _Node, text: str, provider: str | None) -> bool:
    memory = _value(before, "memory")
    if getattr(memory, "anchor", None) or (memory is None and _entry(before, "<<")):
        return False  # Another part of the file has a say in `memory`, or takes its values from there.
    try:
        after = _compose(text)
    except ValueError:
        return False
    return _provider(after) == provider and _others(before) == _others(after)


def _others(root: _Node) -> list[object]:
    """Everything that the file says but `memory.provider`. An alias is not expanded, so this takes linear time."""
    seen: set[int] = set()

    def shape(node: _Node) -> object:
        if isinstance(node, tuple):
            return [shape(part) for part in node]
        if id(node) in seen:
            return "*", node.anchor
        seen.add(id(node))
        return str(node.tag), node.value if _is(node, "scalar") else [shape(child) for child in node.value]

    def entries(mapping: _Node, but: str) -> list[object]:
        return [shape(entry) for entry in mapping.value if entry[0].value != but] if _is(mapping, "mapping") else []

    return [entries(root, but="memory"), entries(_value(root, "memory"), but="provider")]
