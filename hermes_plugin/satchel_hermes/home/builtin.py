"""Hermes's built-in memory files. Satchel only ever reads them."""

import re
from pathlib import Path

from satchel_hermes.errors import SetupError
from satchel_hermes.home.files import read_text
from satchel_hermes.home.paths import Home

TARGETS = {"memory": "MEMORY.md", "user": "USER.md"}
SWITCHES = {"memory": "memory_enabled", "user": "user_profile_enabled"}  # In Hermes's configuration.

_DELIMITER = re.compile(r"^§[ \t]*$", re.MULTILINE)


def path_of(home: Home, target: str) -> Path:
    return home.path / "memories" / TARGETS[target]


def problems(home: Home) -> list[str]:
    """A sentence for each file that is there but cannot be read."""
    found = []
    for target in TARGETS:
        try:
            read_text(path_of(home, target))
        except SetupError as error:
            found.append(f"Built-in memory is not being mirrored. {error}")
    return found


def read_entries(home: Home, target: str) -> list[str] | None:
    """None when the file is missing or unreadable, which says nothing about its entries."""
    try:
        text = read_text(path_of(home, target))
    except SetupError:
        return None
    if text is None:
        return None
    entries = (entry.strip() for entry in _DELIMITER.split(text.replace("\r\n", "\n")))
    return [entry for entry in entries if entry]
