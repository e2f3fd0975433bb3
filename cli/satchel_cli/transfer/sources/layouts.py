"""What the programs that keep folders of notes put beside the notes: templates, navigation and an agent's orders."""

import json
import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from satchel_cli.transfer.reading import UnreadableError, decode, name_in, read_bytes
from satchel_cli.transfer.sources import dates

_WIKI_FOLDERS = {"entities", "concepts", "comparisons", "queries", "raw", "sources", "syntheses"}
_NAVIGATION = re.compile(r"(?i)(?:schema|index|log(?:[-_.\d][^/]*)?)\.md|_meta")
_ORDERS = {"AGENTS.md", "CLAUDE.md", "GEMINI.md", "SKILL.md", "SOUL.md"}
_OPENCLAW_ORDERS = {"IDENTITY.md", "HEARTBEAT.md", "TOOLS.md", "BOOT.md", "BOOTSTRAP.md", "skills"}
_TEMPLATE_FOLDER = re.compile(r"(?i)[\W\d_]*templates?")
_PLACEHOLDER = re.compile(r"\{\{ ?(?:date|time|title)(?::[^}\n]{,40})? ?\}\}|<%[*_+-]? *tp\.")
_CODE = re.compile(r"(?s)```.*?(?:```|\Z)|`[^`\n]*`")
_EMBED = re.compile(r"!\[\[[^\]\n]{,300}\]\]")
_MOMENT_TOKENS = {"YYYY": "%Y", "YY": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "DD": "%d", "D": "%d"}
_MOMENT_TOKENS |= {"dddd": "%A", "ddd": "%a"}


class FolderLayout:
    """What the settings and the shape of one folder say about its files."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.wiki = next((folder for folder in (root, root / "wiki") if _is_wiki(folder)), None)
        daily = self._obsidian("daily-notes.json")
        self._daily_format = str(daily.get("format") or "").rpartition("/")[2]
        templates = (
            self._obsidian("templates.json").get("folder"),
            self._obsidian("plugins/templater-obsidian/data.json").get("templates_folder"),
            daily.get("template"),
        )
        self._templates = {str(name).strip("/").removesuffix(".md") for name in templates if name}

    def why_no_note(self, path: Path) -> str | None:
        """Why a file or folder holds nothing to remember, where its place tells that."""
        if path.name in _ORDERS or (path.name in _OPENCLAW_ORDERS and _is_openclaw(path.parent)):
            return "it holds an agent's orders"
        if name_in(self._root, path).removesuffix(".md") in self._templates:
            return "Obsidian takes templates from it"
        if _TEMPLATE_FOLDER.fullmatch(path.name) and path.is_dir():
            return "it holds templates; to take them anyway, import it by its own path"
        if path.parent == self.wiki and _NAVIGATION.fullmatch(path.name):
            return "it is the wiki's navigation"
        return None

    def day_of(self, path: Path) -> datetime | None:
        """The day that a note's name gives, with its folders where they are the year and the month."""
        if self._daily_format:
            pattern = re.sub("|".join(_MOMENT_TOKENS), lambda token: _MOMENT_TOKENS[token[0]], self._daily_format)
            with suppress(ValueError, re.error):
                day = datetime.strptime(path.stem, pattern).date()  # noqa: DTZ007 - only its day is used.
                if day.year > 1900:
                    return dates.noon_of(day)
        return dates.day_in(path.stem) or dates.day_in(name_in(self._root, path))

    def _obsidian(self, name: str) -> dict[str, object]:
        with suppress(UnreadableError, ValueError, RecursionError):  # Obsidian writes only what was changed.
            settings = json.loads(decode(read_bytes(self._root / ".obsidian" / name)))
            return settings if isinstance(settings, dict) else {}
        return {}


def why_blank(text: str, body: str) -> str | None:
    """Why a note holds nothing to remember, where its content tells that. `body` is `text` less its frontmatter."""
    if _PLACEHOLDER.search(_CODE.sub("", text)):
        return "it is a template"
    if "excalidraw-plugin:" in text.removesuffix(body):
        return "it is a drawing"
    return None


def only_embeds(body: str) -> bool:
    """Whether a body shows other files, and says nothing of its own."""
    rest = re.sub(r"(?m)^#+ .*", "", _EMBED.sub("", body))
    return bool(_EMBED.search(body)) and not rest.strip()


def _is_wiki(folder: Path) -> bool:
    with suppress(OSError):
        names = {path.name.lower() for path in folder.iterdir()}
        return bool(names & _WIKI_FOLDERS) and ("schema.md" in names or {"index.md", "log.md"} <= names)
    return False


def _is_openclaw(folder: Path) -> bool:
    return sum((folder / name).exists() for name in ("SOUL.md", "AGENTS.md", "IDENTITY.md", "HEARTBEAT.md")) >= 2 or (
        (folder / "SOUL.md").exists() and (folder / "memory").is_dir()
    )
