"""Newer Hermes copies `satchel.json` and all of `satchel/` into a cloned profile, which is meant to start afresh."""

import secrets
from contextlib import ExitStack
from pathlib import Path

from satchel_hermes.errors import SetupError
from satchel_hermes.home import settings
from satchel_hermes.home.paths import Home

MARKER_TEXT = b"Satchel tells this home from a clone of it by this file.\n"


def source_of(home: Home) -> Home | None:
    """The profile that `home` was cloned from, until it has been given a memory of its own."""
    if home.root == home.path or home.marker.exists():
        return None
    try:
        found = settings.load(home.settings)
    except SetupError:
        return None  # Whoever needs the settings reports that.
    if found is None or found.install.home is None:
        return None
    source = Home(Path(found.install.home))
    if source == home or source.root != home.root:
        return None
    # The first release left no marker. There the plugin, which is not cloned either, stands in for it.
    return source if found.install.marked or not home.plugin.exists() else None


def refuse(home: Home) -> None:
    if source := source_of(home):
        raise SetupError(
            f"Profile {home.profile} is a clone of {source.profile}, and has no memory of its own yet. "
            f"Run `{home.command('install')}`, or `hermes -p {home.profile} memory setup satchel`."
        )


def set_aside(home: Home, undo: ExitStack) -> str:
    """Move the copied state out of a clone's way, and say so. Only the user can be sure that it may be deleted."""
    if not home.state.exists():
        return "This profile is a clone, so its memory starts afresh."
    aside = home.path / f"satchel-cloned-{secrets.token_hex(2)}"
    try:
        home.state.rename(aside)
    except OSError as error:
        raise SetupError(f"Cannot move {home.state}: {error.strerror}. Check its permissions.") from error
    undo.callback(aside.rename, home.state)
    return (
        f"This profile is a clone, so its memory starts afresh. What Hermes copied from its source is now in {aside}. "
        "Nothing reads it and forgetting cannot reach it, so delete it."
    )
