"""What a Hermes home holds that `satchel import` could bring in. Files are looked for, never opened."""

import os
import shlex

from satchel_hermes.home.paths import Home

_STORES = {"Holographic": "memory_store.db", "Mnemosyne": "mnemosyne/data/mnemosyne.db"}


def offer(home: Home) -> list[str]:
    """One line with the commands, or none if there is nothing."""
    found = []
    if home.transcripts.is_file():
        found.append(f"your earlier chats with `{home.command('import --history')}`")
    for provider, name in _STORES.items():
        if (store := home.path / name).is_file():
            path = f'"{store}"' if os.name == "nt" else shlex.quote(str(store))
            found.append(f"{provider}'s memories with `{home.command(f'import {path}')}`")
    return [f"You can bring in {', and '.join(found)}."] if found else []
