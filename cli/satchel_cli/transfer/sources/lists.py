"""Cuts a Markdown page into the facts that it lists, so that each can be recalled without the others."""

import re
import textwrap
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from satchel.text import pieces

_HEADING = re.compile(r"(?:- )?#{1,6} .*|\*\*[^*]+\*\*:?")
_BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)")
_FENCE = re.compile(r"\s*(?:[-*+] )?(?:```|~~~)")
_LINK = re.compile(r"!?\[\[[^\]\n]{,300}\]\]|!?\[[^\]\n]{,300}\]\([^)\n]{,2000}\)|https?://\S+")
_TASK = re.compile(r"\[.\] |(?:TODO|DOING|DONE|LATER|NOW) ")
_BLANK_FIELD = re.compile(r"[\W_]*|[^:\n]{1,40}:[\s*_]*")
_SHORT_CHARS = 200
_SHORT_PAGE_CHARS = 1500
_LISTED_SHARE = 0.6
_FEWEST_WORDS = 3
_FEWEST_ITEMS = 3
_MOST_ITEMS = 500

_Kind = Literal["heading", "bullet", "step", "prose"]


@dataclass
class _Block:
    kind: _Kind
    heading: str
    lines: list[str] = field(default_factory=list)

    def text(self) -> str:
        first, *rest = self.lines
        if self.kind in ("bullet", "step"):
            first = _BULLET.sub("", first.lstrip(), count=1)
        return "\n".join([first, textwrap.dedent("\n".join(rest))]).strip()


def listed_facts(text: str) -> tuple[list[str], bool]:
    """The items of a page's lists of short facts, and whether the page says anything else.

    Numbered steps, tasks, links and lists of single words make no sense alone, and stay in their page.
    """
    blocks = _blocks(text)
    title = blocks[0].heading if blocks else ""
    bullets = [block for block in blocks if block.kind == "bullet"]
    is_all_list = all(block.kind in ("heading", "bullet") for block in blocks)
    runs = [list(run) for kind, run in groupby(blocks, lambda block: block.kind) if kind == "bullet"]
    if is_all_list and _are_short_facts(bullets):
        chosen = bullets
    else:
        chosen = [block for run in runs if _are_short_facts(run) for block in run]
    # In a long document, a list is part of an argument.
    if len(text) > _SHORT_PAGE_CHARS and sum(len(block.text()) for block in chosen) < len(text) * _LISTED_SHARE:
        return [], True
    facts = [_with_context(block, title) for block in chosen if not _BLANK_FIELD.fullmatch(block.text())]
    return facts, not (facts and is_all_list and len(chosen) == len(bullets))


def every_fact(text: str) -> list[str]:
    """Each item and paragraph of a file that is nothing but memory."""
    blocks = _blocks(text)
    # The title of such a file, such as "MEMORY.md", says nothing about its facts.
    title = blocks[0].heading if text.startswith("# ") else ""
    facts = []
    for block in blocks:
        if block.kind != "heading" and not _BLANK_FIELD.fullmatch(block.text()):
            facts.append(block.text() if block.heading == title else _with_context(block, ""))
    return facts


def _are_short_facts(items: list[_Block]) -> bool:
    texts = [text for item in items if not _BLANK_FIELD.fullmatch(text := item.text())]
    facts = [text for text in texts if len(text) <= _SHORT_CHARS and _says_enough(text)]
    return _FEWEST_ITEMS <= len(texts) <= _MOST_ITEMS and len(facts) >= len(texts) * _LISTED_SHARE


def _says_enough(text: str) -> bool:
    if _TASK.match(text):
        return False
    words = len(pieces(_LINK.sub("", text)))
    return words >= _FEWEST_WORDS or (words > 1 and ": " in text)


def _with_context(block: _Block, title: str) -> str:
    context = ", ".join(dict.fromkeys(filter(None, [title, block.heading])))
    return f"{block.text()} ({context})" if context else block.text()


def _blocks(text: str) -> list[_Block]:
    """Headings, paragraphs and top-level items. An item takes in whatever is indented under it."""
    blocks: list[_Block] = []
    heading, in_code, after_blank = "", False, False
    for line in text.split("\n"):
        previous = blocks[-1].kind if blocks else "heading"
        kind = None if in_code or not line.strip() else _kind_begun(line, previous, after_blank)
        if kind == "heading":
            heading = line.strip("-#*: ")[:_SHORT_CHARS]
        if kind:
            blocks.append(_Block(kind, heading))
        if blocks:
            blocks[-1].lines.append(line)
        in_code ^= bool(_FENCE.match(line))
        after_blank = not line.strip()
    return blocks


def _kind_begun(line: str, previous: _Kind, after_blank: bool) -> _Kind | None:
    """The kind of block that `line` begins, or None if it goes on with the previous one."""
    if _HEADING.fullmatch(line):
        return "heading"
    if line[0].isspace() and previous in ("bullet", "step"):
        return None
    if _BULLET.match(line.lstrip()):
        return "step" if line.lstrip()[0].isdigit() else "bullet"
    return "prose" if previous == "heading" or after_blank else None
