"""Finds where an attached text file ends. A gateway puts it before the caption, with only a blank line between."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from satchel_hermes.home.paths import Home
from satchel_hermes.screen._patterns import compiled

HEADER = r"\[Content of ([^\n]{1,255})\]:\n"

# The gateway's note on each document names its copy in Hermes's cache.
_SAVED_AS = r"saved at: [^\n]{0,1000}?[/\\]([^/\\:\n\0]{1,255}?)(?:\](?=\n|\Z)|\. Its text is not inlined)"
_CACHES = ("cache/documents", "document_cache")
_LARGEST_INLINED_BYTES = 200_000
_MOST_FILES = 20


@dataclass
class AttachedFiles:
    texts: list[tuple[str, str]] = field(default_factory=list)  # Each file's name and text.
    caption: str = ""
    perhaps_caption: str = ""  # The last paragraph, if nothing shows whether it is the file's or the sender's.


def split_files(text: str, notes: str, home: Home | None) -> AttachedFiles:
    """Take apart `text`, which begins with a file's header. What may be the file's is never given as the caption."""
    copies = [*_cached_copies(notes, home)] if home else []
    found = AttachedFiles()
    while header := compiled(HEADER).match(text):
        name, text = header[1], text[header.end() :]
        content = next((copy for copy in copies if _begins_with(text, copy)), None)
        if content is None:
            content, found.caption = _at_final_line_break(text)
            found.texts.append((name, content))
            found.perhaps_caption = "" if found.caption else _last_paragraph(content)
            return found
        found.texts.append((name, content))
        text = text[len(content) :].lstrip()
    found.caption = text
    return found


def _cached_copies(notes: str, home: Home) -> Iterator[str]:
    """The text of each document that the notes name. Only Hermes's cache is read, whatever path they give."""
    folders = [base / cache for base in dict.fromkeys([home.path, home.root]) for cache in _CACHES]
    for name in compiled(_SAVED_AS).findall(notes)[:_MOST_FILES]:
        for path in (folder / name for folder in folders):
            try:
                if path.is_file() and path.stat().st_size <= _LARGEST_INLINED_BYTES:
                    content = path.read_bytes().decode("utf-8", "replace").rstrip()
                    yield from (content, content.replace("\r\n", "\n"))  # Some gateways read it as text.
            except OSError:
                continue


def _begins_with(text: str, content: str) -> bool:
    rest = text[len(content) :]
    return bool(content) and text.startswith(content) and (not rest or rest[0].isspace())


def _at_final_line_break(text: str) -> tuple[str, str]:
    """Without a copy to compare, a file's own last line break shows where the caption begins."""
    content, gap, caption = text.rpartition("\n\n\n")
    if gap and "\n\n" not in caption and not caption.endswith("\n"):
        return content, caption
    return text, ""


def _last_paragraph(content: str) -> str:
    return content.strip().rpartition("\n\n")[2]
