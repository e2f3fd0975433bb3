"""A Logseq graph: turns its pages, in Markdown or Org, into plain Markdown with a header."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from satchel_cli.transfer.reading import UnreadableError, decode, name_in, read_bytes

_PROPERTY = re.compile(r"\s*(?:- )?([\w.-]+):: ?(.*)")
_BOOKKEEPING = re.compile(
    r"id|custom_id|collapsed|heading|icon|public|filters|background[-_]color|ls-type|(?:created|updated)[-_]at"
    r"|last[-_]modified[-_]at|(?:card|query|hl|logseq)[-.].*|template-including-parent"
)
_REFERENCE = re.compile(r"\{\{embed \(\(([0-9a-f-]{36})\)\) ?\}\}|\(\(([0-9a-f-]{36})\)\)")
_BULLET = re.compile(r"(\s*)-(?: |$)")
_LONGEST_QUOTATION = 300


def is_graph(root: Path) -> bool:
    return (root / "logseq" / "config.edn").is_file() or ((root / "journals").is_dir() and (root / "pages").is_dir())


class Graph:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._blocks: dict[str, str] = {}  # The first line of each block that has an id.
        self._hidden = {"logseq"}  # It holds old copies of pages.
        with suppress(UnreadableError):
            settings = decode(read_bytes(root / "logseq" / "config.edn"))
            if hidden := re.search(r"(?m)^[^;\n]*:hidden\s*\[([^\]]*)\]", settings):
                self._hidden |= {name.strip("/") for name in re.findall(r'"([^"]*)"', hidden[1])}

    def hides(self, path: Path) -> bool:
        return name_in(self._root, path) in self._hidden

    def learn_blocks(self, paths: Iterable[Path]) -> None:
        """Note the blocks that other pages may quote by id."""
        for path in paths:
            with suppress(UnreadableError):
                block = ""
                for line in _lines(path, decode(read_bytes(path))):
                    named = _PROPERTY.fullmatch(line)
                    if named and named[1].lower() in ("id", "custom_id"):
                        self._blocks[named[2].strip()] = _REFERENCE.sub("", block)[:_LONGEST_QUOTATION]
                    elif not named and (bullet := _BULLET.match(line)):
                        block = line[bullet.end() :].lstrip("# ")

    def read(self, path: Path, header: dict[str, Any], body: str) -> tuple[dict[str, Any], str]:
        """The page's properties, added to `header`, and its text."""
        lines = list(_lines(path, body.strip("\n")))
        properties: dict[str, Any] = {"title": unquote(path.stem.replace("___", "/"))}
        while lines and (named := _PROPERTY.fullmatch(lines[0])) and named[1] != "template":
            lines.pop(0)
            if named[1].endswith("-at") or not _BOOKKEEPING.fullmatch(named[1].lower()):
                properties[named[1].lower()] = named[2].strip()
        properties |= header
        if "template" in properties:
            return {}, ""
        for key in ("tags", "type"):
            if isinstance(properties.get(key), str):
                properties[key] = re.sub(r"\[\[|\]\]", "", properties[key])
        text = "\n".join(_said(_without_templates(lines)))
        return properties, _REFERENCE.sub(lambda quoted: self._blocks.get(quoted[1] or quoted[2], ""), text)


def _said(lines: list[str]) -> Iterator[str]:
    """The lines less Logseq's own records and empty blocks."""
    for line in lines:
        named = _PROPERTY.fullmatch(line)
        if named and _BOOKKEEPING.fullmatch(named[1].lower()):
            continue
        if line.strip() != "-":
            yield line.replace("::", ":", 1) if named else line


def _without_templates(lines: list[str]) -> list[str]:
    """A block with the property `template` is one, with all that is under it."""
    kept: list[str] = []
    block_start, block_depth, template_depth = 0, 0, None
    for line in lines:
        if bullet := _BULLET.match(line):
            block_start, block_depth = len(kept), len(bullet[1])
            if template_depth is not None and block_depth <= template_depth:
                template_depth = None
        named = _PROPERTY.fullmatch(line)
        if named and named[1].lower() == "template" and template_depth is None:
            del kept[block_start:]
            template_depth = block_depth
        if template_depth is None:
            kept.append(line)
    return kept


def _lines(path: Path, text: str) -> Iterator[str]:
    """The lines of a page as Logseq writes them in Markdown, with no drawers."""
    drawer = None
    for line in text.split("\n"):
        mark = re.sub(r"^(?:\*+|-) (?=:)", "", line.strip().upper())  # A drawer may open an empty block.
        if mark in (":PROPERTIES:", ":LOGBOOK:"):
            drawer = mark
        elif mark == ":END:":
            drawer = None
        elif drawer and (mark.startswith((":", "CLOCK:", "* STATE")) or not mark):
            if drawer == ":PROPERTIES:" and (named := re.fullmatch(r"\s*:([\w.-]+): *(.*)", line)):
                yield f"  {named[1]}:: {named[2]}"
        else:
            drawer = None
            yield _from_org(line) if path.suffix.lower() == ".org" else line


def _from_org(line: str) -> str:
    line = re.sub(r"\[\[([^\]\[]+)\]\[([^\]\[]+)\]\]", r"[\2](\1)", line)
    if headline := re.match(r"(\*+)(?: |$)", line):
        return "\t" * (len(headline[1]) - 1) + "- " + line[headline.end() :]
    if keyword := re.fullmatch(r"#\+(\w+): *(.*)", line):
        return f"{keyword[1].lower()}:: {keyword[2]}"
    line = re.sub(r"(?i)#\+(?:begin|end)_src *", "```", line)
    return f"  {line.strip()}" if line.strip() else ""
